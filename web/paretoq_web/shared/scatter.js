// Two criteria against each other, with the front in colour and the dominated rows in grey.
import { axisStyle, chart, drawable, rowTooltip, scaleOf, shortened } from "./chart.js";
import { card, el, hint } from "./dom.js";
import { counted } from "./numbers.js";

// Names start switched on for a front this small, on a screen with room for them.
const FEW_NAMES = 20;

// About how much of the plot a name covers.
const NAME_WIDTH = 0.22;
const NAME_HEIGHT = 0.03;

// Finds the side of a point on which its name hides no other point of the front, and stays inside the plot.
function nameSides(rows, front, axes, criteria) {
  const [across, up] = [axes.x, axes.y].map((at) => {
    const scaled = (row) => (criteria[at].log ? Math.log(row.values[at]) : row.values[at]);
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

export function scatterPlot(view, { redraw, choose }) {
  const axes = { x: Math.min(1, view.criteria.length - 1), y: 0 };
  const remark = hint();
  let named = null;
  const names = el("input", { type: "checkbox" });
  names.onchange = () => {
    named = names.checked;
    draw();
  };
  const fits = (row) => Object.values(axes).every((at) => drawable(row.values[at], view.criteria[at]));
  const plot = chart("Scatter plot of the candidates. The table below has the same figures.", option, ({ data }) =>
    choose(view.rows[data.row]),
  );

  function option(colours) {
    const rows = view.rows.filter(fits);
    const front = rows.filter((row) => row.rank === 1);
    const axis = (at, nameGap) => {
      const { name, direction } = view.criteria[at];
      const title = `${shortened(name, 28)} (${direction === "maximize" ? "higher" : "lower"} is better)`;
      return { ...axisStyle(colours), ...scaleOf(view.criteria[at]), name: title, nameLocation: "middle", nameGap };
    };
    const sideOf = names.checked && nameSides(rows, front, axes, view.criteria);
    const point = (row, labelled) => {
      const position = labelled && sideOf(row);
      return { value: [row.values[axes.x], row.values[axes.y]], row: row.at, label: position ? { show: true, position } : undefined };
    };
    const series = (members, symbolSize, itemStyle, labelled) => ({
      type: "scatter",
      symbolSize,
      itemStyle,
      progressive: 0,
      data: members.map((row) => point(row, labelled)),
      label: {
        color: colours.text,
        fontSize: 11,
        textBorderColor: colours.surface,
        textBorderWidth: 2,
        formatter: ({ data }) => shortened(view.rows[data.row].id, 26),
      },
      labelLayout: labelled ? { hideOverlap: true } : undefined,
    });
    // Each bar is a run of two points, and a null parts it from the next. An end that the axis cannot show is left open.
    const bars = (members, color) => ({
      type: "line",
      name: "intervals",
      symbol: "none",
      silent: true,
      z: 1,
      lineStyle: { color, width: 1.5, opacity: 0.6 },
      data: members.flatMap((row) =>
        [axes.x, axes.y].flatMap((along, side) => {
          const centre = [row.values[axes.x], row.values[axes.y]];
          const ends = (row.intervals?.[along] ?? []).map((end) =>
            centre.with(side, end !== null && drawable(end, view.criteria[along]) ? end : centre[side]),
          );
          return ends.length ? [...ends, [null, null]] : [];
        }),
      ),
    });
    const edge = { borderColor: colours.surface, borderWidth: 1, opacity: 1 };
    return {
      grid: { left: 8, right: 24, top: 24, bottom: 8 },
      xAxis: axis(axes.x, 28),
      yAxis: axis(axes.y, 44),
      tooltip: { formatter: ({ data }) => rowTooltip(view.rows[data.row], view.criteria) },
      series: [
        series(rows.filter((row) => row.rank > 1), rows.length > 500 ? 5 : 8, { color: colours.grey }, false),
        series(front, front.length > 200 ? 7 : 11, { color: colours.accent, ...edge }, names.checked),
        series(rows.filter((row) => row === view.chosen), 16, { color: colours.chosen, ...edge }, false),
        ...(view.judged ? [bars(rows.filter((row) => row.rank > 1), colours.grey), bars(front, colours.accent)] : []),
      ],
    };
  }

  const controls = ["x", "y"].map((side) => {
    const name = `${side.toUpperCase()} axis`;
    const options = view.criteria.map((each, at) => el("option", { selected: at === axes[side] }, each.name));
    const select = el("select", { "aria-label": name }, options);
    const log = el("input", { type: "checkbox", "aria-label": `Log scale for the ${name}` });
    select.onchange = () => {
      axes[side] = select.selectedIndex;
      draw();
    };
    log.onchange = () => {
      view.criteria[axes[side]].log = log.checked;
      redraw();
    };
    const node = el("span", { class: "group" }, el("label", {}, side.toUpperCase(), select), el("label", {}, log, "log"));
    return { side, log, node };
  });

  function draw() {
    for (const { side, log } of controls) log.checked = view.criteria[axes[side]].log;
    names.checked = named ?? (view.rows.filter((row) => row.rank === 1).length <= FEW_NAMES && innerWidth > 600);
    const hidden = view.rows.filter((row) => !fits(row)).length;
    const why = Object.values(axes).some((at) => view.criteria[at].log) ? "a log scale needs values above 0" : "too large";
    remark.textContent = [
      hidden ? `${counted(hidden, "point")} not drawn: ${why}.` : "",
      view.criteria.length > 2 ? "A point that looks beaten here may be on the front through another criterion." : "",
    ].join(" ").trim();
    plot.draw();
  }

  const key = (kind, label) => el("span", { class: `key ${kind}` }, label);
  const legend = el("span", { class: "group legend" }, key("front", "front"), key("dominated", "dominated"));
  const bar = el("div", { class: "controls" }, controls.map(({ node }) => node), el("label", {}, names, "names"));
  return { node: card("Trade-offs", legend, bar, plot.node, remark), draw, dispose: plot.dispose };
}
