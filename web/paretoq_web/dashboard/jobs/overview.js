// The Jobs page: batches with their jobs folded under them, single jobs, and a search of both.
import { useHeldRows } from "../aim.js";
import { useLive, useSettled } from "../live.js";
import { addressOf, changeView, useAddress } from "../shared/address.js";
import { button, card, el, grid, line, link, numeric, stack } from "../shared/dom.js";
import { counted } from "../shared/numbers.js";
import { when } from "../times.js";
import { advice, heading, loading } from "../words.js";
import { cancelBatchButton, outcomeOf, shares, tally } from "./batch-state.js";
import { jobList, statusFilter, statusIn } from "./job-table.js";
import { readPage, usePage } from "./paging.js";

const COLUMNS = ["batch", "status", "submitted", "jobs", numeric("")];

function Fold({ id }) {
  const page = usePage("inside", ["batches", id, "jobs"], {}, 10, ["Previous", "Next"]);
  return el("tr", { class: "fold" }, el("td", { colSpan: COLUMNS.length }, jobList(`Jobs of batch ${id}`, page)));
}

function BatchTable({ batches }) {
  const [rows, holding] = useHeldRows(batches);
  const opened = useAddress().query.get("open");
  const batchLines = (batch) => {
    const { id, total, departed } = batch;
    const toggle = () => changeView({ open: id === opened ? "" : id, inside: "" });
    const cells = [
      link(addressOf(["batches", id]), el("code", {}, id)),
      departed ? "no longer in this list" : [outcomeOf(batch), shares(batch), el("small", {}, tally(batch))],
      when(batch.created_at),
      button(counted(total, "job"), toggle, { class: "plain unfold", "aria-expanded": id === opened }),
      !departed && batch.status === "running" && cancelBatchButton(batch),
    ];
    return [line(COLUMNS, cells, { key: id }), id === opened && el(Fold, { key: `${id} jobs`, id })];
  };
  return grid("Table of batches", COLUMNS, rows.flatMap(batchLines), { class: "blocks jobs", ...holding });
}

function Batches() {
  const { id, items, pager } = usePage("batches", ["batches"], {}, 5);
  const none = advice("No batches yet. To run many jobs together, write one a line:", "paretoq batch jobs.jsonl");
  return card(
    "Batches",
    items ? (items.length ? el(BatchTable, { key: id, batches: items }) : none) : loading(),
    pager,
  );
}

export function JobsPage() {
  const { query } = useAddress();
  const [typed, status] = [query.get("find") ?? "", statusIn(query)];
  const find = useSettled(typed.trim());
  const single = !find && !status;
  const found = usePage("jobs", ["jobs"], { find, status, single }, 20);
  // A whole custom id goes before those that only hold it, which may fill many pages.
  const isFirstPage = find && !query.has("jobs");
  const exact = useLive(isFirstPage && (() => readPage(["jobs"], { find, status, exact: true }, 20, "")), [
    find,
    status,
  ]);
  const first = exact.data?.items ?? [];
  const others = found.items?.filter(({ id }) => !first.some((each) => each.id === id));
  const page = { ...found, items: others && (exact.data || !isFirstPage) ? [...first, ...others] : undefined };
  const onInput = (event) => changeView({ find: event.target.value, jobs: "" }, "find");
  const label = "Find by id or custom id";
  const search = el("input", {
    type: "search",
    class: "long",
    value: typed,
    maxLength: 1000,
    placeholder: label,
    "aria-label": label,
    onInput,
  });
  const none = single
    ? advice(
        "No single jobs yet. Every command on a table runs one:",
        "paretoq front results.csv --max accuracy --min cost",
      )
    : el("p", {}, "No job matches.");
  return stack(
    heading("Jobs and batches", el("span", { class: "actions end" }, search, statusFilter(status))),
    single && el(Batches),
    card(single ? "Single jobs" : "Jobs found", jobList("Table of jobs", page, none)),
  );
}
