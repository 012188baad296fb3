// A frontier over time: its hypervolume, and who entered and left in each generation.
import { get } from "./api.js";
import { axisStyle, chart, tooltipOf } from "./shared/chart.js";
import { card, el, hint, update } from "./shared/dom.js";
import { rounded, whole } from "./shared/numbers.js";
import { dated, gain } from "./words.js";

const MOST_GENERATIONS = 1000;
const MOST_NAMES = 200;

function names(kind, label, ids) {
  const chips = ids.slice(0, MOST_NAMES).map((id) => el("span", { class: "chip" }, id));
  const rest = ids.length ? ids.length > MOST_NAMES && `and ${whole(ids.length - MOST_NAMES)} more` : "nobody";
  const list = el("div", { class: "chips" }, chips, rest && el("small", {}, rest));
  return el("div", { class: kind }, el("h3", {}, `${label} (${whole(ids.length)})`), list);
}

export function history(name) {
  let generations = [];
  const [changes, remark] = [el("div"), hint()];
  const select = el("select", { onchange: showChanges });
  const plot = chart("Hypervolume of each generation", option, ({ dataIndex }) => {
    select.value = generations[dataIndex].generation;
    showChanges();
  });

  function option(colours) {
    const style = axisStyle(colours);
    const formatter = ([{ dataIndex }]) => {
      const each = generations[dataIndex];
      return tooltipOf(`Generation ${each.generation}`, [
        ["made", dated(each.created_at)],
        ["hypervolume", `${rounded(each.hypervolume)} ${gain(each)}`],
        ["on the front", whole(each.front_size)],
      ]);
    };
    return {
      grid: { left: 8, right: 16, top: 12, bottom: 8 },
      xAxis: {
        ...style,
        type: "category",
        name: "generation",
        nameLocation: "middle",
        nameGap: 26,
        axisLabel: { color: colours.muted },
        data: generations.map((each) => each.generation),
      },
      yAxis: { ...style, type: "value", scale: true, splitNumber: 4 },
      tooltip: { trigger: "axis", formatter },
      series: [{ type: "line", color: colours.accent, symbol: "circle", symbolSize: 7, data: generations.map((each) => each.hypervolume) }],
    };
  }

  async function showChanges() {
    const number = select.value;
    const shown = await get(["frontiers", name, "generations", number]).then(
      ({ entered, left }) => [names("entered", "Entered", entered), names("left", "Left", left)],
      (error) => el("p", { class: "reason" }, error.message),
    );
    if (number === select.value) update(changes, shown);
  }

  async function load() {
    const page = await get(["frontiers", name, "generations"], { summary: true, limit: MOST_GENERATIONS });
    // Someone who is reading an older generation stays on it.
    const reading = select.selectedIndex > 0 && select.value;
    const options = page.generations.map(({ generation, created_at, entered_count, left_count }) =>
      el("option", { value: generation, selected: String(generation) === reading }, `${generation} · ${dated(created_at)} · +${entered_count} −${left_count}`),
    );
    select.replaceChildren(...options);
    generations = page.generations.toReversed();
    const references = new Set(generations.filter((each) => each.reference).map((each) => JSON.stringify(each.reference)));
    const point = Object.entries(generations.at(-1).reference ?? {}).map(([criterion, value]) => `${criterion} ${value}`);
    remark.textContent = [
      point.length ? `The volume that the front dominates, up to ${point.join(", ")}. More is better.` : "",
      references.size > 1 ? "The reference has changed, so not all generations can be compared." : "",
      page.next_cursor ? `The latest ${whole(MOST_GENERATIONS)} generations are drawn.` : "",
    ].join(" ").trim();
    plot.draw();
    await showChanges();
  }

  const node = el(
    "div",
    { class: "columns history" },
    card("Hypervolume over time", plot.node, remark),
    card("Who entered and left", el("div", { class: "changes" }, el("label", {}, "Generation", select), changes)),
  );
  return { node, load, dispose: plot.dispose };
}
