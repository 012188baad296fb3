// The limits, the plots, the table and the chosen candidate's card, all over one view of the same rows.
import { changeView, useAddress } from "./address.js";
import { CandidateCard, RivalsAmongRows } from "./candidate.js";
import { el, stack, useMemo } from "./dom.js";
import { isLimited, isWithin, limitsCard, limitsOn } from "./limits.js";
import { compareCells, titleOf } from "./numbers.js";
import { parallelCard } from "./parallel.js";
import { rankingCard } from "./ranking.js";
import { axesOf, bestAmong, rowOf, rowsOf } from "./rows.js";
import { scatterCard } from "./scatter.js";
import { tableCard } from "./table.js";

const SIDE_BY_SIDE = 5;

// An earlier front: its `rows` within the limits, those `gone` from their place, and those `absent` altogether.
function formerOf(earlier, criteria, axes, rows) {
  const now = new Map(rows.map((row) => [row.id, row]));
  const all = (earlier?.candidates ?? []).map((each) => rowOf(each, criteria));
  const within = all.filter((row) => isWithin(row, axes));
  const stays = ({ id, cells }) =>
    now.get(id)?.rank === 1 && now.get(id).cells.every((cell, at) => !compareCells(cell, cells[at]));
  const [gone, absent] = [
    within.filter((row) => !stays(row)),
    within.filter(({ id, tags }) => !now.has(id) && tags.length),
  ];
  return { label: earlier?.label, all, rows: within, gone, absent };
}

function useView({ criteria, candidates, earlier }) {
  const { query } = useAddress();
  const rows = useMemo(() => rowsOf(candidates, criteria), [candidates, criteria]);
  const scales = JSON.stringify([...query].filter(([name]) => /^(min|max|log)\./.test(name)));
  const filtered = useMemo(() => {
    const axes = axesOf(criteria, [...rows, ...(earlier?.candidates ?? []).map((each) => rowOf(each, criteria))]).map(
      (axis) => {
        const log = query.get(`log.${axis.name}`);
        return { ...axis, ...limitsOn(axis, query), log: log === null ? axis.log : log === "1" };
      },
    );
    const within = rows.filter((row) => isWithin(row, axes));
    const limited = axes.some(isLimited);
    const best = limited ? bestAmong(within) : new Set(rows.filter((row) => row.rank === 1));
    return { axes, within, best, limited, former: formerOf(earlier, criteria, axes, rows) };
  }, [rows, earlier, scales]);
  const chosenId = query.get("candidate");
  const choose = ({ id }) => changeView({ candidate: id === chosenId ? "" : id });
  return { query, rows, ...filtered, chosenId, choose };
}

// A candidate has `id`, `values` and `rank`, and may have `tags`, `crowding`, `metadata`, `intervals`, `verdict` and `verdict_text`.
// `earlier` is {label, candidates}. `thinned` says that some candidates are missing. `actions` go on the chosen one's card.
export function Explorer(props) {
  const {
    idLabel = "name",
    thinned,
    searching,
    Rivals = RivalsAmongRows,
    actions,
    absence = "There is no such row here.",
  } = props;
  const view = { ...useView(props), idLabel, thinned, searching };
  const count = view.axes.length;
  return stack(
    count === 1
      ? rankingCard(view)
      : el("div", { class: count <= SIDE_BY_SIDE ? "columns" : "stack" }, scatterCard(view), parallelCard(view)),
    limitsCard(view),
    view.chosenId !== null && el(CandidateCard, { key: `card ${view.chosenId}`, view, Rivals, actions, absence }),
    tableCard(view),
  );
}

export const criteriaLine = (criteria) =>
  el(
    "div",
    { class: "chips" },
    criteria.map((criterion) =>
      el(
        "span",
        { class: "chip" },
        el("small", {}, criterion.direction === "maximize" ? "max " : "min "),
        titleOf(criterion),
      ),
    ),
  );
