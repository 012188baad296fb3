// The parts of the form that say how to read a file. `choices` is all that was picked, and `set` changes some of it.
import { card, checkbox, el, field, grid, hint, line, select } from "../shared/dom.js";
import { counted } from "../shared/numbers.js";

const DIRECTIONS = [
  ["", "not a criterion"],
  ["maximize", "higher is better"],
  ["minimize", "lower is better"],
];
const UNIT = /^\s*(.+?)\s*=\s*(\S+)\s*$/;
// The card of the rows asks for these, with the file's own columns to pick from.
const ASKED_WITH_ROWS = ["id", "candidate", "case", "per_case"];

export const NO_CHOICES = { criteria: [], columns: new Map(), byCase: false, how: {} };

// A field's text in the form that the reader takes for that kind of option.
function optionValue(kind, typed) {
  if (kind === "units") {
    const [, column, unit] = typed.match(UNIT) ?? [];
    return column && { [column]: unit };
  }
  if (kind === "choices") return typed.filter(Boolean).length > 0 && typed.filter(Boolean);
  return kind === "tests" || kind === "formulas" ? [typed] : typed;
}

// What the reader is asked. `known` are the service's reading options. Until there are criteria it only describes the file.
export function optionsOf({ criteria, columns, byCase, how }, frontier, known) {
  const { id, candidate, and, case: test } = how;
  const typed = known.filter(({ name }) => how[name] && !ASKED_WITH_ROWS.includes(name));
  const withSecond = (first) => (first && and ? `${first},${and}` : first);
  const by_case = frontier?.confidence ? true : byCase;
  const options = {
    ...Object.fromEntries(typed.map(({ name, kind }) => [name, optionValue(kind, how[name])])),
    ...(by_case ? { candidate: withSecond(candidate), case: test } : { id: withSecond(id) }),
    frontier: criteria.length > 0 && frontier?.name,
    by_case: frontier ? Boolean(frontier.confidence) : by_case,
    per_case: by_case,
    criteria: criteria.length > 0 && criteria,
    columns: Object.fromEntries([...columns].filter(([, name]) => name)),
    for_form: true,
    cost_per_1k_tokens: frontier?.cost_per_1k_tokens,
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value));
}

function columnField(label, option, { how }, set, columns, automatic) {
  const choices = [["", automatic], ...columns.map(({ name }) => name)];
  return field(
    label,
    select(label, how[option] ?? "", choices, (name) => set({ how: { ...how, [option]: name } })),
  );
}

export function rowsCard(choices, set, { columns }, frontier) {
  const pick = (label, option, automatic) => {
    const remembered = frontier?.reading?.[option];
    return columnField(label, option, choices, set, columns, remembered ? `${remembered}, as before` : automatic);
  };
  const byCase = Boolean(frontier?.confidence) || choices.byCase;
  const label = "Each row is one test of a candidate";
  return card(
    "Rows",
    checkbox(label, byCase, (on) => set({ byCase: on }), { disabled: Boolean(frontier?.confidence) }),
    el(
      "div",
      { class: "fields" },
      byCase ? pick("Candidate", "candidate", "choose…") : pick("Named by", "id", "automatic"),
      choices.how[byCase ? "candidate" : "id"] && pick("Together with", "and", "no other column"),
      byCase && pick("Test case", "case", "none"),
    ),
    byCase &&
      hint(
        "A candidate's value is the mean of its rows.",
        !frontier && " Error bars and verdicts are at 95% confidence.",
      ),
  );
}

export function criteriaCard({ criteria }, set, { columns, rows }) {
  const titles = ["column", "examples", "use"];
  // One that the file no longer has, when read another way, must still be there to take away.
  const lost = criteria
    .filter((each) => !columns.some(({ name }) => name === each.name))
    .map(({ name }) => ({ name, examples: [] }));
  const columnLine = ({ name, examples }) => {
    const direction = criteria.find((each) => each.name === name)?.direction ?? "";
    const others = criteria.filter((each) => each.name !== name);
    const menu = select(`Use of ${name}`, direction, DIRECTIONS, (way) =>
      set({ criteria: way ? [...others, { name, direction: way }] : others }),
    );
    return line(titles, [name, el("small", {}, examples.join(" · ")), menu], {
      key: name,
      class: direction && "chosen",
    });
  };
  return card(
    "Columns",
    el("p", {}, `${counted(rows, "row")}. Say which columns are criteria, and which way is better.`),
    grid("Table of columns", titles, [...lost, ...columns].map(columnLine), { class: "blocks" }),
  );
}

// For a frontier that has its criteria already.
export function mappingCard(choices, set, { columns, rows }, frontier) {
  const mapping = ({ name }) => {
    const menu = [["", "the one of that name"], ...columns.map((each) => each.name)];
    const choose = (column) => set({ columns: new Map(choices.columns).set(name, column) });
    return field(name, select(`Column for ${name}`, choices.columns.get(name) ?? "", menu, choose));
  };
  return card(
    "Columns",
    el(
      "p",
      {},
      `${counted(rows, "row")}, with the columns ${columns.map(({ name }) => name).join(", ")}. Each criterion is read from:`,
    ),
    el("div", { class: "fields" }, frontier.criteria.map(mapping)),
  );
}

function optionFields({ kind, label, choices }, value, change) {
  const menu = (chosen, take) => field(label, select(label, chosen ?? "", [["", "automatic"], ...choices], take));
  if (kind === "switch") return checkbox(label, Boolean(value), change);
  if (kind === "choices") {
    // One menu for each word that is chosen, and one more.
    const words = [...(value ?? []).filter(Boolean), ""];
    return words.map((word, at) => menu(word, (other) => change(words.with(at, other))));
  }
  if (choices.length > 0) return menu(value, change);
  return field(label, el("input", { value: value ?? "", onInput: (event) => change(event.target.value) }));
}

// It opens by itself when the reader names one of its fields.
export function readingFields({ how }, set, known, error) {
  const shown = known.filter(({ name }) => !ASKED_WITH_ROWS.includes(name));
  const isAskedFor = shown.some(({ label }) => error?.message.includes(`“${label}”`));
  const fieldsOf = (option) =>
    optionFields(option, how[option.name], (value) => set({ how: { ...how, [option.name]: value } }));
  const open = (details) => {
    if (details && isAskedFor) details.open = true;
  };
  return el(
    "details",
    { ref: open },
    el("summary", {}, "How to read it"),
    el("div", { class: "fields" }, shown.map(fieldsOf)),
    how.unit &&
      !UNIT.test(how.unit) &&
      el("p", { class: "reason" }, "The unit is not applied. Write it as latency=ms."),
  );
}

export function referenceFields({ criteria, worst }, set) {
  const box = ({ name }) =>
    field(
      `Worst ${name}`,
      el("input", {
        value: worst.get(name) ?? "",
        onInput: (event) => set({ worst: new Map(worst).set(name, event.target.value) }),
      }),
    );
  return el(
    "details",
    {},
    el("summary", {}, "The worst values that count"),
    hint(
      "The hypervolume is measured up to these. Without them it is fixed a little past this file's worst, and a later candidate beyond that adds nothing.",
    ),
    el("div", { class: "fields" }, criteria.map(box)),
  );
}
