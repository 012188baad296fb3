// The form that makes a frontier from a file, or adds a file to one.
import { said } from "../actions.js";
import { get } from "../api.js";
import { pendingOrFailed } from "../jobs/asking.js";
import { useFetched } from "../live.js";
import { addressOf, go } from "../shared/address.js";
import { alarm, card, checkbox, el, field, hint, stack, useEffect, useState } from "../shared/dom.js";
import { counted, whole } from "../shared/numbers.js";
import { heading, sentence, size } from "../words.js";
import { doubtsOn } from "./doubts.js";
import { useDroppedFiles } from "./dropping.js";
import {
  criteriaCard,
  mappingCard,
  NO_CHOICES,
  optionsOf,
  readingFields,
  referenceFields,
  rowsCard,
} from "./form-fields.js";
import { frontierPage } from "./loading.js";
import { listedNotice } from "./notices.js";
import { questionCard } from "./question.js";
import { useReading } from "./reading.js";
import { addCandidates, createFrontier, MOST_EXACT, timezone } from "./saving.js";

function fileCard(file, take, howToRead) {
  const onChange = ({ target }) => {
    take([...target.files]);
    target.value = ""; // so that the same file, once mended, can be chosen again
  };
  const prompt = file
    ? [el("strong", {}, file.name), ` ${size(file.size)}. Drop or choose another`]
    : el("strong", {}, "Drop a file here, or choose one");
  return card(
    "File",
    el(
      "label",
      { class: "drop" },
      el("span", {}, prompt),
      el(
        "small",
        {},
        "CSV, Excel, JSON, YAML, Markdown or Parquet, or what promptfoo, Inspect, lm-eval, Optuna, MLflow or W&B exported",
      ),
      el("input", { type: "file", "aria-label": "File", onChange }),
    ),
    file && howToRead,
  );
}

// A file in which every evaluation failed is news to a frontier that has values of those candidates.
const failuresOnly = (result, frontier) => Boolean(frontier) && !result.candidates.length && result.failed.length > 0;

function findings(reading, frontier) {
  const { result } = reading;
  if (!result) return pendingOrFailed(reading, "Reading the file", "Read it again");
  const units = Object.entries(result.units ?? {}).map(([name, unit]) => ` ${name} is stored in ${unit}.`);
  const asBefore = result.as_before ? ` Read as the frontier remembers, with ${result.as_before}.` : "";
  let summary = "Pick at least one criterion.";
  if (result.candidates?.length)
    summary = [`${counted(result.candidates.length, "candidate")}, named by ${result.id_column}.`, asBefore, units];
  else if (result.candidates && failuresOnly(result, frontier))
    summary =
      "Every evaluation in this file failed. Adding it marks the values that the frontier has of them as stale.";
  else if (result.candidates) summary = "No row of this file has values that count, so there is nothing to add.";
  return [
    el("p", { class: "notice plain", role: "status" }, summary),
    listedNotice("Warnings", [
      ...(frontier && result.candidates ? doubtsOn(frontier, result.candidates) : []),
      ...result.warnings,
    ]),
    listedNotice("Skipped", result.skipped),
    !result.skipped?.length &&
      listedNotice(
        "Failed",
        result.failed?.map(({ id, reason }) => `${id}: ${reason}`),
      ),
  ];
}

function newFrontierFields(choices, set) {
  const onInput = (event) => set({ name: event.target.value, named: true });
  return [
    el(
      "div",
      { class: "fields" },
      field("Name", el("input", { value: choices.name, required: true, maxLength: 200, onInput })),
    ),
    checkbox(`Recompute every night at 02:00, ${timezone}`, choices.nightly, (nightly) => set({ nightly })),
    choices.criteria.length > 0 && referenceFields(choices, set),
    choices.criteria.length > MOST_EXACT &&
      hint(`With over ${MOST_EXACT} criteria the hypervolume is estimated, to 1%. The front is exact.`),
  ];
}

function Form({ frontier, known }) {
  const [file, setFile] = useState(null);
  const [choices, setChoices] = useState({ ...NO_CHOICES, name: "", nightly: false, worst: new Map() });
  const [saving, setSaving] = useState({});
  const set = (changes) => {
    setChoices((old) => ({ ...old, ...changes }));
    setSaving(({ pending }) => ({ pending }));
  };
  function take([first, ...others]) {
    if (others.length) return said.set({ text: "Drop one file at a time. The others can be added afterwards." });
    if (!first) return;
    setFile(first);
    setSaving({});
    setChoices((old) => ({ ...old, name: old.named ? old.name : first.name.replace(/\.[^.]*$/, "") }));
  }
  useDroppedFiles(take);
  // The columns come first, so that they can be picked from even if the criteria are not among them.
  const [described, setDescribed] = useState(null);
  const criteria = described === file ? (frontier?.criteria ?? choices.criteria) : [];
  const reading = useReading(file, optionsOf({ ...choices, criteria }, frontier, known));
  useEffect(() => reading.seen && setDescribed(file), [file, Boolean(reading.seen)]);
  const { result } = reading;
  const ready =
    result?.candidates && (result.candidates.length > 0 || failuresOnly(result, frontier)) && !saving.pending;

  async function onSubmit(event) {
    event.preventDefault();
    if (!ready) return;
    const name = frontier?.name ?? choices.name.trim();
    setSaving({ pending: true });
    try {
      const { added, replaced } = await (frontier
        ? addCandidates(name, result)
        : createFrontier(name, choices, result));
      const told = `Added ${counted(added, "candidate")} to ${name}${replaced ? `, and replaced ${whole(replaced)}` : ""}.`;
      said.set({
        text: result.candidates.length
          ? told
          : `Told ${name} of ${counted(result.failed.length, "failed evaluation")}.`,
      });
      go(addressOf(["frontiers", name]));
    } catch (error) {
      setSaving({ error });
    }
  }
  const verb = saving.pending ? "Saving…" : frontier ? "Add and recompute" : "Create frontier";
  const { seen } = reading;
  return stack(
    heading(frontier ? `Add a file to ${frontier.name}` : "New frontier"),
    fileCard(file, take, readingFields(choices, set, known, reading.error)),
    seen && (frontier ? mappingCard : criteriaCard)(choices, set, seen, frontier),
    seen && rowsCard(choices, set, seen, frontier),
    file &&
      el(
        "div",
        { class: "stack findings", tabIndex: -1 },
        reading.doubt ? questionCard(reading.doubt, choices, set) : findings(reading, frontier),
      ),
    seen &&
      el(
        "form",
        { class: "card saving", onSubmit },
        frontier
          ? el("p", {}, "A candidate with a name that the frontier has already replaces it.")
          : newFrontierFields(choices, set),
        saving.error && alarm(sentence(saving.error.fault ?? saving.error.message)),
        el("button", { class: "primary", "aria-disabled": !ready }, verb),
      ),
  );
}

function FormPage({ frontier }) {
  const { data: reader } = useFetched(() => get(["files", "options"]), []);
  return el(Form, { frontier, known: reader?.options ?? [] });
}

export const NewFrontierPage = FormPage;
export const AddFilePage = frontierPage(FormPage);
