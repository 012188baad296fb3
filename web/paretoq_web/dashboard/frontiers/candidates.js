// A generation's candidates in the plots and the table. The service keeps all of the latest, and of others the solutions.
import { get, ifMissing } from "../api.js";
import { useFetched, useSettled } from "../live.js";
import { useAddress } from "../shared/address.js";
import { RIVALS_AT_ONCE, rivalList, rivalSection } from "../shared/candidate.js";
import { button, el, notice, stack, useMemo, useState } from "../shared/dom.js";
import { Explorer } from "../shared/explorer.js";
import { whole } from "../shared/numbers.js";
import { loading } from "../words.js";
import { CandidateActions } from "./candidate-actions.js";

const MOST_CANDIDATES = 5000;
const MOST_FOUND = 500;
const MOST_RIVALS = 1000;
const VERDICTS = { on_front: "on the front", undecided: "undecided" };

const readCandidate = (name, query) => get(["frontiers", name, "standing", "candidate"], query).catch(ifMissing);
const fits = (criteria) => (candidate) => criteria.every(({ name }) => Object.hasOwn(candidate.values, name));

function Rivals({ name, first, side, title }) {
  const [pages, setPages] = useState(0);
  const page = (number) =>
    readCandidate(name, { id: first.id, offset: RIVALS_AT_ONCE + number * MOST_RIVALS, limit: MOST_RIVALS });
  const { data, last = [] } = useFetched(
    () => Promise.all(Array.from({ length: pages }, (_, number) => page(number))),
    [pages],
  );
  const [rivals, count] = [[first, ...last].flatMap((each) => each?.[side] ?? []), first[`${side}_count`]];
  const more = `Show more of the ${whole(count - rivals.length)} others`;
  return rivalSection(
    title,
    count,
    rivalList(rivals),
    rivals.length < count && button(more, () => setPages(pages + 1), { class: "more", off: !data }),
  );
}

// Adds what the generation says of each candidate: its marks, and its verdict with its intervals.
function annotator(criteria, { shown, news, before }) {
  const others = (kind) => (news.other_changes ?? []).filter(({ change }) => change === kind).map(({ id }) => id);
  const marks = {
    shipped: new Set([shown.shipped?.id]),
    new: new Set(before ? [...news.entered, ...others("entered")] : []),
    left: new Set([...news.left.filter((id) => !news.trimmed.includes(id)), ...others("left")]),
    stale: new Set(shown.stale.map(({ id }) => id)),
  };
  const verdicts = new Map(shown.verdicts.map((each) => [each.id, each]));
  const tagged = (candidate) => ({
    ...candidate,
    tags: Object.keys(marks).filter((mark) => marks[mark].has(candidate.id)),
  });
  const judged = (candidate) => {
    const found = verdicts.get(candidate.id);
    if (!found) return candidate;
    const verdict_text = VERDICTS[found.verdict] ?? `beaten by ${found.beaten_by}`;
    return {
      ...candidate,
      verdict: found.verdict,
      verdict_text,
      intervals: criteria.map(({ name }) => found.intervals[name]),
    };
  };
  return { tagged, judged };
}

// The latest generation's sample, with those that the sample left out but that are searched for, chosen or shipped.
function useStanding(name, { shown, isLatest }) {
  const { query } = useAddress();
  const [version, id, typed] = [
    shown.created_at,
    query.get("candidate"),
    (query.get("find") ?? "").trim().slice(0, 1000),
  ];
  const read = (options) => get(["frontiers", name, "standing"], options);
  const sampled = useFetched(isLatest && (() => read({ limit: MOST_CANDIDATES })), [version]);
  const sample = isLatest ? sampled.last : undefined;
  const thinned = sample?.total > sample?.candidates.length;
  const find = useSettled(typed);
  const found = useFetched(thinned && find && (() => read({ limit: MOST_FOUND, find })), [version, find]).data;
  const chosen = useFetched(isLatest && id !== null && (() => readCandidate(name, { id, limit: RIVALS_AT_ONCE })), [
    version,
    id,
  ]).data;
  const shipped = useFetched(
    thinned && shown.shipped && (() => readCandidate(name, { id: shown.shipped.id, limit: 1 })),
    [version],
  ).data;
  const candidates = useMemo(() => {
    const all = [...(sample?.candidates ?? []), ...(found?.candidates ?? []), chosen, shipped].filter(Boolean);
    return [...new Map(all.map((each) => [each.id, each])).values()];
  }, [sample, found, thinned && chosen, shipped]);
  return {
    sample,
    candidates,
    thinned,
    found,
    chosen,
    searching: Boolean(thinned && typed && (typed !== find || !found)),
  };
}

function remarks({ shown, isLatest }, { sample, thinned, found }) {
  const { generation, solutions, front_size } = shown;
  if (!isLatest) {
    const kept =
      solutions.length < front_size ? `the ${whole(solutions.length)} solutions kept of its front` : "its front";
    return notice(`Generation ${generation} is shown by ${kept}. Dominated candidates are kept only for the latest.`);
  }
  const front =
    front_size > MOST_CANDIDATES ? "an even sample of the front" : "the whole front, and an even sample of the rest";
  return (
    thinned &&
    notice(
      `Showing ${whole(sample.candidates.length)} of ${whole(sample.total)} candidates: ${front}. Find by name searches them all.`,
      found?.total > MOST_FOUND &&
        ` ${whole(found.total)} match, of which only some are listed; type more of the name.`,
    )
  );
}

export function Candidates({ frontier, generations }) {
  const { name } = frontier;
  const { shown, before, isLatest } = generations;
  const criteria = useMemo(() => frontier.axes, [JSON.stringify(frontier.axes)]);
  const standing = useStanding(name, generations);
  const { candidates, earlier } = useMemo(() => {
    const { tagged, judged } = annotator(criteria, generations);
    const own = isLatest ? standing.candidates : shown.solutions.map((each) => ({ ...each, rank: 1 }));
    const former = before?.solutions.filter(fits(criteria)).map(tagged);
    return {
      candidates: own.map(tagged).map(judged),
      earlier: before && { label: `front of generation ${before.generation}`, candidates: former },
    };
  }, [generations, standing.candidates, criteria]);
  const { chosen } = standing;
  const rivals = useMemo(() => {
    const side = (field, title) => el(Rivals, { name, first: chosen, side: field, title });
    return () => (chosen ? [side("beaten_by", "Beaten by"), side("beats", "Beats")] : loading());
  }, [chosen]);
  if (isLatest && !standing.sample) return loading();
  if (!candidates.every(fits(criteria)))
    return notice(`Generation ${shown.generation} was made with other criteria, so it is not drawn.`);
  const absence =
    isLatest && chosen === undefined
      ? "Loading…"
      : `It is not ${isLatest ? "among the candidates" : "a solution"} of generation ${shown.generation}.`;
  const thinned = isLatest ? standing.thinned : shown.solutions.length < shown.candidate_count;
  return stack(
    remarks(generations, standing),
    el(Explorer, {
      criteria,
      candidates,
      earlier,
      thinned,
      searching: standing.searching,
      absence,
      actions: (id, isRanked) => el(CandidateActions, { frontier, id, isRanked: isRanked && isLatest }),
      Rivals: isLatest ? rivals : null,
    }),
  );
}
