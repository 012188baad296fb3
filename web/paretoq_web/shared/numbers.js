// Numbers as the service writes them, and as people read them.

// A cell is a JSON number, or an exact one in a string such as "2/6". A plot only needs a double near it.
export function toDouble(cell) {
  if (typeof cell === "number") return cell;
  const [above, below = "1"] = cell.split("/");
  return Number(above) / Number(below);
}

export function rounded(value, digits = 5) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-6 || size >= 1e12)) return Number(value.toPrecision(digits)).toExponential();
  return value.toLocaleString("en-US", { maximumSignificantDigits: digits });
}

// The cell's own digits, unless there are too many for a table.
export function brief(cell) {
  const value = toDouble(cell);
  return String(cell).length > 12 && Number.isFinite(value) ? `≈${rounded(value, 7)}` : String(cell);
}

export const whole = (count) => count.toLocaleString("en-US");
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
