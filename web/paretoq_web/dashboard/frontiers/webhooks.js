// A frontier's webhooks: where its messages go, and which.
import { Action, said } from "../actions.js";
import { get, patch, post } from "../api.js";
import { FailedDeliveries } from "../deliveries.js";
import { refreshAll } from "../live.js";
import { card, checkbox, el, field, hint, useState } from "../shared/dom.js";
import { sentence } from "../words.js";

const EVENTS = {
  "frontier.changed": "the front changes",
  "frontier.shipped_beaten": "the shipped is beaten",
  "frontier.shipped_regressed": "the shipped gets worse",
  "frontier.shipped_missing": "the shipped goes missing",
  "frontier.failed": "a run fails",
};

// The list is replaced whole. So it is read first, to keep a hook that someone else has just added.
// One change waits for the one before, or it would undo that.
let lastChange = Promise.resolve();
function change(name, edited) {
  const run = async () => {
    const { webhooks = [] } = await get(["frontiers", name]);
    await patch(["frontiers", name], { webhooks: edited(webhooks) });
    await refreshAll();
  };
  lastChange = lastChange.then(run, run);
  return lastChange;
}

function Hook({ name, hook }) {
  const { id, url, events, signed, disabled } = hook;
  // What was ticked, until the service has answered.
  const [pending, setPending] = useState({});
  const toggle = (type) => async (on) => {
    const toggled = (own) => (on ? [...new Set([...own, type])] : own.filter((each) => each !== type));
    setPending((old) => ({ ...old, [type]: on }));
    await change(name, (all) =>
      all.map((each) => (each.id === id ? { ...each, events: toggled(each.events) } : each)),
    ).catch((error) => said.set({ text: sentence(error.fault ?? error.message), error }));
    setPending((old) => ({ ...old, [type]: undefined }));
  };
  const eventBox = ([type, words]) =>
    checkbox(words, pending[type] ?? events.includes(type), toggle(type), {
      disabled: events.length === 1 && events[0] === type,
    });
  return el(
    "fieldset",
    {},
    el("legend", {}, url, signed && ", signed", disabled && el("span", { class: "reason" }, ", disabled until a test")),
    el("div", { class: "controls" }, Object.entries(EVENTS).map(eventBox)),
    el(Action, {
      verb: "Remove",
      pendingVerb: "Removing",
      subject: `the webhook to ${url}`,
      warning: "Its address and secret cannot be shown again.",
      run: () => change(name, (all) => all.filter((each) => each.id !== id)),
    }),
  );
}

export function Webhooks({ frontier: { name, webhooks = [] } }) {
  const [error, setError] = useState(null);
  async function onSubmit(event) {
    event.preventDefault();
    const form = event.target;
    const hook = { url: form.elements.url.value.trim(), secret: form.elements.secret.value.trim() || null };
    try {
      await change(name, (all) => [...all, hook]);
      form.reset();
      setError(null);
    } catch (failure) {
      setError(failure);
    }
  }
  const test = () =>
    post(["frontiers", name, "webhooks", "test"]).then(() => "A test is on its way. If it fails, that shows here.");
  return [
    card(
      "Webhooks",
      webhooks.map((hook) => el(Hook, { key: hook.id, name, hook })),
      el(
        "form",
        { onSubmit },
        el(
          "div",
          { class: "fields" },
          field("Address", el("input", { name: "url", type: "url", required: true, autocomplete: "off" })),
          field(
            "Secret, to sign with",
            el("input", { name: "secret", type: "password", autocomplete: "off", placeholder: "none" }),
          ),
        ),
        hint("Slack, Discord, Teams and Google Chat get a line of text. Any other address gets JSON."),
        error && el("p", { class: "reason", role: "alert" }, sentence(error.fault ?? error.message)),
        el(
          "div",
          { class: "actions below" },
          el("button", { class: "primary" }, "Add webhook"),
          webhooks.length > 0 &&
            el(Action, { verb: "Test", pendingVerb: "Sending", subject: "the webhooks", run: test }),
        ),
      ),
    ),
    el(FailedDeliveries, { about: { frontier: name } }),
  ];
}
