// States, sizes and advice, worded the same on every page.
import { addressOf } from "./shared/address.js";
import { card, el, link, useEffect } from "./shared/dom.js";
import { rounded, whole } from "./shared/numbers.js";

export function gain({ improvement, stalled_for, gain_outside_reference }) {
  if (improvement) {
    const hundredths = improvement * 100;
    const size = Math.abs(hundredths) >= 0.005 ? hundredths.toFixed(2) : hundredths.toPrecision(2);
    return `${improvement > 0 ? "+" : ""}${size}%`;
  }
  if (gain_outside_reference) return "a gain outside the reference";
  return stalled_for > 1 ? `no gain in ${stalled_for} runs` : stalled_for ? "no gain" : "";
}

export function size(bytes) {
  const [unit, name] =
    [
      [2 ** 30, "GiB"],
      [2 ** 20, "MiB"],
      [2 ** 10, "KiB"],
    ].find(([unit]) => bytes >= unit) ?? [];
  return unit ? `${rounded(bytes / unit, 3)} ${name}` : `${whole(bytes)} bytes`;
}

export const unfinished = (status) => status === "queued" || status === "running";
export const badge = (status, text = status) => el("span", { class: `status ${status}` }, text);
export const advice = (text, ...commands) => [el("p", {}, text), el("pre", {}, commands.join("\n"))];
export const linkButton = (href, label) => el("a", { class: "button", href }, label);
export const actions = (...children) => el("span", { class: "actions end" }, ...children);
export const loading = () => el("p", { class: "hint", role: "status" }, "Loading…");

// The service's messages are clauses. One that may start with a name keeps its first letter.
export function sentence(text) {
  const isWord = /^(?:a|the|there|it|no|this|only|give|combining) /.test(text);
  return `${isWord ? text[0].toUpperCase() + text.slice(1) : text}.`;
}

// The service sets commands in backticks.
export const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part));

// A name as one word of a command that someone will paste into a shell.
export const shellWord = (text) => (/^[\w.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function Heading({ text }) {
  useEffect(() => {
    document.title = `${text} · paretoq`;
  }, [text]);
  return el("h1", {}, text);
}

export const heading = (text, ...beside) => el("div", { class: "title" }, el(Heading, { text }), ...beside);

export const missing = (noun, section, why) =>
  card(`No such ${noun}`, why && el("p", {}, why), link(addressOf([section]), `See the ${section} that there are`));
