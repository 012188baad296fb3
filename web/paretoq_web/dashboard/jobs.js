// Jobs and batches, with their progress, errors and a way to cancel.
import { get, post } from "./api.js";
import { card, el, grid, update } from "./shared/dom.js";
import { whole } from "./shared/numbers.js";
import { advice, badge, duration, heading, unfinished, when } from "./words.js";

const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"];

// `cursors` holds one cursor for each page up to the one shown.
function pagedList(kind, limit, refresh) {
  const cursors = [""];
  const turn = (label, possible, move) => {
    const onclick = () => {
      if (possible()) move();
      refresh();
    };
    return el("button", { "aria-disabled": String(!possible()), onclick }, label);
  };

  async function read(filter) {
    const { [kind]: items, next_cursor: next } = await get([kind], { limit, cursor: cursors.at(-1), ...filter });
    const newer = turn("Newer", () => cursors.length > 1, () => cursors.pop());
    const older = turn("Older", () => Boolean(next) && cursors.at(-1) !== next, () => cursors.push(next));
    return { items, pager: (next || cursors.length > 1) && el("div", { class: "controls pager" }, newer, older) };
  }
  return { read, rewind: () => cursors.splice(1) };
}

const wide = (tag, ...children) => el(tag, { class: "wide" }, children);

export function jobsPage({ act, refresh }) {
  const [jobList, batchList] = [pagedList("jobs", 20, refresh), pagedList("batches", 5, refresh)];
  const [jobs, batches, warning] = [el("div"), el("div"), el("div")];
  const filter = el("select", {}, el("option", { value: "" }, "any"), STATUSES.map((status) => el("option", {}, status)));
  filter.onchange = () => {
    jobList.rewind();
    refresh();
  };

  const cancel = (kind, noun, id) =>
    el("button", { "aria-label": `Cancel ${noun} ${id}`, onclick: () => act(post([kind, id, "cancel"])) }, "Cancel");
  const row = (id, ...cells) => el("tr", { "data-key": id, tabindex: -1 }, cells);

  function jobLine(job) {
    const { id, status, progress, error, attempts } = job;
    const seconds = job.started_at && ((Date.parse(job.finished_at) || Date.now()) - Date.parse(job.started_at)) / 1000;
    const bar = el("progress", { value: progress, "aria-label": "Progress" });
    return row(
      id,
      el("td", { class: "name" }, job.tool, el("small", {}, el("code", {}, id)), el("small", {}, job.custom_id)),
      el(
        "td",
        {},
        badge(status),
        status === "running" && el("div", { class: "tight" }, bar, progress !== null && `${Math.floor(progress * 100)}%`),
        error && el("div", { class: "reason" }, `${error.code}: ${error.message}`),
        attempts > 1 && el("small", {}, `attempt ${attempts}`),
      ),
      wide("td", when(job.created_at)),
      wide("td", seconds !== null && el("span", { class: "tight" }, duration(seconds))),
      el("td", { class: "number" }, unfinished(status) && cancel("jobs", "job", id)),
    );
  }

  function batchLine({ id, status, total, counts, created_at }) {
    const done = total - counts.queued - counts.running;
    const bar = el("progress", { value: done, max: total, "aria-label": "Progress" });
    const share = el("span", { class: "tight" }, `${whole(done)} of ${whole(total)}`);
    const tally = STATUSES.filter((each) => counts[each]).map((each) => `${whole(counts[each])} ${each}`);
    return row(
      id,
      el("td", { class: "name" }, el("code", {}, id)),
      el("td", {}, badge(status), el("div", {}, bar, share), el("small", {}, tally.join(", "))),
      wide("td", when(created_at)),
      el("td", { class: "number" }, status === "running" && cancel("batches", "batch", id)),
    );
  }

  async function load() {
    const [found, grouped, service] = await Promise.all([
      jobList.read({ status: filter.value }),
      batchList.read(),
      get(["status"]),
    ]);
    const action = el("th", { "aria-label": "Action" });
    const noJobs = filter.value
      ? el("p", {}, `No ${filter.value} jobs.`)
      : advice("No jobs yet. Every command on a table runs one:", "paretoq front results.csv --max accuracy --min cost");
    const jobHeaders = ["job", "status", wide("th", "submitted"), wide("th", "ran for"), action];
    update(jobs, found.items.length ? grid("Table of jobs", jobHeaders, found.items.map(jobLine)) : noJobs, found.pager);
    const noBatches = advice("No batches yet. To run many jobs together, write one a line:", "paretoq batch jobs.jsonl");
    const batchHeaders = ["batch", "status", wide("th", "submitted"), action.cloneNode()];
    const batchTable = grouped.items.length ? grid("Table of batches", batchHeaders, grouped.items.map(batchLine)) : noBatches;
    update(batches, batchTable, grouped.pager);
    const idle = "No worker is running, so queued jobs will wait. Start one with: paretoq worker";
    update(warning, !service.workers.length && el("p", { class: "notice" }, idle));
    return [...found.items, ...grouped.items].some(({ status }) => unfinished(status));
  }

  const bar = el("div", { class: "controls" }, el("label", {}, "Status", filter));
  const cards = [card("Batches", batches), card("Jobs", bar, jobs)];
  return { title: "Jobs", node: el("div", { class: "stack" }, heading("Jobs and batches"), warning, cards), refresh: load };
}
