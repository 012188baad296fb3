// Workers, queues and Redis.
import { addressOf } from "./shared/address.js";
import { card, el, numeric, simpleGrid, stack, tile, tiles } from "./shared/dom.js";
import { counted, whole } from "./shared/numbers.js";
import { duration } from "./times.js";
import { actions, advice, heading, linkButton, size } from "./words.js";

const DURABILITY = { yes: "durable", no: "not durable", unknown: "durability unknown" };

const sum = (items, field) => items.reduce((total, item) => total + item[field], 0);

export function ServicePage({ status }) {
  const { queues, workers, quota } = status;
  const queueCells = ({ name, depth, oldest_age_s }) => [
    name,
    whole(depth),
    depth ? duration(oldest_age_s) : "–",
    workers.filter((worker) => worker.queues.includes(name)).length,
  ];
  const workerCells = ({ id, queues: served, slots, threads }) => [
    el("code", {}, id),
    served.join(", "),
    slots,
    threads,
  ];
  const noWorker = status.is_starting
    ? el("p", {}, "They are starting.")
    : advice("No worker is running, so jobs will wait. Start one:", "paretoq worker");
  const lag = status.schedule_lag_s >= 1 ? `${duration(status.schedule_lag_s)} behind` : "no run overdue";
  const limit = (bytes) => (bytes ? `of ${size(bytes)}` : "no limit");
  return stack(
    heading("Service", actions(linkButton(addressOf(["deliveries"]), "Webhook messages"))),
    tiles(
      tile("Waiting", whole(sum(queues, "depth")), `jobs, ${whole(quota.waiting_jobs)} of them yours`),
      tile("Workers", whole(workers.length), counted(sum(workers, "slots"), "slot")),
      tile("Schedulers", whole(status.schedulers), lag),
      tile(
        "Redis",
        size(status.redis_used_bytes),
        `${limit(status.redis_max_bytes)}, ${DURABILITY[status.durability]}`,
      ),
      tile("Stored for you", size(quota.stored_bytes), limit(quota.max_stored_bytes)),
    ),
    card(
      "Queues",
      simpleGrid(
        "Table of queues",
        ["queue", ...["waiting", "oldest", "workers"].map(numeric)],
        queues.map(queueCells),
      ),
    ),
    card(
      "Workers",
      workers.length
        ? simpleGrid(
            "Table of workers",
            ["worker", "queues", ...["slots", "threads"].map(numeric)],
            workers.map(workerCells),
            { class: "blocks" },
          )
        : noWorker,
    ),
  );
}
