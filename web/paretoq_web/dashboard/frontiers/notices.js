// What a reader of a frontier must not miss.
import { addressOf } from "../shared/address.js";
import { candidateLink } from "../shared/candidate.js";
import { alarm, bullets, el, joined, link, notice } from "../shared/dom.js";
import { briefs, compareCells, inUnit, signed, whole } from "../shared/numbers.js";
import { when } from "../times.js";
import { unfinished } from "../words.js";

const RIVALS_SHOWN = 3;

export function frontierNotices({ last_run, latest, changed_since_generation, shipped, webhooks = [] }) {
  const { error } = last_run ?? {};
  const run = last_run && link(addressOf(["jobs", last_run.job_id]), "The last run");
  const pending = latest && !unfinished(last_run?.status);
  return [
    error && alarm(run, " failed ", when(last_run.finished_at), `. ${error.code}: ${error.message}`),
    webhooks
      .filter(({ disabled }) => disabled)
      .map(({ url }) => alarm(`The webhook to ${url} is disabled, because it answered 410. A test turns it on again.`)),
    last_run?.status === "cancelled" && notice(run, " was cancelled ", when(last_run.finished_at), "."),
    pending &&
      changed_since_generation &&
      notice(`Candidates have changed since generation ${latest.generation}. Recompute to take them in.`),
    pending &&
      shipped !== latest.shipped?.id &&
      notice(
        `${shipped ? `The shipped candidate is now ${shipped}` : "No candidate is shipped now"}. Recompute to take that in.`,
      ),
  ];
}

const WHY_MISSING = {
  absent: "it is not among the candidates",
  stale: "its latest evaluation failed, so its values are stale",
  too_old: "its values are too old to count",
};

// What is wrong with the shipped candidate, in a word each.
export const troublesOf = ({ missing, regressions, status }) =>
  [missing && "missing", regressions?.length && "regressed", status === "beaten" && "beaten"].filter(Boolean);

// Such as "latency 2 to 3 s".
export function moveOf(name, old, now, axes) {
  const axis = axes.find((each) => each.name === name);
  return `${name} ${inUnit(briefs([old, now], 6).join(" to "), axis)}`;
}

// For a page that asks about the candidates as they are stored now.
export const aheadOfGeneration = ({ changed_since_generation, latest }) =>
  changed_since_generation &&
  latest &&
  notice(`This is of the candidates as they are now, which have changed since generation ${latest.generation}.`);

function watchNotices({ id, missing, regressions }, axes) {
  const fall = (each) => moveOf(each.criterion, each.old, each.new, axes);
  return [
    missing && alarm(`The shipped ${id} is missing: ${WHY_MISSING[missing]}.`),
    regressions?.length > 0 &&
      alarm(`The shipped ${id} is worse than when it was shipped: ${regressions.map(fall).join(", ")}.`),
  ];
}

function shippedNotice({ id, status, beaten_by, beaten_by_count, missing }, axes) {
  const who = ["The shipped ", candidateLink(id)];
  if (status === "undecided") return notice(who, " is undecided: its differences from the others may be noise.");
  if (status === "absent" && !missing) return notice(`The shipped ${id} is not among the candidates.`);
  const rival = ({ id, differences }) => {
    const gaps = axes
      .filter(({ name }) => Object.hasOwn(differences, name) && compareCells(differences[name], 0))
      .map((axis) => `${axis.name} ${inUnit(signed(differences[axis.name]), axis)}`);
    return [candidateLink(id), ` (${gaps.join(", ")})`];
  };
  const more = beaten_by_count > RIVALS_SHOWN && ` and ${whole(beaten_by_count - RIVALS_SHOWN)} more`;
  return (
    status === "beaten" && alarm(who, " is beaten by ", joined(beaten_by.slice(0, RIVALS_SHOWN).map(rival)), more, ".")
  );
}

export const listedNotice = (title, items, count = items?.length) =>
  items?.length > 0 &&
  el(
    "section",
    { class: "notice", "aria-label": title },
    el("strong", {}, `${title} (${whole(count)})`),
    bullets(items, 3),
  );

export function generationNotices({ shipped, stale, warnings, skipped, outside_reference }, axes) {
  const staleness = ({ id, measured_at, reason }) => [
    candidateLink(id),
    " keeps its values of ",
    when(measured_at),
    `: ${reason}`,
  ];
  return [
    shipped && [watchNotices(shipped, axes), shippedNotice(shipped, axes)],
    listedNotice("Stale, since a newer evaluation failed", stale.map(staleness)),
    listedNotice("Warnings", warnings),
    listedNotice("Skipped", skipped),
    listedNotice(
      "Outside the reference, so adding no hypervolume",
      outside_reference.slice(0, 1000).map(candidateLink),
      outside_reference.length,
    ),
  ];
}
