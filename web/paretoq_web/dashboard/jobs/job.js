// One job: how it stands, and its result.
import { get, ifMissing } from "../api.js";
import { FailedDeliveries } from "../deliveries.js";
import { BUSY_MS, IDLE_MS, useFetched, useLive } from "../live.js";
import { addressOf } from "../shared/address.js";
import { alarm, button, card, el, link, notice, pairs, stack, tile, tiles, useMemo, useState } from "../shared/dom.js";
import { deleteButton, downloadButton, RETENTION } from "../stored.js";
import { whenExactly } from "../times.js";
import { actions, badge, heading, loading, missing, size, unfinished } from "../words.js";
import { cancelButton, progressOf, ranFor, waitingFor } from "./job-table.js";
import { resultOf } from "./results.js";

const LOADED_UNASKED = 16 * 2 ** 20;

function Result({ job }) {
  const [wanted, setWanted] = useState(job.result_bytes <= LOADED_UNASKED);
  const { data } = useFetched(!job.result && wanted && (() => get(["jobs", job.id, "result"])), []);
  const result = job.result ?? data;
  const labels = useFetched(() => get(["jobs", job.id, "labels"]), []).data;
  const drawn = useMemo(() => result && labels && resultOf(job, result, labels), [Boolean(result), labels]);
  if (wanted) return drawn ?? loading();
  return card(
    "A large result",
    button(`Load all ${size(job.result_bytes)}, and show the start`, () => setWanted(true)),
  );
}

function about(job) {
  const { batch_id, frontier } = job;
  return pairs([
    ["id", el("code", {}, job.id)],
    job.custom_id !== null && ["custom id", job.custom_id],
    ["tool", `${job.tool} ${job.version}`],
    batch_id && ["batch", link(addressOf(["batches", batch_id]), el("code", {}, batch_id))],
    frontier && ["frontier", link(addressOf(["frontiers", frontier]), frontier)],
    ["submitted", whenExactly(job.created_at)],
    ["first started", whenExactly(job.started_at)],
    ["finished", whenExactly(job.finished_at)],
  ]);
}

export function JobPage({ id }) {
  const pace = (job) => (unfinished(job?.status) ? BUSY_MS : 10 * IDLE_MS);
  const { data: job } = useLive(() => get(["jobs", id]).catch(ifMissing), [], pace);
  if (!job) return stack(heading("Job"), job === null ? missing("job", "jobs", RETENTION) : loading());
  const { status, error } = job;
  const buttons = actions(
    status === "succeeded" && downloadButton("result", ["jobs", id, "result"], `${id}.json`),
    unfinished(status)
      ? cancelButton(job)
      : !job.batch_id && deleteButton(`job ${id}`, ["jobs", id], "Its result goes with it.", "jobs"),
  );
  return stack(
    heading(job.custom_id || job.tool, buttons),
    tiles(
      tile(
        "Status",
        badge(status),
        progressOf(job) || waitingFor(job) || (job.result_bytes && `a result of ${size(job.result_bytes)}`),
      ),
      tile("Ran for", ranFor(job)),
      tile("Attempts", job.attempts),
      tile("Queue", job.queue, job.priority !== 0 && `priority ${job.priority}`),
    ),
    error && alarm(`${error.code}: ${error.message}`),
    status === "cancelled" && notice("It was cancelled, so it has no result."),
    status === "succeeded" && el(Result, { job }),
    el(FailedDeliveries, { about: { job: id } }),
    card("About this job", about(job)),
  );
}
