// The page of `paretoq report`, drawn from the JSON that the file carries.
import { card, el, grid, hint, tile, tiles } from "./dom.js";
import { criteriaLine, explorer } from "./explorer.js";
import { whole } from "./numbers.js";

const report = JSON.parse(document.getElementById("data").textContent);
const figures = explorer(report.criteria, { idLabel: report.id_column ?? "index", judged: "confidence" in report });
const judged = (verdict) => report.candidates.filter((each) => each.verdict === verdict).length;
const skippedLine = ({ place, id, reason }) => el("tr", {}, [place, id, reason].map((text) => el("td", {}, text)));

document.querySelector("main").append(
  el(
    "div",
    { class: "stack" },
    el("div", { class: "title" }, el("h1", {}, report.title), el("div", { class: "chips" }, criteriaLine(report.criteria))),
    tiles(
      report.confidence
        ? tile("Surely on the front", whole(judged("on_front")), `at ${report.confidence} confidence; the bars are intervals`)
        : tile("On the front", whole(report.front_size), "no other row beats them"),
      report.confidence && tile("Undecided", whole(judged("undecided")), "the data cannot say"),
      tile("Rows compared", whole(report.total), report.where.length > 0 && `where ${report.where.join(" and ")}`),
      tile("Skipped", whole(report.skipped_count), report.skipped_count > 0 && "listed at the end"),
    ),
    report.notes.map((text) => el("p", { class: "notice" }, text)),
    figures.plots,
    figures.table,
    report.skipped_count > 0 &&
      card(
        "Skipped rows",
        grid("Table of skipped rows", ["where", "name", "why"], report.skipped.map(skippedLine)),
        report.skipped_count > report.skipped.length &&
          hint(`The first ${whole(report.skipped.length)} are listed; paretoq front --json lists them all.`),
      ),
    hint(`Made by paretoq ${report.version}. Plots by Apache ECharts.`),
  ),
);
figures.show(report.candidates);
