// A result in the form that suits its tool. Whatever that form leaves out is named, and the JSON has it all.
import { addressOf } from "../shared/address.js";
import { card, el, hint, link, notice, pairs, stack, tile, tiles } from "../shared/dom.js";
import { brief, figure, whole } from "../shared/numbers.js";
import { gain } from "../words.js";
import * as byCase from "./case-results.js";
import { listing, numbers } from "./result-parts.js";
import * as byRow from "./row-results.js";

const MOST_LETTERS = 5000;
const MOST_LETTERS_OF_A_FIELD = 200;

function generation(made, { job }) {
  const names = Object.keys(made.solutions[0]?.values ?? {});
  const where = addressOf(["frontiers", job.frontier], { generation: made.generation });
  return [
    tiles(
      tile("Generation", whole(made.generation), link(where, "See its plots and changes")),
      tile("On the front", whole(made.front_size), `of ${whole(made.candidate_count)}`),
      tile("Hypervolume", figure(made.hypervolume), gain(made)),
    ),
    listing("Solutions", ["name", ...numbers(...names)], made.solutions, ({ id, values }) => [
      id,
      ...names.map((name) => brief(values[name])),
    ]),
  ];
}

const BY_TOOL = {
  "candidates-check": byCase.gate,
  "candidates-choose": byRow.choice,
  "dominance-compare": byRow.relations,
  "evaluations-plan": byCase.plan,
  "front-confidence": byCase.verdicts,
  "front-sort": byRow.sorting,
  "frontier-recompute": generation,
  "fronts-compare": byRow.comparison,
  "hypervolume-compute": byRow.volume,
  "knapsack-01-solve": byRow.knapsack,
  "knapsack-choice-solve": byRow.choices,
  "objectives-evaluate": byRow.objectives,
  "pareto-front-find": byRow.front,
  "policies-combine": byCase.policies,
};

const cut = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

function rest(result, shown, labels) {
  const isEmpty = (value) => value === null || value.length === 0;
  const others = Object.entries(result).filter(([name, value]) => !shown.has(name) && !isEmpty(value));
  const text = JSON.stringify(result, null, 2);
  return card(
    "The rest of the result",
    pairs(others.map(([name, value]) => [name, cut(JSON.stringify(value), MOST_LETTERS_OF_A_FIELD)])),
    hint(
      "The lists above may leave out fields of their items. The JSON has them all",
      labels.title ? ", in the job's own row numbers and units." : ".",
    ),
    el(
      "details",
      {},
      el("summary", {}, "As JSON"),
      el("pre", {}, cut(text, MOST_LETTERS)),
      text.length > MOST_LETTERS && hint("The download has the rest."),
    ),
  );
}

export function resultOf(job, result, labels) {
  const shown = new Set();
  const watched = new Proxy(result, {
    get(_, name) {
      shown.add(name);
      return result[name];
    },
  });
  const reasonOf = (each) => (typeof each === "string" ? each : `row ${each.index}: ${each.reason}`);
  return stack(
    labels.title && notice(`Of ${labels.title}. `, labels.notes?.join(" ")),
    BY_TOOL[job.tool]?.(watched, { job, labels }),
    listing("Skipped", ["where and why"], watched.skipped, (each) => [reasonOf(each)]),
    rest(result, shown, labels),
  );
}
