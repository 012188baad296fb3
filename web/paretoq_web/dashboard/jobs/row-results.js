// The results of the tools that take a row for each candidate or item.
import { card, el, notice, numeric, tile, tiles } from "../shared/dom.js";
import { brief, distance, figure, percent, product, span, whole } from "../shared/numbers.js";
import { listing, namesIn, numbers } from "./result-parts.js";

const ROWS_OF_A_FRONT = 20;

const amounts = (list) => list.map(({ criterion, by }) => `${criterion} by ${figure(by)}`).join(", ");

function upTo(cells, labels) {
  const named = (cell, at) => [namesIn(labels).criterion(at), brief(cell)].filter(Boolean).join(" ");
  return cells && `up to ${cells.map(named).join(", ")}`;
}

export function front({ nondominated_indices: kept, excluded }, { labels }) {
  const { row, rows, titled } = namesIn(labels);
  return [
    tiles(
      tile("On the front", whole(kept.length), "rows that no other beats"),
      excluded && tile("Beaten", whole(excluded.length)),
    ),
    rows("Rows on the front", kept),
    listing(titled("Beaten rows"), ["row", "beaten by row"], excluded, (each) => [
      row(each.index),
      row(each.dominated_by),
    ]),
  ];
}

// The tools count in whole units, which the labels turn back into the caller's numbers.
function totalsIn({ weight_unit = 1, value_unit = 1, is_rounded, criteria = [] }) {
  const shown = (count, unit) =>
    is_rounded ? `≈${figure(product(count, unit)).replace("≈", "")}` : brief(product(count, unit));
  const weight = (count) => shown(count, weight_unit);
  const value = (count) => shown(count, value_unit);
  const best = ({ optimum_value, total_weight }) => [
    tile("Best value", value(optimum_value), criteria.at(-1)),
    tile("Weight", weight(total_weight), criteria[0]),
  ];
  const rounding =
    is_rounded && notice("The job got rounded numbers. The caller checks its set against the true ones.");
  return { weight, value, best, rounding };
}

export function knapsack(result, { labels }) {
  const { best, rounding } = totalsIn(labels);
  const chosen = result.selected_indices;
  return [
    tiles(best(result), tile("Items chosen", whole(chosen.length))),
    rounding,
    namesIn(labels).rows("Chosen items", chosen),
  ];
}

export function choices(result, { labels }) {
  const { feasible, least_capacity, selected, curve } = result;
  const { weight, value, best, rounding } = totalsIn(labels);
  const { groups, rows } = labels;
  const choice = (item, at) => {
    const first = groups ? groups.slice(0, at).reduce((count, { size }) => count + size, 0) : at;
    if (rows && !groups) return [rows[at], item === null ? "left out" : "taken"];
    return [groups?.[at]?.name ?? at, item === null ? "none" : (rows?.[first + item] ?? item)];
  };
  return [
    feasible
      ? tiles(best(result))
      : notice(`No choice fits. The least capacity that would do is ${weight(least_capacity)}.`),
    rounding,
    feasible && listing(namesIn(labels).titled("Chosen items"), ["group", "item"], selected, choice),
    listing("What each budget buys", numbers("weight", "value"), curve, (step) => [
      weight(step.weight),
      value(step.value),
    ]),
  ];
}

export function sorting({ ranks, fronts, crowding, selected_indices }, { labels }) {
  const { row, rows, titled } = namesIn(labels);
  const some = (members) => {
    const more = members.length > ROWS_OF_A_FRONT ? ` and ${whole(members.length - ROWS_OF_A_FRONT)} more` : "";
    return members.slice(0, ROWS_OF_A_FRONT).map(row).join(", ") + more;
  };
  return [
    tiles(
      tile("Fronts", whole(fronts.length)),
      tile("On the first", whole(fronts[0]?.length ?? 0), `of ${whole(ranks.length)} rows`),
    ),
    rows("Selected rows", selected_indices),
    listing("Fronts", ["front", "size", titled("rows")], fronts, (members, at) => [
      at + 1,
      whole(members.length),
      some(members),
    ]),
    listing("Rows", ["row", ...numbers("front", "crowding")], ranks, (rank, at) => [
      row(at),
      rank ?? "skipped",
      distance(crowding?.[at]),
    ]),
  ];
}

export function volume(result, { labels }) {
  const { hypervolume, hypervolume_exact, interval, reference, outside_reference, contributions } = result;
  const { row, rows } = namesIn(labels);
  return [
    tiles(
      tile(interval ? "Hypervolume, estimated" : "Hypervolume", figure(hypervolume, 12), upTo(reference, labels)),
      interval && tile("95% interval", span(interval, 6)),
    ),
    hypervolume_exact && card("Exactly", el("p", {}, hypervolume_exact)),
    rows("Rows outside the reference, which add nothing", outside_reference),
    listing("Contributions", ["row", numeric("volume lost without it")], contributions, (each, at) => [
      row(at),
      each === null ? "skipped" : figure(each),
    ]),
  ];
}

export function choice(result, { labels }) {
  const { selected_indices, tied_indices, method, exact, feasible_count, front_size, nearest_misses } = result;
  const { row, rows } = namesIn(labels);
  const trades = result.choices.flatMap(({ index, neighbours }) =>
    neighbours.map((each) => [row(index), row(each.index), amounts(each.gains), amounts(each.gives_up)]),
  );
  return [
    tiles(
      tile("Chosen", whole(selected_indices.length), `${method}${exact ? "" : ", not proven best"}`),
      tile("Within the limits", whole(feasible_count), `${whole(front_size)} on their front`),
    ),
    rows("Chosen rows", selected_indices),
    rows("Tied rows", tied_indices),
    listing(
      "What each chosen row trades against its neighbours",
      ["chosen row", "against row", "it gains", "it gives up"],
      trades,
      (cells) => cells,
    ),
    listing("Nearest misses", ["row", "misses"], nearest_misses, ({ index, misses }) => [row(index), amounts(misses)]),
  ];
}

export const comparison = ({ sets, reference, joint_front_size, coverage }, { labels }) => [
  tiles(
    tile("On the joint front", whole(joint_front_size)),
    tile("Sets", whole(sets.length), `hypervolumes are ${upTo(reference, labels)}`),
  ),
  listing(
    "Sets",
    ["set", ...numbers("rank", "hypervolume", "IGD+", "additive epsilon", "share of the front")],
    sets,
    (set) => [
      set.name,
      set.rank,
      ...[set.hypervolume, set.igd_plus, set.additive_epsilon].map((value) => figure(value)),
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

export const relations = (result) =>
  listing("Relations", ["pair", "its first row, to its second"], result.relations, (each, at) => [
    at,
    each?.replace("_", " ") ?? "skipped",
  ]);

export function objectives({ candidates }) {
  const names = [...new Set(candidates.flatMap((each) => Object.keys(each.objectives)))];
  const shown = (cell) => (cell == null ? "–" : figure(cell, 4));
  return listing("Objectives", ["candidate", ...numbers(...names, "fitness", "total cost")], candidates, (each) => [
    each.id,
    ...[...names.map((name) => each.objectives[name]), each.fitness, each.total_cost].map(shown),
  ]);
}
