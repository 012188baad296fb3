// Has a worker answer something for a page. The job is of no use to anyone afterwards, so it is deleted.
import { get, post, remove } from "../api.js";
import { useSettled } from "../live.js";
import { button, el, useEffect, useState } from "../shared/dom.js";
import { sentence, unfinished } from "../words.js";
import { waitingFor } from "./job-table.js";

// One that cannot be removed expires as any other does.
const discard = (id) =>
  post(["jobs", id, "cancel"])
    .then(() => remove(["jobs", id]))
    .catch(() => null);

export async function resultOfJob(submitted, signal, onWaiting) {
  let job = await submitted;
  try {
    while (unfinished(job.status) && !signal.aborted) {
      job = await get(["jobs", job.id], { wait: 1 });
      onWaiting(job);
    }
    if (job.status !== "succeeded") throw new Error(job.error?.message ?? "The job was cancelled");
    return job.result ?? (await get(["jobs", job.id, "result"]));
  } finally {
    discard(job.id);
  }
}

// Posts `body` to `path` once the typing has paused, and again when `version` changes. No body, no question.
// `result` and `error` are always of this very question.
export function useAnswer(path, body, version) {
  const [state, setState] = useState({});
  const [tries, setTries] = useState(0);
  const wanted = JSON.stringify([body, version]);
  const settled = useSettled(wanted);
  useEffect(() => {
    if (!body || settled !== wanted) return;
    const ended = new AbortController();
    const tell = (news) => ended.signal.aborted || setState({ wanted, ...news });
    tell({});
    resultOfJob(post(path, body), ended.signal, (job) => tell({ job })).then(
      (result) => tell({ result }),
      (error) => tell({ error }),
    );
    return () => ended.abort();
  }, [wanted, settled, tries]);
  return { ...(state.wanted === wanted && state), retry: () => setTries(tries + 1) };
}

// What stands in place of an answer that is not there.
export function pendingOrFailed({ error, job, retry }, doing, again = "Try again") {
  if (error)
    return el(
      "div",
      { class: "notice bad", role: "alert" },
      el("p", {}, sentence(error.message)),
      button(again, retry, { class: "more" }),
    );
  const wait = job?.status === "queued" ? `: ${waitingFor(job)}` : "";
  return el("p", { class: "notice plain", role: "status" }, `${doing}${wait}…`);
}
