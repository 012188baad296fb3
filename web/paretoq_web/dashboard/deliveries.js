// Webhook messages about one frontier, job or batch that have not arrived.
import { Action } from "./actions.js";
import { get, post, remove } from "./api.js";
import { useLive } from "./live.js";
import { el, hint, numeric, simpleGrid } from "./shared/dom.js";
import { counted } from "./shared/numbers.js";
import { when } from "./times.js";
import { actions, badge, withCode } from "./words.js";

const MOST = 10;

function cells({ id, type, text, webhook, status, attempts, created_at, next_attempt_at, error }) {
  const run = () => post(["deliveries", id, "resend"]).then(() => `Sending ${type} to ${webhook.url} again.`);
  const dismiss = () => remove(["deliveries", id]).then(() => `Stopped and deleted ${type}.`);
  return [
    [type, el("small", {}, withCode(text))],
    [webhook.url, el("small", {}, when(created_at))],
    [
      badge("failed", status === "failed" ? "gave up" : "failing"),
      el("div", { class: "reason" }, error),
      el("small", {}, counted(attempts, "attempt"), next_attempt_at && ["; the next ", when(next_attempt_at)]),
    ],
    actions(
      el(Action, { verb: "Send again", pendingVerb: "Sending", subject: `message ${id}`, run }),
      el(Action, { verb: "Dismiss", pendingVerb: "Dismissing", subject: `message ${id}`, run: dismiss }),
    ),
  ];
}

// `about` is {frontier}, {job} or {batch}.
export function FailedDeliveries({ about }) {
  const page = (status) => get(["deliveries"], { ...about, status, limit: 100 });
  const { data = [] } = useLive(() => Promise.all(["pending", "failed"].map(page)), [about]);
  const failing = data.flatMap(({ deliveries }) => deliveries).filter(({ error }) => error);
  if (!failing.length) return null;
  const title = "Messages that have not arrived";
  const table = simpleGrid(
    title,
    ["message", "to", { title: "status", class: "words" }, numeric("")],
    failing.slice(0, MOST).map(cells),
    { class: "blocks" },
  );
  return el(
    "section",
    { class: "notice bad", "aria-label": title },
    el(
      "details",
      {},
      el("summary", {}, el("strong", {}, `${title} (${failing.length})`), `: ${failing[0].error}`),
      table,
      failing.length > MOST && hint("paretoq webhook list shows them all."),
    ),
  );
}
