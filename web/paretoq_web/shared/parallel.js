// All criteria at once: one axis each, one line a row. Dragging along an axis sets its limits.
import { changeView } from "./address.js";
import { axisStyle, drawable, Plot, rowTooltip, scaleOf } from "./chart.js";
import { card, el, hint, scrolling } from "./dom.js";
import { distinctLabels } from "./labels.js";
import { has, isUndecided } from "./legend.js";
import { isLimited } from "./limits.js";
import { counted, titleOf, toDouble, whole } from "./numbers.js";

// More lines than this make a solid block, and a slow one.
const MOST_LINES = 400;
const MOST_AXES = 30;
const AXIS_PIXELS = 96;
const LETTER_PIXELS = 7.2;
const LINE_PIXELS = 14;

const evenly = (rows, most) =>
  rows.length <= most ? rows : Array.from({ length: most }, (_, at) => rows[Math.floor((at * rows.length) / most)]);

const extent = (axis) => [axis.log ? axis.leastPositive : axis.least, axis.most];

function rangeOf(axis) {
  const [low, high] = extent(axis);
  const end = ({ cell }, open) => (cell ? Math.min(high, Math.max(low, toDouble(cell))) : open);
  return [end(axis.min, low), end(axis.max, high)];
}

// An end that was not moved keeps its text, one past all values is no limit, and any other gets a round number.
function dragged(axis, [range]) {
  const [low, high] = extent(axis);
  const text = (side, at) => {
    const value = range?.toSorted((a, b) => a - b)[at];
    if (value === undefined) return "";
    const step = (axis.log ? value : high - low || 1) / 200;
    if (isLimited(axis) && Math.abs(value - rangeOf(axis)[at]) < step / 10) return axis[side].text;
    if (at ? value >= high : value <= low) return "";
    const unit = 10 ** Math.floor(Math.log10(step));
    return String(Number((Math.round(value / unit) * unit).toPrecision(14)));
  };
  changeView({ [`min.${axis.name}`]: text("min", 0), [`max.${axis.name}`]: text("max", 1), page: "" });
}

function parallelOption(view, axes, lines, colours, width) {
  const undecided = { color: colours.warn, type: "dotted", width: 2 };
  const series = (rows, color, thickness, opacity, type = "solid") => ({
    type: "parallel",
    progressive: 0,
    lineStyle: { color, width: thickness, opacity, type },
    activeOpacity: opacity,
    inactiveOpacity: opacity,
    realtime: false,
    emphasis: { lineStyle: { width: 3, opacity: 1 } },
    data: rows.map((row) => ({
      value: row.values.slice(0, MOST_AXES),
      row: () => row,
      ...(isUndecided(row) && color === colours.accent && { lineStyle: undecided }),
    })),
  });
  // Two lines that nobody sees hold each axis at its whole range, whatever the limits leave.
  const bounds = [0, 1].map((end) => ({ values: axes.map((axis) => extent(axis)[end]) }));
  const style = axisStyle(colours);
  const halo = { color: colours.text, textBorderColor: colours.surface, textBorderWidth: 3 };
  const room = width / axes.length;
  const names = distinctLabels(axes.map(titleOf), Math.floor(room / LETTER_PIXELS), 4);
  const top = 22 + LINE_PIXELS * Math.max(...names.map((name) => name.split("\n").length));
  return {
    parallel: { left: room / 2, right: room / 2, top, bottom: 16 },
    parallelAxis: axes.map((axis, dim) => ({
      ...style,
      ...scaleOf(axis),
      id: String(dim),
      dim,
      inverse: axis.direction === "minimize",
      name: names[dim],
      nameLocation: axis.direction === "minimize" ? "start" : "end",
      nameGap: 14,
      nameTextStyle: { color: colours.text, fontSize: 12, lineHeight: LINE_PIXELS },
      nameTruncate: { maxWidth: room * 2 },
      realtime: false,
      areaSelectStyle: { color: colours.chosen, borderColor: colours.chosen, opacity: 0.25 },
      axisLabel: { ...style.axisLabel, ...halo, fontSize: 11, margin: 13 },
      splitLine: { show: false },
    })),
    tooltip: { formatter: ({ data }) => rowTooltip(data.row(), view.axes) },
    series: [
      series(lines.others, colours.grey, 1, lines.others.length > 100 ? 0.2 : 0.5),
      series(lines.best, colours.accent, 1.5, lines.best.length > 100 ? 0.3 : 0.7),
      series(lines.former, colours.muted, 1, 0.8, "dashed"),
      series(lines.new, colours.good, 1.5, lines.new.length > 100 ? 0.3 : 0.9),
      series(lines.shipped, colours.shipped, 2.5, 1),
      series(lines.chosen, colours.chosen, 3, 1),
      { ...series(bounds, colours.grey, 0, 0), silent: true },
    ],
  };
}

export function parallelCard(view) {
  const axes = view.axes.slice(0, MOST_AXES);
  const fits = (row) => axes.every((axis) => drawable(row.values[axis.at], axis));
  const rows = view.within.filter(fits);
  const those = (test) => evenly(rows.filter(test), MOST_LINES);
  const lines = {
    others: those((row) => !view.best.has(row)),
    best: those((row) => view.best.has(row)),
    former: evenly(view.former.gone.filter(fits), MOST_LINES),
    new: those((row) => has(row, "new")),
    shipped: those((row) => has(row, "shipped")),
    chosen: those((row) => row.id === view.chosenId),
  };
  const showLimits = (instance) => {
    for (const axis of axes.filter(isLimited)) {
      const range = { parallelAxisId: String(axis.at), intervals: [rangeOf(axis)] };
      instance.dispatchAction({ type: "axisAreaSelect", ...range }, { silent: true });
    }
    if (view.limited) instance.setOption({}); // ECharts shows a range that it is given only at the next drawing
  };
  const drawn = lines.best.length + lines.others.length;
  return card(
    "All criteria",
    scrolling(
      "Plot of all criteria",
      el(Plot, {
        label: "Parallel coordinates of the candidates. The table below has the same figures.",
        size: { minWidth: `${axes.length * AXIS_PIXELS}px` },
        option: (colours, width) => parallelOption(view, axes, lines, colours, width),
        painted: showLimits,
        events: {
          click: ({ data }) => data && view.choose(data.row()),
          axisareaselected: ({ parallelAxisId, intervals }) => dragged(axes[parallelAxisId], intervals),
        },
        inputs: [view.within, view.former, view.chosenId, view.axes],
      }),
    ),
    hint(
      "Better is up. Drag along an axis to set its limits.",
      lines.best.some(isUndecided) && " Dotted lines are undecided.",
      lines.former.length > 0 && ` Dashed lines are of the ${view.former.label} only.`,
      drawn < view.within.length && ` ${whole(drawn)} of ${counted(view.within.length, "line")} drawn.`,
      axes.length < view.axes.length && ` Only the first ${MOST_AXES} criteria are drawn.`,
    ),
  );
}
