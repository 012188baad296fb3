// The results of the tools that take a row for each candidate and case.
import { el, notice, numeric, tile, tiles } from "../shared/dom.js";
import { briefs, figure, hasNoise, percent, signed, span, whole, withInterval } from "../shared/numbers.js";
import { policiesPlot } from "../shared/policies.js";
import { sentence } from "../words.js";
import { listing, namesIn, numbers } from "./result-parts.js";

const verdictOf = ({ verdict, beaten_by }) =>
  verdict === "beaten" ? `beaten by ${beaten_by}` : verdict.replace("_", " the ");

function verdictListing(candidates, labels) {
  const estimate = (intervals) => (value, at) => {
    const text = value === null ? "no result" : withInterval(value, intervals[at]);
    return el("div", {}, [namesIn(labels).criterion(at), text].filter(Boolean).join(" "));
  };
  return listing(
    "Verdicts",
    ["candidate", "verdict", "estimates, by criterion", numeric("cases")],
    candidates,
    (each) => [
      each.id,
      [verdictOf(each), el("small", {}, each.reason)],
      each.estimates.map(estimate(each.intervals)),
      whole(each.count),
    ],
  );
}

export const verdicts = ({ candidates, confidence, paired, warnings }, { labels }) => [
  tiles(
    tile("Confidence", percent(confidence), paired ? "paired cases" : "unpaired"),
    ...[
      ["on_front", "Surely on the front"],
      ["undecided", "Undecided"],
      ["beaten", "Beaten"],
    ].map(([kind, label]) => tile(label, whole(candidates.filter(({ verdict }) => verdict === kind).length))),
  ),
  warnings?.map((text) => notice(sentence(text))),
  verdictListing(candidates, labels),
];

export const plan = ({ done, next, front, evaluations, pool_size, candidates, confidence }, { labels }) => [
  tiles(
    tile("Race", done ? "Done" : "Not done", `at a confidence of ${percent(confidence)}`),
    tile("Evaluations", whole(evaluations), `of ${whole(pool_size)}`),
    tile(done ? "On the front" : "Likely on the front", whole(front.length), front.join(", ")),
  ),
  listing("Evaluate next", ["candidate", "case"], next, (pair) => [pair.candidate, pair.case]),
  verdictListing(candidates, labels),
];

function whyOpen({ more_cases, least_epsilon, missing }) {
  return [
    missing > 0 && `${whole(missing)} results are missing. `,
    more_cases && `About ${whole(more_cases)} more cases would settle it. `,
    least_epsilon && `It would pass with a loss of ${least_epsilon} allowed.`,
  ];
}

// `titles` names the two candidates and, by name, the criteria.
export function gateListing(criteria, titles = {}) {
  const isExact = criteria.every((each) => !each.interval);
  const columns = [
    "criterion",
    ...numbers(...(titles.sides ?? ["baseline", "challenger"]), "change", "loss allowed"),
    "verdict",
  ];
  return listing("Criteria", columns, criteria, (each) => [
    titles.criteria?.get(each.name) ?? each.name,
    ...briefs([each.baseline, each.challenger], isExact ? undefined : 4),
    [signed(each.change, 3), hasNoise(each.interval) && el("small", {}, span(each.interval))],
    figure(each.allowed, 3),
    [each.verdict.replace("_", " "), el("small", {}, whyOpen(each))],
  ]);
}

export const gateBasis = ({ criteria, confidence }) =>
  criteria.some((each) => each.interval) ? `at a confidence of ${percent(confidence)}` : "compared exactly";

export const gate = (result) => [
  tiles(tile("The challenger is", result.verdict.replace("_", " "), gateBasis(result))),
  result.warnings.map((text) => notice(sentence(text))),
  gateListing(result.criteria),
];

export const cascadeClaim = ({ alternatives: { cascade }, adds_up }) =>
  cascade &&
  notice(
    `The cascade assumes that in production you can tell, at no cost, when ${cascade.policy.escalate_if}.`,
    adds_up.length > 0 && ` Its steps add up in ${adds_up.join(", ")}.`,
  );

export const incompleteNotice = ({ incomplete }) =>
  incomplete &&
  notice(
    `A result is missing in ${whole(incomplete.cases)} cases, such as that of ${incomplete.candidate} on ${incomplete.case}.`,
  );

export const alternativesListing = ({ alternatives }, titles = new Map()) =>
  listing(
    "The best of each kind",
    ["kind", "held-out figures", "share of cases that call", "misses a bound on"],
    Object.entries(alternatives),
    ([kind, { policy, estimate, intervals, calls, misses }]) => [
      kind,
      Object.entries(estimate).map(([name, value]) =>
        el("div", {}, `${titles.get(name) ?? name} ${withInterval(value, intervals[name])}`),
      ),
      (policy.steps ?? Object.keys(calls)).map((name) => el("div", {}, `${name}: ${percent(calls[name])}`)),
      misses.map(({ criterion, by }) => `${criterion} by ${figure(by, 2)}`).join(", "),
    ],
  );

export const policies = (combined) => [
  tiles(
    tile("Policy", combined.policy?.kind ?? "None", !combined.policy && "none meets the bounds"),
    tile("Cases", whole(combined.cases), `the intervals are at ${percent(combined.confidence)}`),
  ),
  cascadeClaim(combined),
  incompleteNotice(combined),
  combined.objective && policiesPlot({ combined }),
  alternativesListing(combined),
];
