// One frontier: a generation with its candidates, what changed, its history and its next run.
import { Action } from "../actions.js";
import { post } from "../api.js";
import { FailedDeliveries } from "../deliveries.js";
import { addressOf, changeView } from "../shared/address.js";
import { card, el, notice, stack, tile, tiles } from "../shared/dom.js";
import { criteriaLine } from "../shared/explorer.js";
import { counted, figure, percent, whole } from "../shared/numbers.js";
import { deleteButton } from "../stored.js";
import { when } from "../times.js";
import { actions, advice, gain, heading, linkButton, loading, shellWord, unfinished } from "../words.js";
import { Candidates } from "./candidates.js";
import { changesCard } from "./changes.js";
import { useDropForForm } from "./dropping.js";
import { useGenerations } from "./generations.js";
import { generationPicker, historyCard } from "./history.js";
import { frontierPage } from "./loading.js";
import { frontierNotices, generationNotices } from "./notices.js";

const nextRun = ({ next_run_at, schedule }) =>
  tile(
    "Next run",
    next_run_at ? when(next_run_at) : "none",
    schedule ? `${schedule.cron} (${schedule.timezone})` : "no schedule",
  );

function figures(frontier, { shown, news }) {
  const { solutions, front_size, confidence } = shown;
  const trimmed = solutions.length < front_size && `; ${whole(solutions.length)} kept as solutions`;
  const earlierGain = news !== shown && news.improvement && `; ${gain(news)} in generation ${news.generation}`;
  const count = (kind) => whole(shown.verdicts.filter(({ verdict }) => verdict === kind).length);
  const stale = shown.stale.length > 0 && `; ${whole(shown.stale.length)} with stale values`;
  const of = shown.generation < frontier.latest.generation && ` of ${whole(frontier.latest.generation)}`;
  return tiles(
    tile("On the front", whole(front_size), [`of ${counted(shown.candidate_count, "candidate")}`, trimmed, stale]),
    confidence &&
      tile("Surely on the front", count("on_front"), `at ${percent(confidence)}; ${count("undecided")} undecided`),
    tile(shown.interval ? "Hypervolume, estimated" : "Hypervolume", figure(shown.hypervolume), [
      gain(shown),
      earlierGain || "",
    ]),
    tile(
      "Generation",
      [whole(shown.generation), of],
      [when(shown.created_at), shown.trigger === "schedule" && ", on schedule"],
    ),
    nextRun(frontier),
  );
}

function nextStep({ name, latest, candidate_count, source, last_run }) {
  const [add, recompute] = [
    `paretoq frontier add ${shellWord(name)} results.csv`,
    `paretoq frontier recompute ${shellWord(name)}`,
  ];
  if (unfinished(last_run?.status))
    return card("Ranking the candidates", el("p", {}, `The run is ${last_run.status}. Its plots will appear here.`));
  if (!latest && (candidate_count || source))
    return card("No generation yet", advice("Choose Recompute to rank the candidates, or run:", recompute));
  return card("No candidates to show", advice("Choose Add a file, or run:", add, recompute));
}

function Generations({ frontier }) {
  const generations = useGenerations(frontier);
  if (!generations) return loading();
  const { shown, unknown, isLatest } = generations;
  const empty = isLatest ? nextStep(frontier) : notice(`Generation ${shown.generation} had no candidates.`);
  return stack(
    el(
      "div",
      { class: "title" },
      criteriaLine(frontier.axes),
      el("span", { class: "end picker" }, generationPicker(generations)),
    ),
    unknown && notice(`There is no generation ${unknown}, so this is the latest.`),
    figures(frontier, generations),
    generationNotices(shown, frontier.axes),
    frontier.latest.generation > 1 &&
      el("div", { class: "columns" }, changesCard(generations, frontier.axes), historyCard(generations, frontier.axes)),
    shown.candidate_count ? el(Candidates, { frontier, generations }) : empty,
  );
}

function buttons({ name, last_run, latest, oldest_generation, shipped }) {
  const busy = unfinished(last_run?.status);
  const run = () => post(["frontiers", name, "recompute"]).then(() => changeView({ generation: "" }));
  const kept = latest ? latest.generation - oldest_generation + 1 : 0;
  const history = `Its candidates and its ${counted(kept, "generation")} go with it.`;
  return actions(
    el(Action, {
      verb: "Recompute",
      pendingVerb: "Queueing",
      subject: name,
      off: busy,
      short: busy ? `Run ${last_run.status}…` : null,
      run,
    }),
    linkButton(addressOf(["frontiers", name, "add"]), "Add a file"),
    latest?.candidate_count > 1 &&
      linkButton(addressOf(["frontiers", name, "compare"], shipped ? { baseline: shipped } : {}), "Compare two"),
    latest?.verdicts.length > 1 && linkButton(addressOf(["frontiers", name, "combine"]), "Combine"),
    linkButton(addressOf(["frontiers", name, "settings"]), "Settings"),
    deleteButton(`frontier ${name}`, ["frontiers", name], history, "frontiers"),
  );
}

function Overview({ frontier }) {
  const { name } = frontier;
  useDropForForm(["frontiers", name, "add"]);
  return stack(
    heading(name, buttons(frontier)),
    frontierNotices(frontier),
    el(FailedDeliveries, { about: { frontier: name } }),
    frontier.latest
      ? el(Generations, { key: frontier.created_at, frontier })
      : [criteriaLine(frontier.axes), tiles(nextRun(frontier)), nextStep(frontier)],
  );
}

export const FrontierPage = frontierPage(Overview);
