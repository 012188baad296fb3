// What every plot shares: its life cycle, colours, axes and tooltips.
// Text reaches ECharts only through functions and with no `rich` styles, so it reads no name as a template.
import { el, pairs } from "./dom.js";
import { rounded } from "./numbers.js";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

function palette() {
  const style = getComputedStyle(document.documentElement);
  const names = ["text", "muted", "line", "surface", "accent", "grey", "chosen"];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

// `optionOf(colours, width)` is asked again whenever the size or the colour scheme changes.
export function chart(label, optionOf, onPick) {
  const node = el("div", { class: "plot", role: "img", "aria-label": label });
  let instance = null;

  function draw() {
    if (!node.clientWidth) return;
    if (!instance) {
      instance = echarts.init(node, null, { renderer: "canvas" });
      if (onPick) instance.on("click", onPick);
    }
    const colours = palette();
    const textStyle = { fontFamily: getComputedStyle(node).fontFamily };
    const { tooltip, ...option } = optionOf(colours, node.clientWidth);
    const box = {
      className: "tooltip",
      confine: true,
      transitionDuration: 0,
      backgroundColor: colours.surface,
      borderColor: colours.line,
      textStyle: { ...textStyle, color: colours.text, fontSize: 13 },
    };
    instance.setOption({ animation: false, textStyle, tooltip: { ...box, ...tooltip }, ...option }, { notMerge: true });
  }

  const observer = new ResizeObserver(() => {
    instance?.resize();
    draw();
  });
  observer.observe(node);
  darkScheme.addEventListener("change", draw);

  function dispose() {
    observer.disconnect();
    darkScheme.removeEventListener("change", draw);
    instance?.dispose();
    instance = null;
  }
  return { node, draw, dispose };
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

// An element, because ECharts would take a string for HTML.
export const tooltipOf = (title, entries) => el("div", {}, el("strong", {}, title), pairs(entries));

export const rowTooltip = (row, criteria) =>
  tooltipOf(row.id, [["front", String(row.rank)], ...criteria.map(({ name }, at) => [name, String(row.cells[at])])]);

// Cut in the middle, because names often differ only in their endings.
export function shortened(text, most) {
  const letters = [...text.replace(/\s+/g, " ")];
  if (letters.length > most) letters.splice(Math.floor(most / 2), letters.length - most + 1, "…");
  return letters.join("");
}

export const drawable = (value, { log }) => Number.isFinite(value) && (!log || value > 0);
