// Who entered the front and who left it, and why.
import { viewWith } from "../shared/address.js";
import { candidateLink } from "../shared/candidate.js";
import { bullets, card, el, hint, link } from "../shared/dom.js";
import { compareCells, whole } from "../shared/numbers.js";
import { when } from "../times.js";
import { movedBetween } from "./generations.js";
import { moveOf } from "./notices.js";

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

function changeSentence(change, axes) {
  const [old, now] = [change.old ?? {}, change.new ?? {}];
  const moved = Object.keys(now).filter((name) => Object.hasOwn(old, name) && compareCells(old[name], now[name]));
  return [
    candidateLink(change.id),
    " ",
    reasonOf(change),
    moved.length > 0 &&
      el("small", {}, ` (${moved.map((name) => moveOf(name, old[name], now[name], axes)).join(", ")})`),
    change.beyond_noise === false && el("small", { class: "doubt" }, " (may be noise)"),
  ];
}

export function changesCard({ shown, news, before }, axes) {
  // `unlisted` more are counted, and not explained.
  const listed = (kind, label, changes, unlisted = 0) =>
    changes.length > 0 &&
    el(
      "div",
      { class: kind, key: `${kind} ${news.generation}` },
      el("h3", {}, `${label} (${whole(changes.length + unlisted)})`),
      bullets(
        changes.map((change) => changeSentence(change, axes)),
        3,
      ),
      unlisted > 0 && hint(`${whole(unlisted)} of them are not listed.`),
    );
  const side = (kind, label) => {
    const isOfKind = ({ change }) => change === kind;
    const others = (news.other_changes ?? []).filter(isOfKind);
    return listed(
      kind,
      label,
      [...news.changes.filter(isOfKind), ...others],
      (news[`others_${kind}`] ?? 0) - others.length,
    );
  };
  const last = link(viewWith({ generation: news.generation, page: "" }), `generation ${news.generation}`);
  const isTrimmed = [news, before].some((each) => each && each.solutions.length < each.front_size);
  return card(
    "What changed",
    news !== shown &&
      el("p", {}, "There is no change in the front since ", last, ", ", when(news.created_at), ". That brought:"),
    el(
      "div",
      { class: "changes" },
      side("left", "Left"),
      side("entered", "Entered"),
      listed("moved", `Other values than in generation ${before?.generation}`, movedBetween(before, news)),
    ),
    !news.changes.length && !news.other_changes?.length && hint("Nobody entered the front, and nobody left."),
    isTrimmed &&
      hint(
        `Changes of value are followed for the ${whole(news.solutions.length)} solutions kept. The whole front has ${whole(news.front_size)}`,
        before && `, and had ${whole(before.front_size)}`,
        ".",
      ),
  );
}
