// The card of the chosen candidate. It lies beside the page on a wide screen, and in it on a narrow one.
import { changeView, viewWith } from "./address.js";
import { button, el, Folded, hint, link, pairs, tag, useEffect, useLayoutEffect, useRef } from "./dom.js";
import { brief, hasNoise, span, titleOf, whole } from "./numbers.js";
import { beats, byRank } from "./rows.js";

export const RIVALS_AT_ONCE = 200;

export const candidateLink = (id) => link(viewWith({ candidate: id }), id);

export const rivalList = (rivals) =>
  el(
    "ul",
    { class: "rivals" },
    rivals.map(({ id, rank }) => el("li", {}, candidateLink(id), el("small", {}, `front ${rank}`))),
  );

export const rivalSection = (title, count, ...children) =>
  el("section", { "aria-label": title }, el("h3", {}, `${title} ${count ? whole(count) : "nobody"}`), ...children);

// Worked out from the rows at hand.
export function RivalsAmongRows({ row, view }) {
  const side = (title, test) => {
    const items = byRank(view.rows.filter(test));
    return rivalSection(title, items.length, el(Folded, { items, most: RIVALS_AT_ONCE, draw: rivalList }));
  };
  return [
    side("Beaten by", (other) => beats(other, row)),
    side("Beats", (other) => beats(row, other)),
    view.thinned && hint("That is among the rows shown, which are a sample."),
  ];
}

function facts(row, axes) {
  const value = (axis) => {
    const cell = row.cells[axis.at];
    const interval = row.intervals?.[axis.at];
    const exact = brief(cell).startsWith("≈") && el("small", {}, String(cell));
    return [titleOf(axis), [brief(cell), exact, hasNoise(interval) && el("small", {}, span(interval))]];
  };
  return pairs([
    row.rank && ["front", row.rank],
    row.verdict_text && ["verdict", row.verdict_text],
    ...axes.map(value),
    row.stale && ["stale", row.stale],
  ]);
}

// What had the focus when the first of a run of cards opened.
let openedFrom = null;

// The focus goes to the card, and back when it closes.
function useFocusOn(node) {
  useLayoutEffect(() => {
    const card = node.current;
    if (document.activeElement !== document.body) openedFrom = document.activeElement;
    card.focus({ preventScroll: true });
    return () => {
      if (!card.contains(document.activeElement)) return;
      (openedFrom?.isConnected ? openedFrom : document.querySelector("main")).focus({ preventScroll: true });
    };
  }, []);
}

export function CandidateCard({ view, Rivals, actions, absence }) {
  const node = useRef();
  const { chosenId: id } = view;
  useFocusOn(node);
  const close = () => changeView({ candidate: "" });
  useLayoutEffect(() => {
    const onKey = (event) => event.key === "Escape" && !document.querySelector("dialog[open]") && close();
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  useEffect(() => {
    if (getComputedStyle(node.current).position !== "fixed") node.current.scrollIntoView({ block: "nearest" });
  }, []);
  const row = view.rows.find((each) => each.id === id) ?? view.former.all.find((each) => each.id === id);
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const metadata = Object.entries(row?.metadata ?? {}).map(([name, value]) => [name, text(value)]);
  return el(
    "section",
    { class: "card detail", "aria-label": id, tabIndex: -1, ref: node },
    el("header", {}, el("h2", {}, id), button("Close", close)),
    el(
      "div",
      {},
      row?.tags.map((mark) => tag(mark, mark)),
    ),
    !row?.rank &&
      el("p", {}, row ? `It is not among those shown. These were its values on the ${view.former.label}.` : absence),
    row && facts(row, view.axes),
    actions?.(id, Boolean(row?.rank)),
    row?.verdict_text && Rivals && hint("The lists below go by the estimates alone. The verdict allows for noise."),
    row?.rank && Rivals && el(Rivals, { row, view }),
    metadata.length > 0 &&
      el("section", { "aria-label": "Other columns" }, el("h3", {}, "More about it"), pairs(metadata)),
  );
}
