// Two criteria against each other, with the best rows in colour and the others in grey.
import { changeView } from "./address.js";
import { axisStyle, barOf, barSeries, drawable, Plot, rowTooltip, scaleOf } from "./chart.js";
import { card, checkbox, el, field, hint, select } from "./dom.js";
import { axisTitle, shortened } from "./labels.js";
import { has, isUndecided, legend, lookOf, ring } from "./legend.js";
import { counted } from "./numbers.js";

// Names start switched on for a front this small, on a screen with room for them.
const FEW_NAMES = 20;
const MOST_NAMES = 300;

// About how much of the plot a name covers.
const NAME_WIDTH = 0.22;
const NAME_HEIGHT = 0.03;

// Finds the side of a point on which its name hides no other point of the front, and stays inside the plot.
function nameSides(rows, front, sides) {
  const [across, up] = sides.map(({ at, log }) => {
    const scaled = (row) => (log ? Math.log(row.values[at]) : row.values[at]);
    const [least, most] = [Math.min, Math.max].map((pick) => pick(...rows.map(scaled)));
    return (row) => (scaled(row) - least) / (most - least || 1);
  });
  const isFree = (row, sign) => {
    const hides = (other) => {
      const gap = sign * (across(other) - across(row));
      return gap > 0 && gap < NAME_WIDTH && Math.abs(up(other) - up(row)) < NAME_HEIGHT;
    };
    const end = across(row) + sign * NAME_WIDTH;
    return end >= 0 && end <= 1 && !front.some(hides);
  };
  return (row) => (isFree(row, -1) ? "left" : isFree(row, 1) && "right");
}

function scatterOption({ view, rows, former, sides, named }, colours, width) {
  const front = rows.filter((row) => view.best.has(row));
  const others = rows.filter((row) => !view.best.has(row));
  const shipped = rows.filter((row) => has(row, "shipped"));
  const centre = (row) => sides.map(({ at }) => row.values[at]);
  const label = { color: colours.text, fontSize: 11, textBorderColor: colours.surface, textBorderWidth: 2 };
  const series = (members, symbolSize, itemStyle, more = () => null) => ({
    type: "scatter",
    symbolSize,
    itemStyle,
    progressive: 0,
    data: members.map((row) => ({ value: centre(row), row: () => row, ...more(row) })),
    label: { ...label, formatter: ({ data }) => shortened(data.row().id, 26) },
  });
  const sideOf = named && front.length <= MOST_NAMES ? nameSides(rows, [...front, ...shipped], sides) : () => null;
  const leader = (row) => {
    const position = sideOf(row);
    return { ...lookOf(row, colours), ...(position && { label: { show: true, position } }) };
  };
  const bars = (members) =>
    members.flatMap((row) => sides.flatMap((axis, side) => barOf(row, axis, (end) => centre(row).with(side, end))));
  const axis = (each, room, nameGap) => ({
    ...axisStyle(colours),
    ...scaleOf(each),
    name: axisTitle(each, room),
    nameLocation: "middle",
    nameGap,
  });
  const edge = { borderColor: colours.surface, borderWidth: 1, opacity: 1 };
  const size = front.length > 200 ? 7 : 11;
  const chosen = rows.filter((row) => row.id === view.chosenId);
  return {
    grid: { left: 8, right: 24, top: 16, bottom: 8 },
    xAxis: axis(sides[0], Math.floor(width / 8) - 20, 28),
    yAxis: axis(sides[1], 28, 44),
    tooltip: { formatter: ({ data }) => rowTooltip(data.row(), view.axes) },
    series: [
      series(
        others,
        rows.length > 500 ? 5 : 8,
        { color: colours.grey },
        (row) => isUndecided(row) && lookOf(row, colours),
      ),
      { ...series(front, size, { color: colours.accent, ...edge }, leader), labelLayout: { hideOverlap: true } },
      series(chosen, 16, { color: colours.chosen, ...edge }),
      barSeries(bars(others), colours.grey),
      barSeries(bars(front), colours.accent),
      { ...series(former, size + 5, ring(colours.muted, 1)), z: 1 },
      { ...series(shipped, 20, ring(colours.shipped, 2.5)), symbol: "rect", silent: true },
    ],
  };
}

export const logBox = (axis, label) =>
  checkbox("log", axis.log, (on) => changeView({ [`log.${axis.name}`]: Number(on) }), {
    "aria-label": `Log scale for the ${label}`,
  });

export function notDrawn(count, sides) {
  const why = sides.some(({ log }) => log) ? "a log scale needs values above 0" : "too large";
  return count > 0 && `${counted(count, "point")} not drawn: ${why}. `;
}

export function scatterCard(view) {
  const { axes, query } = view;
  const sides = [
    axes.find(({ name }) => name === query.get("x")) ?? axes[1],
    axes.find(({ name }) => name === query.get("y")) ?? axes[0],
  ];
  const fits = (row) => sides.every((axis) => drawable(row.values[axis.at], axis));
  const [rows, former] = [view.within.filter(fits), view.former.rows.filter(fits)];
  const named = query.has("names") ? query.get("names") === "1" : view.best.size <= FEW_NAMES && innerWidth > 600;
  const names = axes.map(({ name }) => name);
  const control = (side, at) => {
    const label = `${side.toUpperCase()} axis`;
    const menu = select(label, sides[at].name, names, (name) => changeView({ [side]: name }));
    return el("span", { class: "group" }, field(side.toUpperCase(), menu), logBox(sides[at], label));
  };
  return card(
    "Trade-offs",
    el(
      "div",
      { class: "controls" },
      ["x", "y"].map(control),
      checkbox("names", named, (on) => changeView({ names: Number(on) })),
    ),
    el(Plot, {
      label: "Scatter plot of the candidates. The table below has the same figures.",
      option: (colours, width) => scatterOption({ view, rows, former, sides, named }, colours, width),
      events: { click: ({ data }) => view.choose(data.row()) },
      inputs: [view.within, view.former, view.chosenId, named, ...sides],
    }),
    legend(view),
    hint(
      notDrawn(view.within.length - rows.length, sides),
      axes.length > 2 && "A point that looks beaten here may be on the front through another criterion.",
    ),
  );
}
