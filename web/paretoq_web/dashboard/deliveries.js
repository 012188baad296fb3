// Webhook messages that have not arrived: about one frontier, job or batch, or about anything.
import { Action } from "./actions.js";
import { get, post, remove } from "./api.js";
import { useLive } from "./live.js";
import { addressOf } from "./shared/address.js";
import { card, el, Folded, hint, link, numeric, simpleGrid, stack } from "./shared/dom.js";
import { counted } from "./shared/numbers.js";
import { when } from "./times.js";
import { actions, badge, heading, loading, withCode } from "./words.js";

const TITLE = "Messages that have not arrived";
const MOST_LOADED = 100;
// The service looks at only so many messages a request.
const MOST_REQUESTS = 5;
const LOOKS_AFTER_RESENDING = 20;
const LOOK_EVERY_MS = 250;

async function withStatus(about, status) {
  const found = [];
  let cursor = "";
  for (let requests = 0; cursor !== null && requests < MOST_REQUESTS && found.length < MOST_LOADED; requests++) {
    const page = await get(["deliveries"], { ...about, status, limit: MOST_LOADED, cursor });
    found.push(...page.deliveries);
    cursor = page.next_cursor;
  }
  return { found, isPart: cursor !== null };
}

// `about` is {frontier}, {job}, {batch} or {}. One that is being sent again is listed until it has arrived.
export function useUndelivered(about) {
  const load = () => Promise.all(["pending", "failed"].map((status) => withStatus(about, status)));
  const { data } = useLive(load, [about]);
  const all = data?.flatMap(({ found }) => found);
  return { failing: all?.filter((each) => each.error || each.was_resent), isPart: data?.some(({ isPart }) => isPart) };
}

async function resend({ id, type, webhook }) {
  let delivery = await post(["deliveries", id, "resend"]);
  for (let looks = 0; looks < LOOKS_AFTER_RESENDING && delivery.status === "pending" && !delivery.error; looks++) {
    await new Promise((done) => setTimeout(done, LOOK_EVERY_MS));
    delivery = await get(["deliveries", id]);
  }
  if (delivery.error) throw new Error(delivery.error);
  if (delivery.status === "delivered") return `Delivered ${type} to ${webhook.url}.`;
  return `${type} has not arrived yet. It stays listed until it does.`;
}

function subjectOf({ frontier, job, batch }) {
  if (frontier) return link(addressOf(["frontiers", frontier]), `frontier ${frontier}`);
  if (job) return link(addressOf(["jobs", job]), `job ${job}`);
  return batch && link(addressOf(["batches", batch]), `batch ${batch}`);
}

function stateOf({ status, error }) {
  if (!error) return badge("running", "being sent again");
  return badge("failed", status === "failed" ? "gave up" : "failing");
}

function cellsOf(delivery) {
  const { id, type, text, webhook, attempts, created_at, next_attempt_at, error } = delivery;
  const dismiss = () => remove(["deliveries", id]).then(() => `Stopped and deleted ${type}.`);
  const subject = `message ${id}`;
  return [
    [type, el("small", {}, withCode(text)), el("small", {}, subjectOf(delivery))],
    [webhook.url, el("small", {}, when(created_at))],
    [
      stateOf(delivery),
      el("div", { class: "reason" }, error),
      el("small", {}, counted(attempts, "attempt"), error && next_attempt_at && ["; the next ", when(next_attempt_at)]),
    ],
    actions(
      el(Action, {
        key: `${id} again`,
        verb: "Send again",
        pendingVerb: "Sending",
        subject,
        run: () => resend(delivery),
      }),
      el(Action, {
        key: `${id} dismiss`,
        verb: "Dismiss",
        pendingVerb: "Dismissing",
        subject,
        warning: "It is deleted, and will never be sent.",
        run: dismiss,
      }),
    ),
  ];
}

function listOf({ failing, isPart }) {
  const columns = ["message", "to", { title: "status", class: "words" }, numeric("")];
  const draw = (shown) => simpleGrid(TITLE, columns, shown.map(cellsOf), { class: "blocks" });
  return [
    el(Folded, { items: failing, most: 10, draw }),
    isPart && hint("Only the latest messages were looked at. paretoq webhook list shows them all."),
  ];
}

export function FailedDeliveries({ about }) {
  const undelivered = useUndelivered(about);
  const { failing } = undelivered;
  if (!failing?.length) return null;
  const summary = [el("strong", {}, `${TITLE} (${failing.length})`), `: ${failing[0].error ?? "being sent again"}`];
  return el(
    "section",
    { class: "notice bad", "aria-label": TITLE },
    el("details", {}, el("summary", {}, summary), listOf(undelivered)),
  );
}

export function DeliveriesPage() {
  const undelivered = useUndelivered({});
  if (!undelivered.failing) return stack(heading("Webhook messages"), loading());
  const none = !undelivered.failing.length && !undelivered.isPart;
  return stack(heading("Webhook messages"), card(TITLE, none ? el("p", {}, "None has failed.") : listOf(undelivered)));
}
