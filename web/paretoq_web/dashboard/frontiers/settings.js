// Looking after a frontier: its settings, schedule, webhooks and history.
import { Action } from "../actions.js";
import { patch, remove } from "../api.js";
import { button, card, el, field, hint, pairs, stack, useState } from "../shared/dom.js";
import { counted, titleOf } from "../shared/numbers.js";
import { when } from "../times.js";
import { frontierPage, headingUnder } from "./loading.js";
import { NIGHTLY, timezone } from "./saving.js";
import { byCriterion, SettingsForm } from "./settings-form.js";
import { Webhooks } from "./webhooks.js";

const CONFIDENCES = ["0.9", "0.95", "0.99"];
// Each has a value for each criterion.
const BY_CRITERION = {
  epsilon: ["Differences that do not matter", "An amount, or a share such as 5%. A smaller difference is no change."],
  reference: [
    "The worst values that count",
    "The hypervolume is measured up to these. Without them it is fixed a little past the first run's worst.",
  ],
  weights: ["Weights", "They order the solutions by fitness, and change no front."],
  units: [
    "Units of the stored values",
    "Later files are converted to these. A change here converts nothing: it says what the stored numbers already are.",
  ],
};

// Text that is no number is sent as it is, so that the service says what is wrong with it.
const numberOf = (text) => (text === "" ? null : Number.isFinite(Number(text)) ? Number(text) : text);
const pointerTo = (setting, name) => `/${setting}/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`;
const textOf = (value) => String(value ?? "");

function criteriaForm(frontier, [setting, [title, about]]) {
  const { name, axes } = frontier;
  const stored = byCriterion(frontier[setting], axes);
  const fields = axes.map((axis) => ({
    pointer: pointerTo(setting, axis.name),
    label: setting === "units" ? axis.name : titleOf(axis),
    value: stored.get(axis.name),
  }));
  const changesOf = (text) => {
    const values = axes.map((axis) => [axis.name, text(pointerTo(setting, axis.name)) || null]);
    return { [setting]: values.some(([, value]) => value) ? Object.fromEntries(values) : null };
  };
  return el(SettingsForm, { key: setting, name, title, about, fields, changesOf });
}

function scheduleForm({ name, schedule, next_run_at }) {
  const fields = [
    {
      pointer: "/schedule/cron",
      label: "When, as a cron line",
      value: textOf(schedule?.cron),
      placeholder: "no schedule",
    },
    { pointer: "/schedule/timezone", label: "Time zone", value: textOf(schedule?.timezone), placeholder: timezone },
  ];
  const changesOf = (text) => {
    const cron = text("/schedule/cron");
    return { schedule: cron ? { cron, timezone: text("/schedule/timezone") || timezone } : null };
  };
  const about = ["Minute, hour, day, month and weekday. ", next_run_at && ["The next run is ", when(next_run_at), "."]];
  const more = (edit) => button("Every night at 02:00", () => edit("/schedule/cron", NIGHTLY));
  return el(SettingsForm, { name, title: "Schedule", about, fields, changesOf, more });
}

function rankingForm({ name, confidence, max_size, max_age_days, method, source }) {
  const levels = new Set([...CONFIDENCES, ...(confidence ? [String(confidence)] : [])]);
  const fields = [
    {
      pointer: "/confidence",
      label: "Confidence of verdicts",
      value: textOf(confidence),
      choices: [["", "0.95, where there are cases"], ...levels, ["false", "no verdicts"]],
    },
    { pointer: "/max_size", label: "Most solutions kept", value: textOf(max_size) },
    {
      pointer: "/max_age_days",
      label: "Days for which values count",
      value: textOf(max_age_days),
      placeholder: "for ever",
    },
    {
      pointer: "/method",
      label: "Hypervolume",
      value: method ?? "exact",
      choices: ["exact", ["estimate", "estimated"]],
    },
    {
      pointer: "/source/pattern",
      label: "Files to read at each run",
      value: textOf(source?.pattern),
      placeholder: "none",
    },
  ];
  const changesOf = (text) => ({
    confidence: JSON.parse(text("/confidence") || "null"),
    max_size: numberOf(text("/max_size")),
    max_age_days: numberOf(text("/max_age_days")),
    method: text("/method"),
    source: text("/source/pattern") ? { pattern: text("/source/pattern") } : null,
  });
  const warningOf = (changes) =>
    changes.source === null && "Stop reading those files? How they are read is forgotten too.";
  const about = "The files are a pattern in the workers' source folder, such as evals/*.csv.";
  return el(SettingsForm, { name, title: "Runs", about, fields, changesOf, warningOf });
}

function readingCard({ name, reading }) {
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const forget = () => patch(["frontiers", name], { reading: null }).then(() => "The next file is read afresh.");
  const subject = "how its files are read";
  return (
    reading &&
    card(
      "How its files are read",
      pairs(Object.entries(reading).map(([option, value]) => [option.replaceAll("_", " "), shown(value)])),
      hint("These are the choices that were made for its first file."),
      el(
        "div",
        { class: "actions below" },
        el(Action, {
          verb: "Forget",
          pendingVerb: "Forgetting",
          subject,
          warning: "This cannot be undone.",
          run: forget,
        }),
      ),
    )
  );
}

function Pruning({ frontier: { name, oldest_generation: oldest, latest } }) {
  const [typed, setTyped] = useState("");
  const first = Number(typed);
  const isPossible = Number.isInteger(first) && first > oldest && first <= latest.generation;
  const run = async () => {
    const { deleted } = await remove(["frontiers", name, "generations"], { before: first });
    setTyped("");
    return `Deleted ${counted(deleted, "generation")}.`;
  };
  const box = el("input", { value: typed, inputMode: "numeric", onInput: (event) => setTyped(event.target.value) });
  return card(
    "History",
    el("p", {}, `It keeps generations ${oldest} to ${latest.generation}. The latest always stays.`),
    el("div", { class: "fields" }, field("Keep from generation", box)),
    typed &&
      !isPossible &&
      el("p", { class: "reason" }, `Give a number above ${oldest}, and up to ${latest.generation}.`),
    el(
      "div",
      { class: "actions below" },
      el(Action, {
        verb: "Prune",
        pendingVerb: "Pruning",
        subject: isPossible ? `${counted(first - oldest, "generation")} before number ${first}` : "history",
        warning: "This cannot be undone.",
        off: !isPossible,
        run,
      }),
    ),
  );
}

const Settings = ({ frontier }) =>
  stack(
    headingUnder(frontier, "Settings"),
    el("div", { class: "halves" }, scheduleForm(frontier), rankingForm(frontier)),
    el(Webhooks, { frontier }),
    el(
      "div",
      { class: "halves" },
      Object.entries(BY_CRITERION).map((setting) => criteriaForm(frontier, setting)),
      readingCard(frontier),
      frontier.latest && el(Pruning, { frontier }),
    ),
  );

export const SettingsPage = frontierPage(Settings);
