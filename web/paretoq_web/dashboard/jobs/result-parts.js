// What the views of results are made of.
import { card, el, hint, numeric, simpleGrid } from "../shared/dom.js";
import { whole } from "../shared/numbers.js";

const MOST_LINES = 50;
const MOST_INDICES = 200;

const inPart = (count, most) =>
  count > most && hint(`The first ${most} of ${whole(count)}. The download has them all.`);

export const listing = (title, columns, items, cellsOf) =>
  items?.length > 0 &&
  card(
    title,
    simpleGrid(title, columns, items.slice(0, MOST_LINES).map(cellsOf), { class: "figures" }),
    inPart(items.length, MOST_LINES),
  );

export const numbers = (...titles) => titles.map(numeric);

// A job's input is not kept. So a row goes by the name in the job's labels, or else by its index.
export function namesIn(labels) {
  const row = (at) => labels.rows?.[at] ?? at;
  const titled = (title) => (labels.rows ? title : `${title}, counted from 0`);
  const rows = (title, list) =>
    list?.length > 0 &&
    card(
      titled(title),
      el("p", {}, list.slice(0, MOST_INDICES).map(row).join(", ")),
      inPart(list.length, MOST_INDICES),
    );
  return { row, rows, titled, criterion: (at) => labels.criteria?.[at] };
}
