// What every plot shares: its life cycle, colours, axes and tooltips.
// Text reaches ECharts only through functions and with no `rich` styles, so it reads no name as a template.
import { el, pairs, render, useEffect, useLayoutEffect, useRef } from "./dom.js";
import { brief, rounded, titleOf } from "./numbers.js";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

function palette() {
  const style = getComputedStyle(document.documentElement);
  const names = ["text", "muted", "line", "surface", "accent", "grey", "chosen", "good", "warn", "shipped"];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

function paint(node, { option, painted }) {
  const colours = palette();
  const textStyle = { fontFamily: getComputedStyle(node).fontFamily };
  const { tooltip, ...rest } = option(colours, node.clientWidth);
  const box = {
    className: "tooltip",
    confine: true,
    transitionDuration: 0,
    backgroundColor: colours.surface,
    borderColor: colours.line,
    textStyle: { ...textStyle, color: colours.text, fontSize: 13 },
  };
  const instance = echarts.getInstanceByDom(node);
  instance.setOption({ animation: false, textStyle, tooltip: { ...box, ...tooltip }, ...rest }, { notMerge: true });
  painted?.(instance);
}

// `option(colours, width)` is asked again when one of `inputs`, the size or the colour scheme changes.
// `events` holds a handler for each of ECharts' events, and `painted(instance)` runs after each drawing.
export function Plot(props) {
  const [node, latest] = [useRef(), useRef()];
  latest.current = props;
  useLayoutEffect(() => {
    const instance = echarts.init(node.current, null, { renderer: "canvas" });
    for (const name of Object.keys(props.events)) instance.on(name, (event) => latest.current.events[name](event));
    const repaint = () => paint(node.current, latest.current);
    const observer = new ResizeObserver(() => {
      const { clientWidth, clientHeight } = node.current;
      if (!clientWidth || (instance.getWidth() === clientWidth && instance.getHeight() === clientHeight)) return;
      instance.resize();
      repaint();
    });
    observer.observe(node.current);
    darkScheme.addEventListener("change", repaint);
    return () => {
      observer.disconnect();
      darkScheme.removeEventListener("change", repaint);
      instance.dispose();
    };
  }, []);
  useEffect(() => paint(node.current, props), props.inputs);
  return el("div", { class: "plot", role: "img", "aria-label": props.label, style: props.size, ref: node });
}

export const axisStyle = (colours) => ({
  axisLine: { show: true, onZero: false, lineStyle: { color: colours.grey } },
  axisTick: { show: false },
  axisLabel: { color: colours.muted, hideOverlap: true, formatter: (value) => rounded(value, 7) },
  splitLine: { lineStyle: { color: colours.line } },
  nameTextStyle: { color: colours.text, fontWeight: 600 },
});

// Powers of ten would leave a narrow range with no ticks, and squeezed into a corner.
export const scaleOf = ({ log, spread }) =>
  log ? { type: "log", logBase: spread < 30 ? 2 : 10 } : { type: "value", scale: true };

export const drawable = (value, { log }) => Number.isFinite(value) && (!log || value > 0);

// An element, because ECharts would take a string for HTML.
export function tooltipOf(title, entries) {
  const node = document.createElement("div");
  render([el("strong", {}, title), pairs(entries)], node);
  return node;
}

export const rowTooltip = (row, axes) =>
  tooltipOf(row.id, [
    row.rank ? ["front", row.rank] : ["front", "the one before"],
    ...axes.map((axis) => [titleOf(axis), brief(row.cells[axis.at])]),
    row.verdict_text && ["verdict", row.verdict_text],
    row.tags.length > 0 && ["marks", row.tags.join(", ")],
  ]);

// Each bar is a run of two points, and a null parts it from the next. An end that the axis cannot show is left open.
export function barOf(row, axis, pointAt) {
  const centre = row.values[axis.at];
  const ends = (row.intervals?.[axis.at] ?? []).map((end) =>
    pointAt(end !== null && drawable(end, axis) ? end : centre),
  );
  return ends.length ? [...ends, [null, null]] : [];
}

export const barSeries = (data, color) => ({
  type: "line",
  name: "intervals",
  symbol: "none",
  silent: true,
  z: 1,
  lineStyle: { color, width: 1.5, opacity: 0.6 },
  data,
});
