// Long names in little room.
import { titleOf } from "./numbers.js";

// Cut in the middle, because names often differ only in their endings.
export function shortened(text, most) {
  const letters = [...text.replace(/\s+/g, " ")];
  if (letters.length > most) letters.splice(Math.floor(most / 2), letters.length - most + 1, "…");
  return letters.join("");
}

function wrapped(text, width, mostLines) {
  const words = text.replace(/\s+/g, " ").split(/(?<=[_./ (-])/);
  const lines = [""];
  for (const piece of words.flatMap((word) => word.match(new RegExp(`.{1,${width}}`, "gu")) ?? [])) {
    if ((lines.at(-1) + piece).length > width) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  if (lines.length > mostLines) lines.splice(1, lines.length - mostLines + 1, "…");
  return lines.map((each) => each.trim()).join("\n");
}

// Each name on a few short lines. Names that would then look alike are numbered.
export function distinctLabels(names, width, mostLines) {
  const labels = names.map((name) => wrapped(name, width, mostLines));
  return labels.map((label, at) =>
    labels.indexOf(label) === labels.lastIndexOf(label) ? label : label.replace("…", `… ${at + 1} …`),
  );
}

export const axisTitle = (axis, most) =>
  `${shortened(titleOf(axis), most)} (${axis.direction === "maximize" ? "higher" : "lower"} is better)`;
