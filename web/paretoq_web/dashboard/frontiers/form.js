// The form that makes a frontier from a file, or adds a file to one.
import { said } from "../actions.js";
import { get, ifMissing } from "../api.js";
import { waitingFor } from "../jobs/job-table.js";
import { useFetched } from "../live.js";
import { addressOf, go } from "../shared/address.js";
import {
  alarm,
  button,
  card,
  checkbox,
  el,
  field,
  hint,
  stack,
  useEffect,
  useLayoutEffect,
  useState,
} from "../shared/dom.js";
import { counted, whole } from "../shared/numbers.js";
import { heading, loading, missing, size } from "../words.js";
import { doubtsOn } from "./doubts.js";
import {
  criteriaCard,
  mappingCard,
  NO_CHOICES,
  optionsOf,
  readingFields,
  referenceFields,
  rowsCard,
} from "./form-fields.js";
import { listedNotice } from "./notices.js";
import { useReading } from "./reading.js";
import { addCandidates, createFrontier, MOST_EXACT, timezone } from "./saving.js";

// Anywhere on the page, because a browser would otherwise leave it to show the file.
// A layout effect, because a plain one would listen only some time after the form is in view.
function useDrop(take) {
  useLayoutEffect(() => {
    const ended = new AbortController();
    for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault(), ended);
    addEventListener("drop", ({ dataTransfer }) => take([...dataTransfer.files]), ended);
    return () => ended.abort();
  }, []);
}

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

function findings({ result, error, job, retry }, frontier) {
  if (error)
    return el(
      "div",
      { class: "notice bad", role: "alert" },
      el("p", {}, `${error.message}.`),
      button("Read it again", retry, { class: "more" }),
    );
  if (!result)
    return el(
      "p",
      { class: "notice plain", role: "status" },
      `Reading the file${job?.status === "queued" ? `: ${waitingFor(job)}` : ""}…`,
    );
  const units = Object.entries(result.units ?? {}).map(([name, unit]) => ` ${name} is stored in ${unit}.`);
  const asBefore = result.as_before ? ` Read as the frontier remembers, with ${result.as_before}.` : "";
  const summary = result.candidates
    ? [`${counted(result.candidates.length, "candidate")}, named by ${result.id_column}.`, asBefore, units]
    : "Pick at least one criterion.";
  return [
    el("p", { class: "notice plain", role: "status" }, summary),
    listedNotice("Warnings", [
      ...(frontier && result.candidates ? doubtsOn(frontier, result.candidates) : []),
      ...result.warnings,
    ]),
    listedNotice("Skipped", result.skipped),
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
  useDrop(take);
  // The columns come first, so that they can be picked from even if the criteria are not among them.
  const [described, setDescribed] = useState(null);
  const criteria = described === file ? (frontier?.criteria ?? choices.criteria) : [];
  const reading = useReading(file, optionsOf({ ...choices, criteria }, frontier, known));
  useEffect(() => reading.seen && setDescribed(file), [file, Boolean(reading.seen)]);
  const ready = reading.result?.candidates?.length > 0 && !saving.pending;

  async function onSubmit(event) {
    event.preventDefault();
    if (!ready) return;
    const name = frontier?.name ?? choices.name.trim();
    setSaving({ pending: true });
    try {
      const { added, replaced } = await (frontier
        ? addCandidates(name, reading.result)
        : createFrontier(name, choices, reading.result));
      said.set({
        text: `Added ${counted(added, "candidate")} to ${name}${replaced ? `, and replaced ${whole(replaced)}` : ""}.`,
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
    file && findings(reading, frontier),
    seen &&
      el(
        "form",
        { class: "card saving", onSubmit },
        frontier
          ? el("p", {}, "A candidate with a name that the frontier has already replaces it.")
          : newFrontierFields(choices, set),
        saving.error && alarm(`${saving.error.message}.`),
        el("button", { class: "primary", "aria-disabled": !ready }, verb),
      ),
  );
}

export function FormPage({ name }) {
  const { data: frontier } = useFetched(name && (() => get(["frontiers", name]).catch(ifMissing)), []);
  const { data: reader } = useFetched(() => get(["files", "options"]), []);
  if (name && !frontier) return stack(heading(name), frontier === null ? missing("frontier", "frontiers") : loading());
  return el(Form, { frontier, known: reader?.options ?? [] });
}
