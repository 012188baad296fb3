// The page of `paretoq report`, drawn from the JSON that the file carries.
import { budgetCards } from "./budget.js";
import { card, el, hint, notice, render, simpleGrid, stack, tile, tiles } from "./dom.js";
import { criteriaLine, Explorer } from "./explorer.js";
import { whole } from "./numbers.js";
import { policyCards } from "./policies.js";

const report = JSON.parse(document.getElementById("data").textContent);
const { criteria, candidates, confidence, skipped, skipped_count } = report;
const judged = (verdict) => whole(candidates.filter((each) => each.verdict === verdict).length);

const figures = () =>
  tiles(
    confidence
      ? tile("Surely on the front", judged("on_front"), `at ${confidence} confidence; the bars are intervals`)
      : tile("On the front", whole(report.front_size), "no other row beats them"),
    confidence && tile("Undecided", judged("undecided"), "the data cannot say"),
    tile("Rows compared", whole(report.total), report.where.length > 0 && `where ${report.where.join(" and ")}`),
    tile("Skipped", whole(skipped_count), skipped_count > 0 && "listed at the end"),
  );

const skippedRows = card(
  "Skipped rows",
  simpleGrid(
    "Table of skipped rows",
    ["where", "name", "why"],
    skipped.map(({ place, id, reason }) => [place, id, reason]),
  ),
  skipped_count > skipped.length &&
    hint(`The first ${whole(skipped.length)} are listed; paretoq front --json lists them all.`),
);

document.querySelector("main").replaceChildren();
render(
  stack(
    el("div", { class: "title" }, el("h1", {}, report.title), criteria && criteriaLine(criteria)),
    criteria ? figures() : report.where.length > 0 && el("p", {}, `Only rows where ${report.where.join(" and ")}.`),
    report.notes.map((text) => notice(text)),
    criteria
      ? el(Explorer, {
          criteria,
          candidates,
          idLabel: report.id_column ?? "index",
          thinned: candidates.length < report.total,
        })
      : (report.combined ? policyCards : budgetCards)(report),
    skipped_count > 0 && skippedRows,
    hint(`Made by paretoq ${report.version}. Plots by Apache ECharts.`),
  ),
  document.querySelector("main"),
);
