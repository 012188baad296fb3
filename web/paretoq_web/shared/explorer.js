// The scatter plot, the parallel coordinates and the table, over the same rows and with one chosen row between them.
import { card, el, pairs, update } from "./dom.js";
import { brief, toDouble } from "./numbers.js";
import { parallelPlot } from "./parallel.js";
import { scatterPlot } from "./scatter.js";
import { candidateTable } from "./table.js";

// Positive values that differ by this factor start on a log scale.
const WIDE_SPREAD = 100;

// `explain(candidate)` may resolve to more [name, value] pairs about the chosen candidate.
export function explorer(criteria, { idLabel = "name", explain, judged = false } = {}) {
  const view = { criteria: criteria.map((criterion) => ({ ...criterion })), rows: [], chosen: null, idLabel, judged };
  const parts = [scatterPlot, parallelPlot, candidateTable].map((make) => make(view, { redraw, choose }));
  const [scatter, parallel, table] = parts.map((part) => part.node);
  const detail = el("div", { class: "detail", "aria-live": "polite" });

  function redraw() {
    for (const part of parts) part.draw();
  }

  function choose(row) {
    view.chosen = row === view.chosen ? null : row;
    redraw();
    describe();
  }

  async function describe() {
    const row = view.chosen;
    if (!row) return update(detail);
    const more = explain ? await explain(row) : [];
    if (row !== view.chosen) return;
    const entries = [
      ["front", row.rank],
      ...criteria.map(({ name }, at) => [name, String(row.estimates?.[at] ?? row.cells[at])]),
      ...(row.intervals ?? []).map((ends, at) => [
        `${criteria[at].name}, interval`,
        ends.map((end) => (end === null ? "unbounded" : brief(end))).join(" to "),
      ]),
      ...more,
      ...Object.entries(row.metadata ?? {}).map(([name, value]) => [
        name,
        typeof value === "string" ? value : JSON.stringify(value),
      ]),
    ];
    update(detail, card(row.id, el("button", { onclick: () => choose(row) }, "Close"), pairs(entries)));
  }

  // Axes, scales, order and the chosen row outlast new candidates.
  function show(candidates) {
    view.rows = candidates.map((candidate, at) => {
      const cells = criteria.map(({ name }) => candidate.values[name]);
      return { ...candidate, at, cells, values: cells.map(toDouble) };
    });
    view.criteria.forEach((criterion, at) => {
      const values = view.rows.map((row) => row.values[at]);
      const positive = values.filter((value) => value > 0);
      const extreme = (pick) => positive.reduce((a, b) => pick(a, b), positive[0]);
      criterion.spread = extreme(Math.max) / extreme(Math.min);
      criterion.log ??= positive.length === values.length && criterion.spread >= WIDE_SPREAD;
    });
    view.chosen = view.rows.find((row) => row.id === view.chosen?.id) ?? null;
    redraw();
    describe();
  }

  return {
    plots: el("div", { class: criteria.length > 1 && "columns" }, scatter, criteria.length > 1 && parallel),
    table: el("div", { tabindex: -1 }, table, detail),
    show,
    dispose: () => parts.forEach((part) => part.dispose?.()),
  };
}

export const criteriaLine = (criteria) =>
  criteria.map(({ name, direction }) =>
    el("span", { class: "chip" }, el("small", {}, direction === "maximize" ? "max " : "min "), name),
  );
