// Loads the generation that the address names, the one to compare it with, and the history of all.
import { get } from "../api.js";
import { useFetched } from "../live.js";
import { useAddress } from "../shared/address.js";
import { compareCells } from "../shared/numbers.js";

export const MOST_GENERATIONS = 1000;

const isEventful = (summary, at, all) =>
  summary.entered_count > 0 ||
  summary.left_count > 0 ||
  summary.others_entered > 0 ||
  summary.others_left > 0 ||
  Boolean(summary.improvement) ||
  summary.front_size !== all[at + 1]?.front_size;

// The solutions of both generations whose values differ, each with `old` and `new`.
export function movedBetween(earlier, later) {
  const old = new Map(earlier?.solutions.map(({ id, values }) => [id, values]));
  const differ = (a, b) => Object.keys(b).some((name) => Object.hasOwn(a, name) && compareCells(a[name], b[name]));
  return later.solutions
    .filter(({ id, values }) => old.has(id) && differ(old.get(id), values))
    .map(({ id, values }) => ({ id, old: old.get(id), new: values }));
}

// `shown` is the generation to show, and `news` the one whose changes to tell. They differ only when none was chosen
// and the latest changed nothing, so that recomputing for nothing does not hide what last happened.
// `before` is what `news` is compared with, and `history` a page of summaries. Until all are loaded the last view stays.
export function useGenerations({ name, created_at, latest, oldest_generation }) {
  const asked = Number(useAddress().query.get("generation"));
  const chosen = Number.isInteger(asked) && asked >= oldest_generation && asked <= latest.generation ? asked : null;
  const path = ["frontiers", name, "generations"];
  async function load() {
    const history = await get(path, { summary: true, limit: MOST_GENERATIONS, cursor: latest.generation + 1 });
    const told = chosen ?? history.generations.find(isEventful)?.generation ?? latest.generation;
    const read = (number) => {
      if (number === latest.generation) return latest;
      return number >= oldest_generation ? get([...path, number]) : null;
    };
    const pair = await Promise.all([told, told - 1].map(read));
    // A summary does not show a change of values that left the hypervolume as it was.
    const [news, before] = !chosen && movedBetween(pair[0], latest).length ? [latest, pair[0]] : pair;
    const shown = chosen ? news : latest;
    return {
      shown,
      news,
      before,
      history,
      chosen,
      unknown: asked && !chosen ? asked : null,
      isLatest: shown === latest,
    };
  }
  return useFetched(load, [created_at, latest.generation, oldest_generation, asked]).last;
}
