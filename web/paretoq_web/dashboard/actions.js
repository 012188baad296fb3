// Buttons that change something: they ask first if need be, show that they are pending, and say what came of it.
import { mayHaveMissed } from "./aim.js";
import { refreshAll } from "./live.js";
import { button, el, store, useEffect, useLayoutEffect, useRef, useState } from "./shared/dom.js";

const SAID_MS = 8000;

const question = store(null);
export const said = store(null);

export const ask = (text, verb) => new Promise((answer) => question.set({ text, verb, answer }));

// `run` resolves to a sentence on what it did, if there is more to say than the page then shows.
// `subject` names what it acts on. With `warning` it always asks first; otherwise only after a doubtful click.
export function Action({ verb, pendingVerb, subject, warning, run, off, short }) {
  const [pending, setPending] = useState(false);
  const aim = `${verb} ${subject}`;
  async function onClick(event) {
    if (event.detail > 1) return;
    if (
      (warning || mayHaveMissed(event, aim)) &&
      !(await ask(`${aim}? ${warning ?? "The rows moved as you clicked."}`, verb))
    )
      return;
    said.set(null);
    setPending(true);
    const outcome = await run().then(
      (text) => text && { text },
      (error) => ({ text: `${aim} did not work: ${error.message}.`, error }),
    );
    said.set(outcome);
    if (!outcome?.error || outcome.error.status) await refreshAll();
    setPending(false);
  }
  const attributes = { off: off || pending, "aria-busy": pending, "aria-label": aim, "data-aim": aim };
  return button(pending ? `${pendingVerb}…` : (short ?? verb), onClick, attributes);
}

export function Question() {
  const [asked, dialog] = [question.use(), useRef()];
  useLayoutEffect(() => dialog.current?.showModal(), [asked]);
  if (!asked) return null;
  const onClose = () => {
    question.set(null);
    asked.answer(dialog.current.returnValue === "yes");
  };
  // The second click of a double one may land here.
  const reply = (value) => (event) => event.detail > 1 || dialog.current.close(value);
  return el(
    "dialog",
    { ref: dialog, onClose, "aria-label": "Are you sure?" },
    el("p", {}, asked.text),
    el(
      "div",
      { class: "actions" },
      button("No, keep it", reply("no")),
      button(`Yes, ${asked.verb.toLowerCase()}`, reply("yes"), { class: "danger" }),
    ),
  );
}

// `heard` changes whenever the service answers, which clears a complaint that it could not be reached.
export function Said({ heard }) {
  const shown = said.use();
  const dismiss = () => said.set(null);
  useEffect(() => {
    const timer = shown && !shown.error && setTimeout(dismiss, SAID_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  useEffect(() => {
    if ([0, 503].includes(said.get()?.error?.status)) dismiss();
  }, [heard]);
  const note = shown && el("div", { class: shown.error && "bad" }, el("p", {}, shown.text), button("Dismiss", dismiss));
  return el("div", { id: "said", "aria-live": "polite" }, note);
}
