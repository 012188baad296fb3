// Is anything wrong this morning? Each answer is a link to its cause.
import { useUndelivered } from "../deliveries.js";
import { addressOf } from "../shared/address.js";
import { bullets, el, link } from "../shared/dom.js";
import { counted } from "../shared/numbers.js";
import { when } from "../times.js";
import { troublesOf } from "./notices.js";

const TITLE = "This morning";

function troublesOfFrontier({ name, shipped, latest, last_run, webhooks = [] }) {
  const path = ["frontiers", name];
  const told = (href, text, ...more) => [el("strong", {}, name), ": ", link(href, text), ...more];
  const ofShipped = latest?.shipped && latest.shipped.id === shipped ? troublesOf(latest.shipped) : [];
  return [
    ofShipped.length > 0 &&
      told(addressOf(path, { candidate: shipped }), `the shipped ${shipped} is ${ofShipped.join(" and ")}`),
    last_run?.error &&
      told(
        addressOf(["jobs", last_run.job_id]),
        "the last run failed",
        " ",
        when(last_run.created_at),
        `: ${last_run.error.message}`,
      ),
    latest?.stale_count > 0 &&
      told(addressOf(path), `the values of ${counted(latest.stale_count, "candidate")} are stale`),
    webhooks.some(({ disabled }) => disabled) && told(addressOf([...path, "settings"]), "a webhook is disabled"),
  ].filter(Boolean);
}

export function Morning({ frontiers }) {
  const { failing, isPart } = useUndelivered({});
  if (!failing) return null;
  const troubles = frontiers.flatMap(troublesOfFrontier);
  if (failing.length) {
    const count = `${isPart ? "At least " : ""}${counted(failing.length, "webhook message")}`;
    troubles.push(link(addressOf(["deliveries"]), `${count} did not arrive`));
  }
  if (!troubles.length && !frontiers.length) return null;
  const allIsWell =
    "No shipped candidate is beaten, regressed or missing. No run failed, no values are stale, and no message is failing.";
  return el(
    "section",
    { class: troubles.length ? "notice bad" : "notice good", "aria-label": TITLE },
    el(
      "h2",
      {},
      troubles.length ? `${TITLE}: ${counted(troubles.length, "thing")} to look at` : `${TITLE}: nothing is wrong`,
    ),
    troubles.length ? bullets(troubles, 20) : el("p", {}, allIsWell),
  );
}
