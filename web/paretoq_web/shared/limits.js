// Limits on criteria: how they are typed, which rows they keep, and the best within them.
import { changeView, viewWith } from "./address.js";
import { breakable, button, el, hint, link, pairs } from "./dom.js";
import { amount, brief, briefs, compareCells, counted, inUnit, titleOf, whole } from "./numbers.js";
import { readLimit } from "./typed.js";

const SIDES = { min: "at least", max: "at most" };
const FEW_CRITERIA = 4;

export function limitsOn(axis, query) {
  const limit = (side) => {
    const text = query.get(`${side}.${axis.name}`) ?? "";
    return [side, { text, ...readLimit(text, axis) }];
  };
  return Object.fromEntries(Object.keys(SIDES).map(limit));
}

export const isLimited = ({ min, max }) => Boolean(min.cell ?? max.cell);

export const isWithin = (row, axes) =>
  axes.every(
    ({ at, min, max }) =>
      !(min.cell && compareCells(row.cells[at], min.cell) < 0) &&
      !(max.cell && compareCells(row.cells[at], max.cell) > 0),
  );

function boxes(axis) {
  const box = ([side, words]) =>
    el("input", {
      value: axis[side].text,
      placeholder: words,
      "aria-label": `${axis.name} ${words}`,
      "aria-invalid": Boolean(axis[side].fault ?? axis[side].readings),
      onInput: (event) =>
        changeView({ [`${side}.${axis.name}`]: event.target.value, page: "" }, `${side}.${axis.name}`),
    });
  const remark = (side) => {
    const { fault, readings, cell, text } = axis[side];
    if (fault) return el("small", { class: "reason", role: "alert" }, `${fault}. This limit is not applied.`);
    if (!readings) return cell && /[^\d.]$/.test(text.trim()) && el("small", {}, `${text} is ${brief(cell)} here.`);
    const answer = (reading) =>
      button(amount(reading, 15), () => changeView({ [`${side}.${axis.name}`]: amount(reading, 15) }));
    const question = `Which number is ${text} among these values? Until you say, this limit is not applied.`;
    return [
      el("small", { class: "reason", role: "alert" }, question),
      el("div", { class: "group" }, readings.map(answer)),
    ];
  };
  const range = axis.least <= axis.most && el("small", {}, ` ${briefs([axis.least, axis.most], 4).join(" to ")}`);
  return el(
    "div",
    { class: "limit" },
    el("div", {}, el("span", {}, breakable(titleOf(axis))), range),
    el("div", { class: "group" }, Object.entries(SIDES).map(box)),
    remark("min"),
    remark("max"),
    axis.min.cell &&
      axis.max.cell &&
      compareCells(axis.min.cell, axis.max.cell) > 0 &&
      el("small", { class: "doubt" }, "The least is above the most."),
  );
}

function bestWithin({ axes, rows, within, best, thinned }) {
  if (!within.length)
    return el(
      "p",
      { role: "status" },
      `None of the ${thinned ? "candidates shown" : "candidates"} is within the limits.`,
    );
  const leader = (axis) => {
    const { name, direction, at } = axis;
    const row = [...best].reduce((a, b) => (b.costs[at] < a.costs[at] ? b : a));
    const label = `${direction === "maximize" ? "highest" : "lowest"} ${name}`;
    return [label, [link(viewWith({ candidate: row.id }), row.id), ` (${inUnit(brief(row.cells[at]), axis)})`]];
  };
  const count = `${whole(within.length)} of ${counted(rows.length, "candidate")} within the limits`;
  return [
    el("p", { role: "status" }, el("strong", {}, `${count}, and ${whole(best.size)} that none of those beats.`)),
    pairs(axes.map(leader)),
    thinned && hint("That is among the candidates shown. One that is not shown may be better within these limits."),
  ];
}

export function limitsCard(view) {
  const names = view.axes.flatMap(({ name }) => Object.keys(SIDES).map((side) => `${side}.${name}`));
  const typed = view.axes.some(({ min, max }) => min.text || max.text);
  const clear = () => changeView(Object.fromEntries(["page", ...names].map((name) => [name, ""])));
  const outcome = el("div", {}, view.limited && bestWithin(view));
  return el(
    "section",
    { class: "card", "aria-label": "Limits" },
    el(
      "details",
      { open: typed || view.axes.length <= FEW_CRITERIA || null },
      el("summary", {}, el("h2", {}, "Limits")),
      el("div", { class: "limits" }, view.axes.map(boxes)),
    ),
    typed && el("div", { class: "outcome" }, outcome, button("Clear limits", clear)),
  );
}
