// Workers, queues and Redis.
import { get } from "./api.js";
import { card, el, grid, numberCell, numberHeader, tile, tiles, update } from "./shared/dom.js";
import { counted, rounded, whole } from "./shared/numbers.js";
import { advice, duration, heading } from "./words.js";

const mebibytes = (bytes) => `${rounded(bytes / 2 ** 20, 3)} MiB`;
const sum = (items, field) => items.reduce((total, item) => total + item[field], 0);

export function servicePage() {
  const node = el("div", { class: "stack" }, heading("Service"));

  async function refresh() {
    const state = await get(["status"]);
    const { queues, workers } = state;
    const queueLine = ({ name, depth, oldest_age_s }) =>
      el(
        "tr",
        {},
        el("td", {}, name),
        numberCell(whole(depth)),
        numberCell(depth ? duration(oldest_age_s) : "–"),
        numberCell(workers.filter((worker) => worker.queues.includes(name)).length),
      );
    const workerLine = ({ id, queues: served, slots, threads }) =>
      el("tr", {}, el("td", { class: "name" }, el("code", {}, id)), el("td", {}, served.join(", ")), numberCell(slots), numberCell(threads));
    const lag = state.schedule_lag_s >= 1 ? `${duration(state.schedule_lag_s)} behind` : "no run overdue";
    const limit = state.redis_max_bytes ? `of ${mebibytes(state.redis_max_bytes)}` : "no limit";
    update(
      node,
      heading("Service"),
      el("div", { class: "stack" }, state.warnings.map((text) => el("p", { class: "notice" }, text))),
      tiles(
        tile("Waiting", whole(sum(queues, "depth")), "jobs of all owners"),
        tile("Workers", whole(workers.length), counted(sum(workers, "slots"), "slot")),
        tile("Schedulers", whole(state.schedulers), lag),
        tile("Redis", mebibytes(state.redis_used_bytes), `${limit}, ${{ yes: "durable", no: "not durable", unknown: "durability unknown" }[state.durability]}`),
      ),
      card("Queues", grid("Table of queues", ["queue", ...["waiting", "oldest", "workers"].map(numberHeader)], queues.map(queueLine))),
      card(
        "Workers",
        workers.length
          ? grid("Table of workers", ["worker", "queues", ...["slots", "threads"].map(numberHeader)], workers.map(workerLine))
          : advice("No worker is running, so jobs will wait. Start one:", "paretoq worker"),
      ),
    );
    return sum(queues, "depth") > 0;
  }
  return { title: "Service", node, refresh };
}
