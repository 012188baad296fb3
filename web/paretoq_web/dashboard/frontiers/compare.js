// Two candidates side by side: the gate's verdict, and the cases where they differ.
import { get } from "../api.js";
import { pendingOrFailed, useAnswer } from "../jobs/asking.js";
import { gateBasis, gateListing } from "../jobs/case-results.js";
import { useFetched } from "../live.js";
import { changeView, useAddress } from "../shared/address.js";
import { button, card, el, Folded, field, hint, notice, numeric, select, simpleGrid, stack } from "../shared/dom.js";
import { briefs, counted, titleOf, whole } from "../shared/numbers.js";
import { sentence } from "../words.js";
import { frontierPage, headingUnder } from "./loading.js";
import { aheadOfGeneration } from "./notices.js";
import { byCriterion } from "./settings-form.js";

const MOST_LISTED = 1000;

function headline({ verdict }, { baseline, challenger }) {
  return {
    no_worse: `Passed: ${challenger} is no worse than ${baseline}`,
    worse: `Failed: ${challenger} is worse than ${baseline}`,
    undecided: `Undecided: the data cannot say whether ${challenger} is no worse than ${baseline}`,
  }[verdict];
}

function differingCard(differing, { axes }, sides, query) {
  const axis = axes.find(({ name }) => name === query.get("criterion")) ?? axes[0];
  const { shared, ...ways } = differing[axis.name];
  const columns = ["case", numeric(sides.baseline), numeric(sides.challenger)];
  const section = ([way, { count, cases }]) => {
    const title = `${sides.challenger} is ${way} on ${counted(count, "case")}`;
    const cells = (each) => [each.case, ...briefs([each.baseline, each.challenger])];
    const draw = (shown) => simpleGrid(title, columns, shown.map(cells));
    return el(
      "div",
      { key: `${way} ${axis.name}` },
      el("h3", {}, title),
      count > 0 && el(Folded, { items: cases, most: 10, draw }),
      count > cases.length && hint(`The ${cases.length} that differ most are listed.`),
    );
  };
  const choices = axes.map((each) => [each.name, titleOf(each)]);
  return card(
    "Cases where they differ",
    el(
      "div",
      { class: "controls" },
      field(
        "On",
        select("Criterion", axis.name, choices, (criterion) => changeView({ criterion })),
      ),
      el("small", {}, `${whole(shared)} cases have a result of both.`),
    ),
    el("div", { class: "halves" }, Object.entries(ways).map(section)),
  );
}

function answerOf(result, frontier, sides, query) {
  const kind = { no_worse: "notice good", worse: "notice bad", undecided: "notice" }[result.verdict];
  const titles = new Map(frontier.axes.map((axis) => [axis.name, titleOf(axis)]));
  return [
    el("p", { class: kind, role: "status" }, el("strong", {}, headline(result, sides)), `, ${gateBasis(result)}.`),
    result.warnings.map((text) => notice(sentence(text))),
    gateListing(result.criteria, { sides: [sides.baseline, sides.challenger], criteria: titles }),
    result.differing
      ? differingCard(result.differing, frontier, sides, query)
      : hint("They have no named cases, so there are none to set side by side."),
  ];
}

function Compare({ frontier }) {
  const { name, axes, latest } = frontier;
  const { query } = useAddress();
  const sides = { baseline: query.get("baseline") ?? "", challenger: query.get("challenger") ?? "" };
  const standing = useFetched(
    () => get(["frontiers", name, "standing"], { limit: MOST_LISTED }),
    [latest?.created_at],
  ).last;
  const usual = byCriterion(frontier.epsilon, axes);
  const allowed = axes.map((axis) => [
    axis.name,
    query.get(`allowed.${axis.name}`)?.trim() || usual.get(axis.name) || 0,
  ]);
  const isAsked = sides.baseline && sides.challenger && sides.baseline !== sides.challenger;
  const body = isAsked && { ...sides, epsilon: Object.fromEntries(allowed) };
  const answer = useAnswer(["frontiers", name, "check"], body, [latest?.created_at, frontier.changed_since_generation]);

  const ids = new Set([...(standing?.candidates ?? []).map(({ id }) => id), ...Object.values(sides).filter(Boolean)]);
  const picker = (label, side) =>
    field(
      label,
      select(label, sides[side], [["", "choose…"], ...ids], (id) => changeView({ [side]: id })),
    );
  const allowance = (axis) => {
    const key = `allowed.${axis.name}`;
    const onInput = (event) => changeView({ [key]: event.target.value }, key);
    const box = el("input", { value: query.get(key) ?? "", placeholder: usual.get(axis.name) || "0", onInput });
    return field(`Loss allowed in ${titleOf(axis)}`, box);
  };
  const swap = () => changeView({ baseline: sides.challenger, challenger: sides.baseline });
  return stack(
    headingUnder(frontier, "Two candidates"),
    aheadOfGeneration(frontier),
    card(
      "Which two",
      el(
        "div",
        { class: "fields" },
        picker("In use", "baseline"),
        picker("Challenger", "challenger"),
        axes.map(allowance),
      ),
      el("div", { class: "actions below" }, button("Swap them", swap)),
      hint(
        "A loss is an amount, or a share such as 5%.",
        standing?.total > MOST_LISTED &&
          ` ${whole(MOST_LISTED)} candidates are listed, the front first. Any other can be compared from its card.`,
      ),
    ),
    isAsked
      ? answer.result
        ? answerOf(answer.result, frontier, sides, query)
        : pendingOrFailed(answer, "Comparing them")
      : notice("Choose two different candidates."),
  );
}

export const ComparePage = frontierPage(Compare);
