// The rows as a table to sort and search. It is also the way to the plots' figures by keyboard or screen reader.
import { changeView } from "./address.js";
import { breakable, button, card, checkbox, el, hint, scrolling, tag } from "./dom.js";
import { isUndecided } from "./legend.js";
import { briefs, compareCells, counted, distance, hasNoise, span, titleOf, toDouble, whole } from "./numbers.js";

const PAGE_ROWS = 20;
const collator = new Intl.Collator("en", { numeric: true });
const byText = (of) => (a, b) => collator.compare(of(a), of(b));
const byNumber = (of) => (a, b) => (of(a) > of(b)) - (of(a) < of(b));

// The cells of one criterion, for the rows of a page. `before` has their earlier selves, by id.
function valueCells(rows, at, before) {
  const earlier = (row) => before.get(row.id)?.cells[at] ?? row.cells[at];
  const texts = briefs([...rows.map((row) => row.cells[at]), ...rows.map(earlier)]);
  return rows.map((row, place) => [
    el("span", { title: row.cells[at] }, texts[place]),
    hasNoise(row.intervals?.[at]) && el("small", {}, span(row.intervals[at])),
    compareCells(earlier(row), row.cells[at]) !== 0 && el("small", {}, `was ${texts[rows.length + place]}`),
  ]);
}

// `sign` is the order in which a column starts, with its best first.
function columnsOf(view) {
  const before = new Map(view.former.rows.map((row) => [row.id, row]));
  const criterion = ({ name, unit, direction, at }) => ({
    id: `by.${name}`,
    label: titleOf({ name, unit }),
    sign: direction === "maximize" ? -1 : 1,
    compare: (a, b) => compareCells(a.cells[at], b.cells[at]),
    cells: (rows) => valueCells(rows, at, before),
  });
  const verdict = (row) => row.verdict_text ?? "";
  const crowding = (row) => toDouble(row.crowding ?? 0);
  const place = (row) => (view.best.has(row) ? 0 : (row.rank ?? Number.POSITIVE_INFINITY));
  return [
    { id: "name", label: view.idLabel, sign: 1, compare: byText((row) => row.id), kind: "name" },
    {
      id: "front",
      label: "front",
      sign: 1,
      compare: byNumber(place),
      cell: (row) => row.rank ?? ["–", el("small", {}, "earlier values")],
    },
    ...view.axes.map(criterion),
    view.rows.some((row) => row.verdict_text)
      ? { id: "verdict", label: "verdict", sign: -1, compare: byText(verdict), cell: verdict, kind: "words" }
      : {
          id: "crowding",
          label: "crowding",
          sign: -1,
          compare: byNumber(crowding),
          cell: (row) => row.rank && distance(row.crowding),
        },
  ];
}

function keyOf(view, row) {
  if (isUndecided(row)) return "undecided";
  if (view.best.has(row)) return "front";
  return row.rank ? "dominated" : "former";
}

function candidateLine(view, columns, row, cells) {
  const chosen = row.id === view.chosenId;
  const name = button(row.id, () => view.choose(row), { class: "plain", "aria-pressed": chosen });
  const marks = row.tags.map((mark) => tag(mark, mark));
  return el(
    "tr",
    { key: row.id, class: chosen ? "chosen" : !row.rank && "gone" },
    el(
      "th",
      { scope: "row", class: "name" },
      el("span", { class: `key ${keyOf(view, row)}` }, el("span", {}, name, marks)),
    ),
    columns.slice(1).map(({ kind = "number" }, at) => el("td", { class: kind }, cells[at])),
  );
}

function pager(page, count, searching) {
  const last = Math.ceil(count / PAGE_ROWS);
  const turn = (label, to) => button(label, () => changeView({ page: to > 1 ? to : "" }), { off: to < 1 || to > last });
  const range = `${whole((page - 1) * PAGE_ROWS + 1)}–${whole(Math.min(count, page * PAGE_ROWS))} of ${counted(count, "row")}`;
  return el(
    "div",
    { class: "controls pager" },
    el("span", { role: "status" }, searching ? "Searching all candidates…" : count ? range : "No row matches."),
    last > 1 && el("span", { class: "group end" }, turn("Previous", page - 1), turn("Next", page + 1)),
  );
}

export function tableCard(view) {
  const { query } = view;
  const columns = columnsOf(view);
  const sorted = columns.find(({ id }) => id === query.get("sort")) ?? columns[1];
  const sign = query.has("reverse") ? -sorted.sign : sorted.sign;
  const [find, bestOnly] = [query.get("find") ?? "", query.has("best")];
  const wanted = find.trim().toLowerCase();
  // A whole name goes before those that only hold it.
  const closeness = ({ id }) => (id === find.trim()) + (id.toLowerCase() === wanted);
  const rows = [...view.within, ...view.former.absent]
    .filter((row) => (view.best.has(row) || !bestOnly) && row.id.toLowerCase().includes(wanted))
    .sort(
      (a, b) =>
        closeness(b) - closeness(a) || sign * sorted.compare(a, b) || columns[2].sign * columns[2].compare(a, b),
    );
  const page = Math.max(1, Math.min(Number.parseInt(query.get("page"), 10) || 1, Math.ceil(rows.length / PAGE_ROWS)));

  function header(column) {
    const sort = () =>
      changeView({ sort: column.id, reverse: column === sorted && sign === column.sign ? 1 : "", page: "" });
    const order = column === sorted ? (sign > 0 ? "ascending" : "descending") : null;
    const label = button(breakable(column.label), sort, {
      class: "plain",
      "aria-label": column.label,
      style: { minWidth: `max(44px, ${Math.min(column.label.length / 2, 24)}ch)` },
    });
    return el("th", { scope: "col", class: column.kind ?? "number", "aria-sort": order }, label);
  }
  const shown = rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
  const byColumn = columns.slice(1).map(({ cells, cell }) => cells?.(shown) ?? shown.map(cell));
  const lines = shown.map((row, at) =>
    candidateLine(
      view,
      columns,
      row,
      byColumn.map((cells) => cells[at]),
    ),
  );
  const onInput = (event) => changeView({ find: event.target.value, page: "" }, "find");
  return card(
    "Candidates",
    el(
      "div",
      { class: "controls" },
      el("input", { type: "search", value: find, placeholder: "Find by name", "aria-label": "Find by name", onInput }),
      checkbox(view.limited ? "Best only" : "Front only", bestOnly, (on) =>
        changeView({ best: on ? 1 : "", page: "" }),
      ),
    ),
    scrolling(
      "Table of candidates",
      el("table", { class: "candidates" }, el("thead", {}, el("tr", {}, columns.map(header))), el("tbody", {}, lines)),
    ),
    pager(page, rows.length, view.searching),
    hint(
      view.limited && "Only rows within the limits are listed. Their fronts are those of all rows. ",
      rows.some((row) => !row.rank) && `Rows with no front are listed as they were on the ${view.former.label}. `,
      "No row beats those of front 1; only they beat those of front 2, and so on. ",
      columns.at(-1).id === "verdict"
        ? "Fronts are those of the estimates; a verdict allows for noise. "
        : "Crowding is the room around a row on its front. ",
      "Choose a name to see who beats it.",
    ),
  );
}
