// A card of settings that are saved together. It sends only those that were changed.
import { ask, said } from "../actions.js";
import { patch } from "../api.js";
import { refreshAll } from "../live.js";
import { el, field, hint, select, useState } from "../shared/dom.js";
import { sentence } from "../words.js";

// A setting that is one value, a list or an object, as text by the criteria's names.
export function byCriterion(setting, criteria) {
  const own = (name, at) => (typeof setting === "object" ? setting[Array.isArray(setting) ? at : name] : setting);
  return new Map(criteria.map(({ name }, at) => [name, String(own(name, at) ?? "")]));
}

// The service names the place of a fault by a pointer, and here it goes by its field.
function faultOf({ message, pointer, fault }, fields) {
  const label = fields.find((each) => pointer?.startsWith(each.pointer))?.label;
  return sentence(label ? `${label}: ${fault}` : (fault ?? message));
}

// Each of `fields` has a `pointer`, a `label` and its stored `value` as text, and may have `choices` or a `placeholder`.
// `changesOf(text)` gives the patch, where `text(pointer)` is what a field now holds.
// `warningOf(patch)` says what would be lost for good, if anything.
export function SettingsForm({ name, title, about, fields, changesOf, warningOf, more }) {
  const [edits, setEdits] = useState(new Map());
  const [state, setState] = useState({});
  const text = (pointer) => (edits.get(pointer) ?? fields.find((each) => each.pointer === pointer).value).trim();
  const edit = (pointer, value) => {
    setEdits((old) => new Map(old).set(pointer, value));
    setState({});
  };
  const changed = fields.filter(({ pointer, value }) => text(pointer) !== value);

  async function onSubmit(event) {
    event.preventDefault();
    if (!changed.length || state.pending) return;
    const isChanged = ([setting]) => changed.some(({ pointer }) => pointer.split("/")[1] === setting);
    const changes = Object.fromEntries(Object.entries(changesOf(text)).filter(isChanged));
    const warning = warningOf?.(changes);
    if (warning && !(await ask(warning, "Save"))) return;
    setState({ pending: true });
    try {
      await patch(["frontiers", name], changes);
      await refreshAll();
      setEdits(new Map());
      setState({});
      said.set({ text: "Saved. It counts from the next run." });
    } catch (error) {
      setState({ error });
    }
  }

  const control = ({ pointer, label, value, choices, placeholder }) => {
    const shown = edits.get(pointer) ?? value;
    if (choices)
      return field(
        label,
        select(label, shown, choices, (chosen) => edit(pointer, chosen)),
      );
    return field(
      label,
      el("input", { value: shown, placeholder, onInput: (event) => edit(pointer, event.target.value) }),
    );
  };
  return el(
    "form",
    { class: "card", "aria-label": title, onSubmit },
    el("h2", {}, title),
    el("div", { class: "fields" }, fields.map(control)),
    hint(about),
    state.error && el("p", { class: "reason", role: "alert" }, faultOf(state.error, fields)),
    el(
      "div",
      { class: "actions below" },
      el(
        "button",
        { class: "primary", "aria-disabled": !changed.length || state.pending },
        state.pending ? "Saving…" : "Save",
      ),
      more?.(edit),
    ),
  );
}
