// Times, states and advice, worded the same on every page.
import { el } from "./shared/dom.js";
import { rounded } from "./shared/numbers.js";

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(Math.max(0, seconds) * 1000)} ms`;
  const units = [[86400, "d"], [3600, "h"], [60, "min"]];
  const [size, unit] = units.find(([length]) => seconds >= 2 * length) ?? [1, "s"];
  return `${Math.round(seconds / size)} ${unit}`;
}

export const dated = (stamp) => new Date(stamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function when(stamp) {
  const ahead = (Date.parse(stamp) - Date.now()) / 1000;
  const gap = duration(Math.abs(ahead));
  const text = Math.abs(ahead) < 2 ? "just now" : ahead > 0 ? `in ${gap}` : `${gap} ago`;
  return el("time", { datetime: stamp, title: dated(stamp) }, text);
}

export function gain({ improvement, stalled_for }) {
  if (improvement) return `${improvement > 0 ? "+" : ""}${rounded(improvement * 100, 3)}%`;
  return stalled_for > 1 ? `no gain in ${stalled_for} runs` : stalled_for ? "no gain" : "";
}

export const unfinished = (status) => status === "queued" || status === "running";
export const badge = (status) => el("span", { class: `status ${status}` }, status);
export const heading = (text) => el("h1", {}, text);
export const advice = (text, ...commands) => [el("p", {}, text), el("pre", {}, commands.join("\n"))];

// A name as one word of a command that someone will paste into a shell.
export const shellWord = (text) => (/^[\w.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
