// Asks for the API key.
import { key } from "./api.js";
import { card, el, hint } from "./shared/dom.js";

export function keyPage(refused, done) {
  const input = el("input", { type: "password", required: true, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    key.set(input.value.trim());
    done();
  };
  const node = card(
    "This service needs a key",
    refused && el("p", { class: "reason", role: "alert" }, "The service does not know that key."),
    el("form", { class: "controls", onsubmit }, el("label", {}, "API key", input), el("button", {}, "Open")),
    hint("Whoever runs the service sets the keys, in PARETOQ_API_KEYS. Yours is kept until you close this tab."),
  );
  return { title: "Key", node };
}
