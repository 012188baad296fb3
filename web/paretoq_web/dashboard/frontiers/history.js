// A frontier over time, and the choice of a generation.
import { changeView } from "../shared/address.js";
import { axisStyle, Plot, tooltipOf } from "../shared/chart.js";
import { card, el, field, hint, select } from "../shared/dom.js";
import { brief, figure, inUnit, whole } from "../shared/numbers.js";
import { dated } from "../times.js";
import { gain } from "../words.js";
import { MOST_GENERATIONS } from "./generations.js";

const choose = (generation) => changeView({ generation, page: "" });

export function generationPicker({ history, chosen }) {
  const label = (each) => `${each.generation} · ${dated(each.created_at)} · +${each.entered_count} −${each.left_count}`;
  const choices = history.generations.map((each) => [String(each.generation), label(each)]);
  const unlisted = chosen && chosen < history.generations.at(-1).generation ? [String(chosen)] : [];
  return field(
    "Generation",
    select("Generation", String(chosen ?? ""), [["", "the latest"], ...choices, ...unlisted], choose),
  );
}

function historyOption(generations, shown, colours) {
  const style = axisStyle(colours);
  const formatter = ([{ dataIndex }]) => {
    const each = generations[dataIndex];
    return tooltipOf(`Generation ${each.generation}`, [
      ["made", dated(each.created_at)],
      ["hypervolume", `${figure(each.hypervolume)} ${gain(each)}`],
      ["on the front", whole(each.front_size)],
    ]);
  };
  const marked = { symbolSize: 12, itemStyle: { color: colours.chosen } };
  const data = generations.map((each) => ({
    value: each.hypervolume,
    ...(each.generation === shown.generation && marked),
  }));
  return {
    grid: { left: 8, right: 16, top: 12, bottom: 8 },
    xAxis: {
      ...style,
      type: "category",
      name: "generation",
      nameLocation: "middle",
      nameGap: 26,
      axisLabel: { color: colours.muted },
      data: generations.map((each) => each.generation),
    },
    yAxis: { ...style, type: "value", scale: true, splitNumber: 4 },
    tooltip: { trigger: "axis", formatter },
    series: [{ type: "line", color: colours.accent, symbol: "circle", symbolSize: 7, data }],
  };
}

export function historyCard({ history, shown }, axes) {
  const generations = history.generations.toReversed();
  const references = new Set(
    generations.filter((each) => each.reference).map((each) => JSON.stringify(each.reference)),
  );
  const point = Object.entries(shown.reference ?? {}).map(
    ([criterion, value]) =>
      `${criterion} ${inUnit(
        brief(value),
        axes.find(({ name }) => name === criterion),
      )}`,
  );
  return card(
    "Hypervolume over time",
    el(Plot, {
      label: "Hypervolume of each generation",
      size: { height: "180px" },
      option: (colours) => historyOption(generations, shown, colours),
      events: { click: ({ dataIndex }) => choose(generations[dataIndex].generation) },
      inputs: [history, shown],
    }),
    hint(
      point.length > 0 && `The volume that the front dominates, up to ${point.join(", ")}. More is better. `,
      references.size > 1 && "The reference has changed, so not all generations can be compared. ",
      history.next_cursor && `The latest ${whole(MOST_GENERATIONS)} generations are drawn.`,
    ),
  );
}
