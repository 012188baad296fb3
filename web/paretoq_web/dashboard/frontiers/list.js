// The list of frontiers.
import { get } from "../api.js";
import { BUSY_MS, IDLE_MS, useLive } from "../live.js";
import { addressOf } from "../shared/address.js";
import { card, el, grid, line, link, numeric, stack } from "../shared/dom.js";
import { figure, whole } from "../shared/numbers.js";
import { when } from "../times.js";
import { actions, advice, badge, gain, heading, linkButton, loading, unfinished } from "../words.js";
import { useDropForForm } from "./dropping.js";
import { Morning } from "./morning.js";
import { troublesOf } from "./notices.js";

const COLUMNS = ["frontier", numeric("on the front"), numeric("hypervolume"), "last run", "next run"];

function frontierLine({ name, criteria, latest, last_run, next_run_at, changed_since_generation }) {
  const troubles = latest?.shipped ? troublesOf(latest.shipped) : [];
  const cells = [
    [
      link(addressOf(["frontiers", name]), name),
      el("small", {}, criteria.map((criterion) => criterion.name).join(", ")),
      troubles.length > 0 &&
        el("small", { class: "reason" }, `The shipped ${latest.shipped.id} is ${troubles.join(" and ")}`),
    ],
    latest ? `${whole(latest.front_size)} of ${whole(latest.candidate_count)}` : "–",
    latest ? [figure(latest.hypervolume), el("small", {}, gain(latest))] : "–",
    [
      last_run ? [badge(last_run.status), el("small", {}, when(last_run.created_at))] : "never",
      changed_since_generation && el("small", { class: "doubt" }, "changes are pending"),
    ],
    next_run_at ? when(next_run_at) : "–",
  ];
  return line(COLUMNS, cells, { key: name });
}

const firstStep = () =>
  card(
    "No frontiers yet",
    advice(
      "A frontier keeps your candidates, and follows the best trade-offs among them from run to run. Drop a table here, choose New frontier, or run:",
      "paretoq frontier create prompts --max accuracy --min cost --nightly",
      "paretoq frontier add prompts results.csv --recompute",
    ),
  );

export function FrontiersPage() {
  const pace = ({ frontiers }) => (frontiers.some(({ last_run }) => unfinished(last_run?.status)) ? BUSY_MS : IDLE_MS);
  const frontiers = useLive(() => get(["frontiers"]), [], pace).data?.frontiers;
  useDropForForm(["new"]);
  const table = () =>
    el("div", { class: "card" }, grid("Table of frontiers", COLUMNS, frontiers.map(frontierLine), { class: "blocks" }));
  return stack(
    heading("Frontiers", actions(linkButton(addressOf(["new"]), "New frontier"))),
    frontiers && el(Morning, { frontiers }),
    frontiers ? (frontiers.length ? table() : firstStep()) : loading(),
  );
}
