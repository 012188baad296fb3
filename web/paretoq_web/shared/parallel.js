// All criteria at once: one axis each, one line a row.
import { axisStyle, chart, drawable, rowTooltip, scaleOf, shortened } from "./chart.js";
import { card, el, hint } from "./dom.js";
import { counted, whole } from "./numbers.js";

// More lines than this make a solid block, and a slow one.
const MOST_LINES = 400;
const MOST_AXES = 30;

const evenly = (rows, most) =>
  rows.length <= most ? rows : Array.from({ length: most }, (_, at) => rows[Math.floor((at * rows.length) / most)]);

export function parallelPlot(view, { choose }) {
  const criteria = view.criteria.slice(0, MOST_AXES);
  const remark = hint();
  let lines = { front: [], dominated: [], chosen: [] };
  const plot = chart("Parallel coordinates of the candidates. The table below has the same figures.", option, ({ data }) =>
    choose(view.rows[data.row]),
  );
  plot.node.style.minWidth = `${criteria.length * 64}px`;

  function option(colours, width) {
    const series = (rows, lineStyle) => ({
      type: "parallel",
      progressive: 0,
      lineStyle,
      inactiveOpacity: 0.04,
      emphasis: { lineStyle: { width: 3, opacity: 1 } },
      data: rows.map((row) => ({ value: row.values.slice(0, MOST_AXES), row: row.at })),
    });
    const style = axisStyle(colours);
    const halo = { color: colours.text, textBorderColor: colours.surface, textBorderWidth: 3 };
    return {
      parallel: { left: 56, right: 64, top: 40, bottom: 16 },
      parallelAxis: criteria.map((criterion, dim) => {
        const inverse = criterion.direction === "minimize";
        return {
          ...style,
          ...scaleOf(criterion),
          dim,
          inverse,
          name: shortened(criterion.name, Math.min(16, Math.floor(width / criteria.length / 9))),
          nameLocation: inverse ? "start" : "end",
          nameGap: 18,
          axisLabel: { ...style.axisLabel, ...halo, fontSize: 11 },
          splitLine: { show: false },
        };
      }),
      tooltip: { formatter: ({ data }) => rowTooltip(view.rows[data.row], view.criteria) },
      series: [
        series(lines.dominated, { color: colours.grey, width: 1, opacity: lines.dominated.length > 100 ? 0.2 : 0.5 }),
        series(lines.front, { color: colours.accent, width: 1.5, opacity: lines.front.length > 100 ? 0.3 : 0.7 }),
        series(lines.chosen, { color: colours.chosen, width: 3, opacity: 1 }),
      ],
    };
  }

  function draw() {
    const rows = view.rows.filter((row) => criteria.every((criterion, at) => drawable(row.values[at], criterion)));
    lines = {
      front: evenly(rows.filter((row) => row.rank === 1), MOST_LINES),
      dominated: evenly(rows.filter((row) => row.rank > 1), MOST_LINES),
      chosen: rows.filter((row) => row === view.chosen),
    };
    const drawn = lines.front.length + lines.dominated.length;
    remark.textContent = [
      "Better is up. Drag along an axis to keep a range.",
      drawn < view.rows.length ? `${whole(drawn)} of ${counted(view.rows.length, "line")} drawn.` : "",
      criteria.length < view.criteria.length ? `Only the first ${MOST_AXES} criteria are drawn.` : "",
    ].join(" ").trim();
    plot.draw();
  }
  return { node: card("All criteria", el("div", { class: "scroll" }, plot.node), remark), draw, dispose: plot.dispose };
}
