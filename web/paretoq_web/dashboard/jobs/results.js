// A result in the form that suits its tool. A job's input is not kept, so a row goes by its index, counted from 0.
import { addressOf } from "../shared/address.js";
import { card, el, hint, link, notice, numeric, simpleGrid, stack, tile, tiles } from "../shared/dom.js";
import { brief, distance, percent, rounded, span, whole } from "../shared/numbers.js";
import { policiesPlot } from "../shared/policies.js";
import { gain } from "../words.js";

const MOST_LINES = 50;
const MOST_INDICES = 200;
const MOST_LETTERS = 5000;

const inPart = (count, most) =>
  count > most && hint(`The first ${most} of ${whole(count)}. The download has them all.`);

const listing = (title, columns, items, cellsOf) =>
  items?.length > 0 &&
  card(
    title,
    simpleGrid(title, columns, items.slice(0, MOST_LINES).map(cellsOf), { class: "figures" }),
    inPart(items.length, MOST_LINES),
  );

const indices = (title, list) =>
  list?.length > 0 &&
  card(title, el("p", {}, list.slice(0, MOST_INDICES).join(", ")), inPart(list.length, MOST_INDICES));

const point = (cells) => cells && `up to ${cells.map(brief).join(", ")}`;
const amounts = (list) => list.map(({ criterion, by }) => `${criterion} by ${brief(by)}`).join(", ");
const numbers = (...titles) => titles.map(numeric);

const front = ({ nondominated_indices: kept, excluded }) => [
  tiles(
    tile("On the front", whole(kept.length), "rows that no other beats"),
    excluded && tile("Beaten", whole(excluded.length)),
  ),
  indices("Rows on the front, counted from 0", kept),
  listing("Beaten rows", ["row", "beaten by row"], excluded, ({ index, dominated_by }) => [index, dominated_by]),
];

const knapsack = ({ optimum_value, total_weight, selected_indices: chosen }) => [
  tiles(
    tile("Best value", whole(BigInt(optimum_value))),
    tile("Weight", whole(BigInt(total_weight))),
    tile("Items chosen", whole(chosen.length)),
  ),
  indices("Chosen items, counted from 0", chosen),
];

const choices = ({ feasible, least_capacity, optimum_value, total_weight, selected, curve }) => [
  feasible
    ? tiles(tile("Best value", whole(BigInt(optimum_value))), tile("Weight", whole(BigInt(total_weight))))
    : notice(`No choice fits. The least capacity that would do is ${whole(BigInt(least_capacity))}.`),
  feasible && listing("Chosen items, counted from 0", ["group", "item"], selected, (item, at) => [at, item ?? "none"]),
  listing("What each budget buys", numbers("weight", "value"), curve, ({ weight, value }) => [weight, value]),
];

const sorting = ({ ranks, fronts, crowding, selected_indices }) => [
  tiles(
    tile("Fronts", whole(fronts.length)),
    tile("On the first", whole(fronts[0]?.length ?? 0), `of ${whole(ranks.length)} rows`),
  ),
  indices("Selected rows, counted from 0", selected_indices),
  listing("Fronts", ["front", "size", "rows, counted from 0"], fronts, (rows, at) => [
    at + 1,
    whole(rows.length),
    rows.slice(0, 20).join(", ") + (rows.length > 20 ? ", …" : ""),
  ]),
  listing("Rows", ["row", ...numbers("front", "crowding")], ranks, (rank, at) => [
    at,
    rank ?? "skipped",
    distance(crowding?.[at]),
  ]),
];

const volume = ({ hypervolume, hypervolume_exact, interval, reference, outside_reference, contributions }) => [
  tiles(
    tile(interval ? "Hypervolume, estimated" : "Hypervolume", String(hypervolume), point(reference)),
    interval && tile("95% interval", interval.map((end) => rounded(end)).join(" to ")),
  ),
  hypervolume_exact && card("Exactly", el("p", {}, hypervolume_exact)),
  indices("Rows outside the reference, which add nothing", outside_reference),
  listing("Contributions", ["row", numeric("volume lost without it")], contributions, (each, at) => [
    at,
    each === null ? "skipped" : rounded(each),
  ]),
];

const choice = ({
  selected_indices,
  tied_indices,
  method,
  exact,
  feasible_count,
  front_size,
  choices,
  nearest_misses,
}) => [
  tiles(
    tile("Chosen", whole(selected_indices.length), `${method}${exact ? "" : ", not proven best"}`),
    tile("Within the limits", whole(feasible_count), `${whole(front_size)} on their front`),
  ),
  indices("Chosen rows, counted from 0", selected_indices),
  indices("Tied rows", tied_indices),
  listing(
    "What each chosen row trades against its neighbours",
    ["chosen row", "against row", "it gains", "it gives up"],
    choices.flatMap(({ index, neighbours }) =>
      neighbours.map((each) => [index, each.index, amounts(each.gains), amounts(each.gives_up)]),
    ),
    (cells) => cells,
  ),
  listing("Nearest misses", ["row", "misses"], nearest_misses, ({ index, misses }) => [index, amounts(misses)]),
];

const comparison = ({ sets, reference, joint_front_size, coverage }) => [
  tiles(
    tile("On the joint front", whole(joint_front_size)),
    tile("Sets", whole(sets.length), `hypervolumes are ${point(reference)}`),
  ),
  listing(
    "Sets",
    ["set", ...numbers("rank", "hypervolume", "IGD+", "additive epsilon", "share of the front")],
    sets,
    (set) => [
      set.name,
      set.rank,
      ...[set.hypervolume, set.igd_plus, set.additive_epsilon].map((value) => rounded(value)),
      percent(set.front_share),
    ],
  ),
  listing(
    "Share of each set that a set covers",
    ["set", ...sets.map(({ name }) => numeric(name))],
    coverage,
    (shares, at) => [sets[at].name, ...shares.map(percent)],
  ),
];

const verdicts = ({ candidates, confidence, paired, warnings }) => [
  tiles(
    tile("Confidence", percent(confidence), paired ? "paired cases" : "unpaired"),
    ...[
      ["on_front", "Surely on the front"],
      ["undecided", "Undecided"],
      ["beaten", "Beaten"],
    ].map(([kind, label]) => tile(label, whole(candidates.filter(({ verdict }) => verdict === kind).length))),
  ),
  warnings?.map((text) => notice(text)),
  listing("Verdicts", ["candidate", "verdict", "estimates, by criterion", numeric("cases")], candidates, (each) => [
    each.id,
    [
      each.verdict === "beaten" ? `beaten by ${each.beaten_by}` : each.verdict.replace("_", " the "),
      el("small", {}, each.reason),
    ],
    each.estimates.map((value, at) =>
      el("div", {}, `${rounded(value)} `, el("small", {}, `(${span(each.intervals[at])})`)),
    ),
    whole(each.count),
  ]),
];

const gate = ({ verdict, criteria, confidence, warnings }) => [
  tiles(
    tile(
      "The challenger is",
      verdict.replace("_", " "),
      criteria.some((each) => each.interval) ? `at a confidence of ${percent(confidence)}` : "compared exactly",
    ),
  ),
  warnings.map((text) => notice(text)),
  listing(
    "Criteria",
    ["criterion", "baseline", "challenger", "change", "loss allowed", "verdict"],
    criteria,
    (each) => [
      each.name,
      numeric(rounded(each.baseline)),
      numeric(rounded(each.challenger)),
      rounded(each.change) + (each.interval ? ` (${span(each.interval)})` : ""),
      numeric(rounded(each.allowed)),
      each.verdict.replace("_", " "),
    ],
  ),
];

const policies = (combined) => [
  tiles(
    tile("Policy", combined.policy?.kind ?? "None", !combined.policy && "none meets the bounds"),
    tile("Cases", whole(combined.cases), `the intervals are at ${percent(combined.confidence)}`),
  ),
  combined.alternatives.cascade &&
    notice(
      `The cascade assumes that you can tell, at no cost, when ${combined.alternatives.cascade.policy.escalate_if}.`,
    ),
  combined.objective && policiesPlot({ combined }),
  listing(
    "The best of each kind",
    ["kind", "estimates", "share of cases that call", "misses a bound on"],
    Object.entries(combined.alternatives),
    ([kind, { estimate, intervals, calls, misses }]) => [
      kind,
      Object.entries(estimate).map(([name, value]) =>
        el("div", {}, `${name} ${rounded(value)} `, el("small", {}, `(${span(intervals[name])})`)),
      ),
      Object.entries(calls).map(([name, share]) => el("div", {}, `${name}: ${percent(share)}`)),
      amounts(misses),
    ],
  ),
];

const plan = ({ done, next, front: members, evaluations, pool_size, candidates, confidence }) => [
  tiles(
    tile("Race", done ? "Done" : "Not done", `at a confidence of ${percent(confidence)}`),
    tile("Evaluations", whole(evaluations), `of ${whole(pool_size)}`),
    tile(done ? "On the front" : "Likely on the front", whole(members.length)),
  ),
  listing("Evaluate next", ["candidate", "case"], next, (pair) => [pair.candidate, pair.case]),
  listing("Verdicts", ["candidate", "verdict", "estimates, by criterion", numeric("cases")], candidates, (each) => [
    each.id,
    each.verdict === "beaten" ? `beaten by ${each.beaten_by}` : each.verdict.replace("_", " the "),
    each.estimates.map((value, at) =>
      value === null
        ? el("div", {}, "no result")
        : el("div", {}, `${rounded(value)} `, el("small", {}, `(${span(each.intervals[at])})`)),
    ),
    whole(each.count),
  ]),
];

function objectives({ candidates }) {
  const names = [...new Set(candidates.flatMap((each) => Object.keys(each.objectives)))];
  return listing("Objectives", ["candidate", ...numbers(...names, "fitness", "total cost")], candidates, (each) => [
    each.id,
    ...[...names.map((name) => each.objectives[name]), each.fitness, each.total_cost].map((cell) => brief(cell ?? "–")),
  ]);
}

function generation(made, { frontier }) {
  const names = Object.keys(made.solutions[0]?.values ?? {});
  const where = addressOf(["frontiers", frontier], { generation: made.generation });
  return [
    tiles(
      tile("Generation", whole(made.generation), link(where, "See its plots and changes")),
      tile("On the front", whole(made.front_size), `of ${whole(made.candidate_count)}`),
      tile("Hypervolume", rounded(made.hypervolume), gain(made)),
    ),
    listing("Solutions", ["name", ...numbers(...names)], made.solutions, ({ id, values }) => [
      id,
      ...names.map((name) => brief(values[name])),
    ]),
  ];
}

function asJson(result) {
  const text = JSON.stringify(result, null, 2);
  return card(
    "Result",
    el("pre", {}, text.slice(0, MOST_LETTERS)),
    text.length > MOST_LETTERS && hint("The download has the rest."),
  );
}

const BY_TOOL = {
  "candidates-choose": choice,
  "dominance-compare": ({ relations }) =>
    listing("Relations", ["pair", "its first row, to its second"], relations, (each, at) => [
      at,
      each?.replace("_", " ") ?? "skipped",
    ]),
  "candidates-check": gate,
  "evaluations-plan": plan,
  "policies-combine": policies,
  "front-confidence": verdicts,
  "front-sort": sorting,
  "frontier-recompute": generation,
  "fronts-compare": comparison,
  "hypervolume-compute": volume,
  "knapsack-01-solve": knapsack,
  "knapsack-choice-solve": choices,
  "objectives-evaluate": objectives,
  "pareto-front-find": front,
};

export function resultOf(job, result) {
  const reasonOf = (each) => (typeof each === "string" ? each : `row ${each.index}: ${each.reason}`);
  const skipped = listing("Skipped", ["where and why"], result.skipped, (each) => [reasonOf(each)]);
  return stack((BY_TOOL[job.tool] ?? asJson)(result, job), skipped);
}
