// A limit as it is typed, such as "30 M" or "90%", in the numbers of its criterion.
import { product, toDouble } from "./numbers.js";

const PLAIN_SUFFIXES = { "%": "1/100", k: "1e3", K: "1e3", M: "1e6", B: "1e9", G: "1e9" };
const TYPED = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(\D*)$/;

// How many times larger or smaller than the criterion's values a number is.
function remoteness(cell, { least, most }) {
  const size = Math.abs(toDouble(cell));
  const largest = Math.max(Math.abs(least), Math.abs(most));
  return Math.max(size / largest, Math.max(least, 0) / size, 1);
}

// The values may be in millions or in per cent already, though nothing says so. If they look it, the user is asked.
function onBareNumbers(digits, suffix, axis) {
  if (!Object.hasOwn(PLAIN_SUFFIXES, suffix)) return { fault: `${axis.name} has no unit, so write a plain number` };
  const cell = product(digits, PLAIN_SUFFIXES[suffix]);
  return remoteness(digits, axis) < remoteness(cell, axis) ? { readings: [digits, cell] } : { cell };
}

// {cell} for a number, {readings} if it could be either of two, {fault} if it is none, and nothing if it is empty.
// `axis` has the range of the values and, where their unit is known, what each of the `suffixes` is worth in it.
export function readLimit(typed, axis) {
  const text = typed.trim().replace("−", "-");
  if (!text) return {};
  if (/^-?\d+\/[1-9]\d*$/.test(text)) return { cell: text };
  if (text.includes(",")) return { fault: "A comma could mean decimals or thousands. Write 1500 or 1.5" };
  const [, written, suffix] = text.match(TYPED) ?? [];
  if (!written) return { fault: "Write a number, such as 0.5, 1/3, 90% or 30 M" };
  const digits = written.replace(/\.(?!\d)/, "");
  if (!suffix) return { cell: digits };
  if (!axis.suffixes) return onBareNumbers(digits, suffix, axis);
  if (Object.hasOwn(axis.suffixes, suffix)) return { cell: product(digits, axis.suffixes[suffix]) };
  return { fault: `${suffix} does not fit ${axis.name}. Write ${Object.keys(axis.suffixes).join(", ")} or no unit` };
}
