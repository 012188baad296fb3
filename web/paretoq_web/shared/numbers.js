// Numbers as the service writes them, and as people read them. The digits are those that the commands print.

const USUAL_DIGITS = 6;
// A number with no more digits than this was likely written so by someone, and is not a mean.
const MOST_IN_FULL = 12;
const MOST_DIGITS = 60;
// A score that falls short of one of these must not look perfect.
const FULL_MARKS = ["1", "100"];
const LEAST_PLAIN_EXPONENT = -6;
const MOST_PLAIN_EXPONENT = 14;

// A cell is a JSON number, or an exact one in a string such as "2/6". A plot only needs a double near it.
export function toDouble(cell) {
  if (typeof cell === "number") return cell;
  const [above, below = "1"] = cell.split("/");
  return Number(above) / Number(below);
}

// As [numerator, denominator]. A number stands for its shortest decimal, as it does in the service.
function ratioOf(cell) {
  const [above, below] = String(cell).split("/");
  if (below) return [BigInt(above), BigInt(below)];
  const [, units, places = "", exponent = 0] = above.match(/^([-+]?\d*)\.?(\d+)?(?:e([-+]?\d+))?$/i);
  return timesPowerOfTen([BigInt(units + places), 1n], Number(exponent) - places.length);
}

const timesPowerOfTen = ([above, below], power) =>
  power >= 0 ? [above * 10n ** BigInt(power), below] : [above, below * 10n ** BigInt(-power)];

export function product(first, second) {
  const [[a, b], [c, d]] = [ratioOf(first), ratioOf(second)];
  return `${a * c}/${b * d}`;
}

// -1, 0 or 1, exactly: two cells may differ although their doubles do not.
export function compareCells(first, second) {
  if (first === second) return 0;
  const [near, other] = [toDouble(first), toDouble(second)];
  const apart = typeof first === "number" && typeof second === "number";
  if (apart || Math.abs(near - other) > 1e-9 * Math.abs(near) + 1e-300) return Math.sign(near - other);
  const [[a, b], [c, d]] = [ratioOf(first), ratioOf(second)];
  return (a * d > c * b) - (a * d < c * b);
}

// The power of ten of a positive ratio's first digit.
function exponentOf(ratio) {
  const guess = String(ratio[0]).length - String(ratio[1]).length;
  const [above, below] = timesPowerOfTen(ratio, -guess);
  return above < below ? guess - 1 : guess;
}

function halfToEven([above, below]) {
  const lower = above / below;
  const twiceRest = 2n * (above % below);
  return twiceRest > below || (twiceRest === below && lower % 2n === 1n) ? lower + 1n : lower;
}

// `exponent` is the power of ten of the first of the digits.
function written(digits, exponent) {
  if (exponent < LEAST_PLAIN_EXPONENT || exponent > MOST_PLAIN_EXPONENT)
    return `${digits[0]}${digits.length > 1 ? "." : ""}${digits.slice(1)}e${exponent < 0 ? "" : "+"}${exponent}`;
  if (exponent < 0) return `0.${"0".repeat(-exponent - 1)}${digits}`;
  const places = digits.slice(exponent + 1);
  return digits.slice(0, exponent + 1).padEnd(exponent + 1, "0") + (places && `.${places}`);
}

// To so many significant digits, and with no sign that it was rounded.
export function amount(cell, digits = USUAL_DIGITS) {
  const [above, below] = ratioOf(cell);
  if (above === 0n) return "0";
  const size = [above < 0n ? -above : above, below];
  const exponent = exponentOf(size);
  const kept = Math.max(digits, exponent <= MOST_PLAIN_EXPONENT ? exponent + 1 : 0);
  const significant = String(halfToEven(timesPowerOfTen(size, kept - 1 - exponent)));
  const text = (above < 0n ? "-" : "") + written(significant.replace(/0+$/, ""), exponent + significant.length - kept);
  return FULL_MARKS.includes(text) && compareCells(cell, text) < 0 ? amount(cell, digits + 1) : text;
}

const isExactly = (cell, text) => compareCells(String(cell), text) === 0;
const marked = (cell, text) => (isExactly(cell, text) ? text : `≈${text}`);

// A number that was rounded says so.
export const figure = (cell, digits) => marked(cell, amount(cell, digits));
export const signed = (cell, digits) => figure(cell, digits).replace(/^≈?/, toDouble(cell) > 0 ? "$&+" : "$&");

// A whole number and a short one keep all their digits.
function usualDigits(cell) {
  const [above, below] = ratioOf(cell);
  if (above % below === 0n) return String(above / below).length;
  return isExactly(cell, amount(cell, MOST_IN_FULL)) ? MOST_IN_FULL : USUAL_DIGITS;
}

export const brief = (cell) => figure(cell, usualDigits(cell));

// Cells that differ and would look equal get more digits.
function toldApart(cells, digitsOf) {
  const digits = cells.map(digitsOf);
  for (;;) {
    const texts = cells.map((cell, at) => amount(cell, digits[at]));
    const isConfused = (at) =>
      digits[at] < MOST_DIGITS &&
      texts.some((text, other) => text === texts[at] && compareCells(cells[at], cells[other]));
    const confused = [...cells.keys()].filter(isConfused);
    if (!confused.length) return texts;
    for (const at of confused) digits[at] += 1;
  }
}

// As `brief`, or with `digits` as `figure`, for numbers that stand together.
export const briefs = (cells, digits) =>
  toldApart(cells, (cell) => digits ?? usualDigits(cell)).map((text, at) => marked(cells[at], text));

// For a tick or a size, which nobody takes for a result.
export function rounded(value, digits = 5) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-6 || size >= 1e12)) return Number(value.toPrecision(digits)).toExponential();
  return value.toLocaleString("en-US", { maximumSignificantDigits: digits });
}

export const whole = (count) => count.toLocaleString("en-US");
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => `${figure(product(share, 100), 3)}%`;

export function span([low, high], digits = 3) {
  if (low === null) return high === null ? "no interval" : `${amount(high, digits)} or less`;
  return high === null ? `${amount(low, digits)} or more` : toldApart([low, high], () => digits).join(" to ");
}

// An interval of no width says nothing.
export const hasNoise = (interval) => Boolean(interval) && (interval[0] === null || interval[0] !== interval[1]);
export const withInterval = (value, interval) => figure(value, 4) + (hasNoise(interval) ? ` (${span(interval)})` : "");

export function distance(cell) {
  if (cell == null) return "";
  return cell === "Infinity" ? "∞" : figure(cell, 4);
}

// A criterion has a `unit` where its name does not say it.
export const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);
export const inUnit = (text, { unit } = {}) => (unit ? `${text} ${unit}` : text);
