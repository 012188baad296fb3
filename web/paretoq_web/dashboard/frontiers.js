// The list of frontiers.
import { get } from "./api.js";
import { card, el, grid, numberCell, numberHeader, update } from "./shared/dom.js";
import { rounded, whole } from "./shared/numbers.js";
import { advice, badge, gain, heading, unfinished, when } from "./words.js";

function line({ name, criteria, latest, last_run, next_run_at }) {
  const link = el("a", { href: `#/frontiers/${encodeURIComponent(name)}` }, name);
  return el(
    "tr",
    { "data-key": name },
    el("td", { class: "name" }, link, el("small", {}, criteria.map((criterion) => criterion.name).join(", "))),
    numberCell(latest ? `${whole(latest.front_size)} of ${whole(latest.candidate_count)}` : "–"),
    el("td", { class: "number wide" }, latest ? [rounded(latest.hypervolume), el("small", {}, gain(latest))] : "–"),
    el("td", {}, last_run ? [badge(last_run.status), el("small", {}, when(last_run.created_at))] : "never"),
    el("td", { class: "wide" }, next_run_at ? when(next_run_at) : "–"),
  );
}

export function frontiersPage() {
  const node = el("div", { class: "stack" }, heading("Frontiers"));

  async function refresh() {
    const { frontiers } = await get(["frontiers"]);
    const headers = [
      "frontier",
      numberHeader("on the front"),
      el("th", { scope: "col", class: "number wide" }, "hypervolume"),
      "last run",
      el("th", { scope: "col", class: "wide" }, "next run"),
    ];
    const start = advice(
      "A frontier keeps your candidates, and follows the best trade-offs among them from run to run. Make one from a table:",
      "paretoq frontier create prompts --max accuracy --min cost --nightly",
      "paretoq frontier add prompts results.csv",
      "paretoq frontier recompute prompts",
    );
    update(
      node,
      heading("Frontiers"),
      frontiers.length
        ? el("div", { class: "card" }, grid("Table of frontiers", headers, frontiers.map(line)))
        : card("No frontiers yet", start),
    );
    return frontiers.some(({ last_run }) => unfinished(last_run?.status));
  }
  return { title: "Frontiers", node, refresh };
}
