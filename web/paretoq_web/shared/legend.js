// What the colours and shapes of a plot's points mean.
import { el } from "./dom.js";

export const has = (row, mark) => row.tags.includes(mark);

export const isUndecided = (row) => row.verdict === "undecided";

export function legend({ within, limited, former }) {
  const key = (kind, label) => el("span", { class: `key ${kind}` }, label);
  return el(
    "div",
    { class: "legend" },
    key("front", limited ? "best within limits" : "front"),
    within.some(isUndecided) && key("undecided", "undecided"),
    within.some((row) => row.rank > 1) && key("dominated", "dominated"),
    within.some((row) => has(row, "new")) && key("new", "new on the front"),
    within.some((row) => has(row, "shipped")) && key("shipped", "shipped"),
    former.rows.length > 0 && key("former", former.label),
  );
}

// A newcomer differs in shape as well as in colour. One whose place may be noise is hollow.
export function lookOf(row, colours) {
  const hollow = { color: colours.surface, borderColor: colours.warn, borderWidth: 2 };
  if (isUndecided(row)) return { symbol: "diamond", symbolSize: 13, itemStyle: hollow };
  return has(row, "new") && { symbol: "triangle", itemStyle: { color: colours.good } };
}

export const ring = (color, borderWidth) => ({ color: "transparent", borderColor: color, borderWidth, opacity: 1 });
