// What each kind of policy buys, over the single candidates.
import { axisStyle, Plot, scaleOf, tooltipOf } from "./chart.js";
import { card, el, Folded, hint, simpleGrid } from "./dom.js";
import { shortened } from "./labels.js";
import { figure, withInterval } from "./numbers.js";

// They differ in shape as well as in colour.
const KIND_LOOKS = {
  single: { colour: "muted", symbol: "rect" },
  mixture: { colour: "accent", symbol: "emptyCircle" },
  route: { colour: "good", symbol: "triangle" },
  cascade: { colour: "shipped", symbol: "diamond" },
};
// Costs that span this factor are drawn on a log scale.
const LOG_SPREAD = 20;

function policyAxes({ objective, against, alternatives }) {
  const names = Object.keys(Object.values(alternatives)[0].estimate);
  const upward = objective ?? names[0];
  return [against ?? names.find((name) => name !== upward), upward];
}

function policiesOption({ combined, units = {} }, colours) {
  const { alternatives, curves, candidates = [], policy } = combined;
  const names = policyAxes(combined);
  const place = (title) => (point) => ({ value: names.map((name) => point.estimate[name]), title, point });
  const series = Object.entries(alternatives).map(([kind, best]) => ({
    type: "line",
    name: kind,
    // Between two candidates or two cascades there is nothing to buy.
    step: ["single", "cascade"].includes(kind) && "end",
    color: colours[KIND_LOOKS[kind].colour],
    symbol: KIND_LOOKS[kind].symbol,
    symbolSize: curves ? 8 : 13,
    data: (curves?.[kind] ?? [best]).map(place(kind)),
  }));
  const singles = candidates.map((each) => place(each.id)(each));
  series.push({ type: "scatter", name: "candidates", color: colours.grey, symbolSize: 10, z: 1, data: singles });
  if (policy) {
    series.push({
      type: "scatter",
      name: "recommended",
      symbolSize: 22,
      itemStyle: { color: "transparent", borderColor: colours.chosen, borderWidth: 2.5 },
      data: [place(`recommended: ${policy.kind}`)(combined)],
    });
  }
  const across = series.flatMap(({ data }) => data.map(({ value }) => value[0]));
  const spread = Math.max(...across) / Math.min(...across);
  const isLog = Math.min(...across) > 0 && spread > LOG_SPREAD;
  const axis = (name, nameGap, log) => ({
    ...axisStyle(colours),
    ...scaleOf({ log, spread }),
    name: shortened(units[name] ? `${name} (${units[name]})` : name, 40),
    nameLocation: "middle",
    nameGap,
  });
  const shown = ({ estimate, intervals }, name) => withInterval(estimate[name], intervals?.[name]);
  const formatter = ({ data: { title, point } }) =>
    tooltipOf(title, [
      "budget" in point && ["budget", figure(point.budget, 4)],
      ...Object.keys(point.estimate).map((name) => [name, shown(point, name)]),
    ]);
  return {
    grid: { left: 8, right: 32, top: 56, bottom: 8 },
    legend: { top: 0, textStyle: { color: colours.text } },
    xAxis: axis(names[0], 28, isLog),
    yAxis: axis(names[1], 44, false),
    tooltip: { trigger: "item", formatter },
    series,
  };
}

// With one criterion there is nothing to plot against.
export const policiesPlot = (report) =>
  policyAxes(report.combined)[0] !== undefined &&
  card(
    "What each kind of policy buys",
    el(Plot, {
      label: "Each kind of policy, and the single candidates",
      option: (colours) => policiesOption(report, colours),
      events: {},
      inputs: [report.combined.alternatives, report.combined.estimate],
    }),
    hint("A policy's figures are from cases that its search did not see. Point at one for its intervals."),
  );

export const policyCards = (report) => [
  card(
    "The answer",
    [report.headline, ...report.findings].map((text) => el("p", {}, `${text}.`)),
  ),
  policiesPlot(report),
  report.tables.map(({ title, headers, lines }) =>
    card(title, el(Folded, { items: lines, most: 50, draw: (shown) => simpleGrid(title, headers, shown) })),
  ),
];
