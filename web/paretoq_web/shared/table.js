// The rows as a table to sort and search. It is also the way to the plots' figures by keyboard or screen reader.
import { card, el, grid, hint, numberCell, update } from "./dom.js";
import { brief, counted, rounded, toDouble, whole } from "./numbers.js";

const PAGE_ROWS = 20;
const collator = new Intl.Collator("en", { numeric: true });

function distance(cell) {
  if (cell == null) return "";
  return cell === "Infinity" ? "∞" : rounded(toDouble(cell), 3);
}

export function candidateTable(view, { choose }) {
  const columns = [
    { label: view.idLabel, sign: 1, of: (row) => row.id, text: true },
    { label: "front", sign: 1, of: (row) => row.rank },
    ...view.criteria.map(({ name, direction }, at) => ({
      label: name,
      sign: direction === "maximize" ? -1 : 1,
      of: (row) => row.values[at],
    })),
    view.judged
      ? { label: "verdict", sign: -1, of: (row) => row.verdict_text, text: true }
      : { label: "crowding", sign: -1, of: (row) => toDouble(row.crowding ?? 0) },
  ];
  let order = { column: columns[1], sign: 1 };
  let page = 0;
  const body = el("div");
  const restart = () => turnTo(0);
  const search = el("input", { type: "search", placeholder: "Find by name", "aria-label": "Find by name", oninput: restart });
  const frontOnly = el("input", { type: "checkbox", onchange: restart });

  function turnTo(number) {
    page = number;
    draw();
  }

  function compare({ column, sign }, a, b) {
    const [first, second] = [column.of(a), column.of(b)];
    return sign * (column.text ? collator.compare(first, second) : (first > second) - (first < second));
  }

  function header(column) {
    const sorted = order.column === column;
    const onclick = () => {
      order = { column, sign: sorted ? -order.sign : column.sign };
      restart();
    };
    const sort = sorted && (order.sign > 0 ? "ascending" : "descending");
    const button = el("button", { class: "plain", onclick }, column.label);
    return el("th", { scope: "col", class: !column.text && "number", "aria-sort": sort }, button);
  }

  function line(row) {
    const chosen = row === view.chosen;
    const name = el("button", { class: "plain", "aria-pressed": String(chosen), onclick: () => choose(row) }, row.id);
    return el(
      "tr",
      { "data-key": row.at, class: chosen && "chosen" },
      el("th", { scope: "row", class: "name" }, el("span", { class: `key ${row.rank === 1 ? "front" : "dominated"}` }, name)),
      numberCell(row.rank),
      row.cells.map((cell) => numberCell(el("span", { title: cell }, brief(cell)))),
      view.judged ? el("td", {}, row.verdict_text) : numberCell(distance(row.crowding)),
    );
  }

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const byFirstCriterion = { column: columns[2], sign: columns[2].sign };
    const rows = view.rows
      .filter((row) => (row.rank === 1 || !frontOnly.checked) && row.id.toLowerCase().includes(wanted))
      .sort((a, b) => compare(order, a, b) || compare(byFirstCriterion, a, b));
    const last = Math.max(0, Math.ceil(rows.length / PAGE_ROWS) - 1);
    page = Math.min(page, last);
    const shown = rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
    // aria-disabled, because a button that is really disabled drops the keyboard's focus.
    const turn = (label, to) => {
      const possible = to >= 0 && to <= last;
      return el("button", { "aria-disabled": String(!possible), onclick: () => possible && turnTo(to) }, label);
    };
    const range = `${whole(page * PAGE_ROWS + 1)}–${whole(page * PAGE_ROWS + shown.length)}`;
    update(
      body,
      grid("Table of candidates", columns.map(header), shown.map(line)),
      el(
        "div",
        { class: "controls pager" },
        el("span", { role: "status" }, rows.length ? `${range} of ${counted(rows.length, "row")}` : "No name matches."),
        last > 0 && el("span", { class: "group end" }, turn("Previous", page - 1), turn("Next", page + 1)),
      ),
    );
  }

  const bar = el("div", { class: "controls" }, search, el("label", {}, frontOnly, "Front only"));
  const remark = hint(
    "No row beats those of front 1; only they beat those of front 2, and so on. ",
    view.judged ? "Fronts are those of the estimates; a verdict allows for noise. " : "Crowding is the room around a row on its front. ",
    "Choose a name to mark it in the plots.",
  );
  return { node: card("Candidates", bar, body, remark), draw };
}
