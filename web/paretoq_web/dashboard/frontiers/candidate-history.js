// One candidate over time: a plot for each criterion, with its intervals and the nights on which it was shipped.
import { get, ifMissing } from "../api.js";
import { useFetched } from "../live.js";
import { addressOf, go, useAddress } from "../shared/address.js";
import { axisStyle, barSeries, Plot, tooltipOf } from "../shared/chart.js";
import { card, el, Folded, hint, link, notice, numeric, simpleGrid, stack, tag } from "../shared/dom.js";
import { brief, briefs, hasNoise, span, titleOf, toDouble, whole } from "../shared/numbers.js";
import { dated } from "../times.js";
import { loading } from "../words.js";
import { MOST_GENERATIONS } from "./generations.js";
import { frontierPage, headingUnder } from "./loading.js";

// Oldest first. An entry `wasShipped` if its generation is the first of a run in which this candidate was shipped.
async function readHistory({ name, latest }, id) {
  const after = Math.max(0, latest.generation - MOST_GENERATIONS);
  const [own, all] = await Promise.all([
    get(["frontiers", name, "standing", "history"], { id, limit: MOST_GENERATIONS, ...(after && { cursor: after }) }),
    get(["frontiers", name, "generations"], { summary: true, limit: MOST_GENERATIONS }),
  ]);
  const shipping = new Map(
    all.generations.map(({ generation, shipped }) => [generation, shipped?.id === id && shipped]),
  );
  const isNewlyShipped = (number) =>
    Boolean(shipping.get(number)) && shipping.get(number).shipped_at !== shipping.get(number - 1)?.shipped_at;
  // Of the oldest that is loaded, nothing says that the run began there.
  const wasShipped = (number) => isNewlyShipped(number) && (number === 1 || shipping.has(number - 1));
  return own.history.map((entry) => ({ ...entry, wasShipped: wasShipped(entry.generation) }));
}

function criterionOption(entries, { name }, colours) {
  const style = axisStyle(colours);
  const point = (entry, value) => [entry.generation, value];
  const bars = entries.flatMap((entry) => {
    const interval = entry.intervals?.[name];
    if (!hasNoise(interval)) return [];
    return [...interval.map((end) => point(entry, end ?? toDouble(entry.values[name]))), [null, null]];
  });
  const formatter = ({ data: { entry } }) =>
    tooltipOf(`Generation ${entry.generation}`, [
      ["made", dated(entry.created_at)],
      [name, brief(entry.values[name])],
      hasNoise(entry.intervals?.[name]) && ["interval", span(entry.intervals[name])],
      ["front", entry.rank],
    ]);
  const shipped = {
    silent: true,
    symbol: "none",
    lineStyle: { color: colours.shipped },
    label: { formatter: () => "shipped", color: colours.shipped },
    data: entries.filter(({ wasShipped }) => wasShipped).map(({ generation }) => ({ xAxis: generation })),
  };
  return {
    grid: { left: 8, right: 28, top: 24, bottom: 8 },
    xAxis: {
      ...style,
      type: "value",
      scale: true,
      minInterval: 1,
      name: "generation",
      nameLocation: "middle",
      nameGap: 26,
    },
    yAxis: { ...style, type: "value", scale: true, splitNumber: 4 },
    tooltip: { formatter },
    series: [
      {
        type: "line",
        color: colours.accent,
        symbol: "circle",
        symbolSize: entries.length > 100 ? 4 : 8,
        data: entries.map((entry) => ({ value: point(entry, toDouble(entry.values[name])), entry })),
        markLine: shipped,
      },
      barSeries(bars, colours.accent),
    ],
  };
}

function historyTable(entries, axes, addressOfEntry) {
  const columns = ["generation", "made", numeric("front"), ...axes.map((axis) => numeric(titleOf(axis)))];
  const draw = (shown) => {
    const byCriterion = axes.map(({ name }) => briefs(shown.map(({ values }) => values[name])));
    const cells = (entry, at) => [
      [link(addressOfEntry(entry), whole(entry.generation)), entry.wasShipped && tag("shipped", "shipped")],
      dated(entry.created_at),
      entry.rank,
      ...axes.map(({ name }, place) => [
        byCriterion[place][at],
        hasNoise(entry.intervals?.[name]) && el("small", {}, span(entry.intervals[name])),
      ]),
    ];
    return simpleGrid("Table of its generations", columns, shown.map(cells), { class: "blocks" });
  };
  return card("Generations", el(Folded, { items: entries.toReversed(), most: 20, draw }));
}

function CandidateHistory({ frontier }) {
  const { name, axes, latest } = frontier;
  const id = useAddress().query.get("candidate") ?? "";
  const { data } = useFetched(latest && id && (() => readHistory(frontier, id).catch(ifMissing)), [
    id,
    latest?.created_at,
  ]);
  const title = headingUnder(frontier, `History of ${id}`);
  if (latest && id && data === undefined) return stack(title, loading());
  const entries = (data ?? []).filter(({ values }) => axes.every((axis) => Object.hasOwn(values, axis.name)));
  if (!entries.length) return stack(title, notice("No generation that is kept has ranked it."));
  const addressOfEntry = ({ generation }) => addressOf(["frontiers", name], { generation, candidate: id });
  const plot = (axis) =>
    card(
      titleOf(axis),
      el(Plot, {
        label: `${axis.name} in each generation. The table below has the same figures.`,
        size: { height: "220px" },
        option: (colours) => criterionOption(entries, axis, colours),
        events: { click: ({ data }) => data.entry && go(addressOfEntry(data.entry)) },
        inputs: [data],
      }),
      hint(`${axis.direction === "maximize" ? "Higher" : "Lower"} is better.`),
    );
  return stack(
    title,
    latest.generation > MOST_GENERATIONS && notice(`The latest ${whole(MOST_GENERATIONS)} generations are shown.`),
    el("div", { class: "halves" }, axes.map(plot)),
    historyTable(entries, axes, addressOfEntry),
  );
}

export const CandidateHistoryPage = frontierPage(CandidateHistory);
