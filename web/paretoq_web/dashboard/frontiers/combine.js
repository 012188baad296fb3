// What combining a frontier's candidates would buy: the curves over them, and a policy to download.
import { save } from "../api.js";
import { pendingOrFailed, useAnswer } from "../jobs/asking.js";
import { alternativesListing, cascadeClaim, incompleteNotice } from "../jobs/case-results.js";
import { changeView, useAddress } from "../shared/address.js";
import { button, card, checkbox, el, field, hint, notice, pairs, select, stack } from "../shared/dom.js";
import { percent, titleOf, whole, withInterval } from "../shared/numbers.js";
import { policiesPlot } from "../shared/policies.js";
import { frontierPage, headingUnder } from "./loading.js";
import { aheadOfGeneration } from "./notices.js";

const NOUNS = { single: "a single candidate", mixture: "a mixture", route: "a route", cascade: "a cascade" };
const MISSING_RULES = [
  ["", "stop and say so"],
  ["shared", "leave those cases out"],
  ["worst", "count them as the worst seen"],
];

const typed = (query, key) => query.get(key)?.trim() ?? "";

// All but the bounds.
function questionOf({ axes }, query) {
  const tested = axes.find(({ name }) => name === query.get("escalate"));
  const value = typed(query, "threshold");
  const escalate_if = tested &&
    value && { criterion: tested.name, test: tested.direction === "maximize" ? "<" : ">", value };
  const adds_up = axes.filter((axis) => addsUp(axis, query)).map(({ name }) => name);
  return {
    ...(escalate_if && { escalate_if, adds_up }),
    ...(query.has("route") && { route_by_cluster: true }),
    ...(query.get("missing") && { missing: query.get("missing") }),
  };
}

const addsUp = ({ name, direction }, query) => direction === "minimize" && !query.has(`last.${name}`);

function boundsOf({ axes }, query) {
  const those = (way) =>
    axes
      .filter(({ name, direction }) => direction === way && typed(query, `bound.${name}`))
      .map(({ name }) => [name, typed(query, `bound.${name}`)]);
  const [most, least] = [those("minimize"), those("maximize")];
  return most.length + least.length > 0 && { at_most: Object.fromEntries(most), at_least: Object.fromEntries(least) };
}

function box(label, key, query) {
  const onInput = (event) => changeView({ [key]: event.target.value }, key);
  return field(label, el("input", { value: query.get(key) ?? "", inputMode: "decimal", onInput }));
}

function allowedCard({ axes }, query, hasClusters) {
  const tested = axes.find(({ name }) => name === query.get("escalate"));
  const bound = (axis) =>
    box(`${titleOf(axis)} ${axis.direction === "minimize" ? "at most" : "at least"}`, `bound.${axis.name}`, query);
  const tests = [["", "no cascades"], ...axes.map((axis) => [axis.name, titleOf(axis)])];
  const menu = (label, key, choices) =>
    field(
      label,
      select(label, query.get(key) ?? "", choices, (value) => changeView({ [key]: value })),
    );
  const adding = (axis) =>
    checkbox(`${axis.name} adds up over the steps`, addsUp(axis, query), (on) =>
      changeView({ [`last.${axis.name}`]: on ? "" : 1 }),
    );
  return card(
    "What is allowed",
    el(
      "div",
      { class: "fields" },
      axes.map(bound),
      menu("A cascade goes on by", "escalate", tests),
      tested && box(`when that is ${tested.direction === "maximize" ? "below" : "above"}`, "threshold", query),
      tested && axes.filter(({ direction }) => direction === "minimize").map(adding),
      (hasClusters || query.has("route")) &&
        checkbox("Route by the cases' clusters, which I know before the call", query.has("route"), (on) =>
          changeView({ route: on ? 1 : "" }),
        ),
      menu("Where results are missing", "missing", MISSING_RULES),
    ),
    hint("A bound is on the mean of a case. Let a cascade go on only by something that you can see in production."),
  );
}

const sharesIn = (shares) =>
  Object.entries(shares)
    .map(([name, share]) => (share === 1 ? name : `${percent(share)} ${name}`))
    .join(", ");

function partsOf(policy) {
  if (policy.kind === "route")
    return [...Object.entries(policy.routes), ["any other", policy.default]].map(([value, shares]) => [
      value,
      sharesIn(shares),
    ]);
  return [["calls", policy.candidate ?? policy.steps?.join(", then ") ?? sharesIn(policy.shares)]];
}

function policyCard({ name }, { policy, estimate, intervals, objective, cases, confidence }, titles) {
  if (!policy) return notice("No policy meets the bounds. Those below come nearest.");
  const download = () => save(new Blob([`${JSON.stringify(policy, null, 2)}\n`]), `${name}-policy.json`);
  const figures = Object.entries(estimate).map(([each, value]) => [
    titles.get(each),
    withInterval(value, intervals[each]),
  ]);
  return card(
    "The policy",
    el("p", { role: "status" }, el("strong", {}, `For the best ${objective}, use ${NOUNS[policy.kind]}.`)),
    pairs([...partsOf(policy), ...figures]),
    el("div", { class: "actions below" }, button("Download the policy", download, { class: "primary" })),
    hint(
      `The figures are from ${whole(cases)} cases held out in turn, with ${percent(confidence)} intervals.`,
      " A more complex kind is taken only if it gains beyond noise.",
    ),
  );
}

function Combine({ frontier }) {
  const { name, axes, latest } = frontier;
  const { query } = useAddress();
  const path = ["frontiers", name, "combine"];
  const version = [latest?.created_at, frontier.changed_since_generation];
  const question = questionOf(frontier, query);
  const bounds = boundsOf(frontier, query);
  const curves = useAnswer(path, question, version);
  const bounded = useAnswer(path, bounds && { ...question, ...bounds }, version);
  const answer = bounds ? bounded : curves;
  const { result } = answer;
  const titles = new Map(axes.map((axis) => [axis.name, titleOf(axis)]));
  const units = Object.fromEntries(axes.map((axis) => [axis.name, axis.unit]));
  const { policy, estimate, intervals } = result ?? {};
  return stack(
    headingUnder(frontier, "Combining the candidates"),
    aheadOfGeneration(frontier),
    allowedCard(frontier, query, curves.result?.has_clusters),
    result
      ? [policyCard(frontier, result, titles), cascadeClaim(result), incompleteNotice(result)]
      : pendingOrFailed(answer, "Looking for policies"),
    result && curves.result && policiesPlot({ combined: { ...curves.result, policy, estimate, intervals }, units }),
    result && alternativesListing(result, titles),
  );
}

export const CombinePage = frontierPage(Combine);
