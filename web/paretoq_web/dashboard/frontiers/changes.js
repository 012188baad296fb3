// Who entered the front and who left it, and why.
import { viewWith } from "../shared/address.js";
import { candidateLink } from "../shared/candidate.js";
import { bullets, card, el, hint, link } from "../shared/dom.js";
import { brief, compareCells, whole } from "../shared/numbers.js";
import { when } from "../times.js";
import { movedBetween } from "./generations.js";

function reasonOf({ reason, by, was_trimmed }) {
  const rival = by && candidateLink(by);
  return {
    new: "is new",
    improved: was_trimmed ? "is no longer trimmed" : "improved",
    uncovered: by ? ["is no longer beaten: ", rival, " went or got worse"] : "is no longer trimmed",
    beaten: ["is beaten by ", rival],
    worsened: ["got worse, and is beaten by ", rival],
    removed: "is no longer among the candidates",
    aged_out: "has values too old to count",
    trimmed: "is still on the front, but was trimmed from the solutions",
  }[reason];
}

function sentence(change) {
  const [old, now] = [change.old ?? {}, change.new ?? {}];
  const moved = Object.keys(now).filter((name) => Object.hasOwn(old, name) && compareCells(old[name], now[name]));
  return [
    candidateLink(change.id),
    " ",
    reasonOf(change),
    moved.length > 0 &&
      el("small", {}, ` (${moved.map((name) => `${name} ${brief(old[name])} to ${brief(now[name])}`).join(", ")})`),
    change.beyond_noise === false && el("small", { class: "doubt" }, " (may be noise)"),
  ];
}

const listed = (kind, label, changes, { generation }) =>
  changes.length > 0 &&
  el(
    "div",
    { class: kind, key: `${kind} ${generation}` },
    el("h3", {}, `${label} (${whole(changes.length)})`),
    bullets(changes.map(sentence), 3),
  );

export function changesCard({ shown, news, before }) {
  const side = (kind) => news.changes.filter(({ change }) => change === kind);
  const last = link(viewWith({ generation: news.generation, page: "" }), `generation ${news.generation}`);
  const partial = [news, before].some((each) => each && each.solutions.length < each.front_size);
  const followed = partial ? "the solutions" : "the front";
  return card(
    "What changed",
    news !== shown &&
      el("p", {}, `There is no change in ${followed} since `, last, ", ", when(news.created_at), ". That brought:"),
    el(
      "div",
      { class: "changes" },
      listed("left", "Left", side("left"), news),
      listed("entered", "Entered", side("entered"), news),
      listed("moved", `Other values than in generation ${before?.generation}`, movedBetween(before, news), news),
    ),
    news.entered.length + news.left.length === 0 && hint(`Nobody entered ${followed}, and nobody left.`),
    partial &&
      hint(
        `Only the ${whole(news.solutions.length)} solutions kept are followed. The whole front has ${whole(news.front_size)}`,
        before && `, and had ${whole(before.front_size)}`,
        ".",
      ),
  );
}
