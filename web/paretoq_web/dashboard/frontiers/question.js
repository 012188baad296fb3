// A doubt of the reader's, as a question with a button for each answer.
import { button, el } from "../shared/dom.js";
import { sentence } from "../words.js";

// The form's choices once this answer is taken. Null if no one field can take it.
function answered({ option, value }, { how }) {
  if (!option || value === null) return null;
  if (option === "candidate") return { byCase: true, how: { ...how, candidate: value, and: "" } };
  if (option === "assume") return { how: { ...how, assume: [...(how.assume ?? []), value] } };
  // The answer restates one test, and would take the place of any others.
  if (option === "where" && (!how.where || /\band\b|[,&]/i.test(how.where))) return null;
  return { how: { ...how, [option]: value } };
}

export function questionCard({ fact, outcomes, choices: answers }, choices, set) {
  const offer = (answer) => {
    const changes = answered(answer, choices);
    const take = (event) => {
      event.target.closest("main").querySelector(".findings").focus(); // this button is about to go
      set(changes);
    };
    return changes
      ? button(`Read it ${answer.meaning}`, take)
      : el("p", {}, `To read it ${answer.meaning}, use ${answer.setting}.`);
  };
  return el(
    "fieldset",
    { class: "notice" },
    el("legend", {}, "How should this be read?"),
    el("p", { role: "alert" }, sentence(fact)),
    el("p", { class: "hint" }, sentence(outcomes)),
    el("div", { class: "actions below" }, answers.map(offer)),
  );
}
