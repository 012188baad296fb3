// What can be done with one candidate, from its card.
import { Action } from "../actions.js";
import { post, put, remove } from "../api.js";
import { addressOf, changeView } from "../shared/address.js";
import { el } from "../shared/dom.js";
import { linkButton } from "../words.js";

export function CandidateActions({ frontier, id, isRanked }) {
  const { name, shipped, source } = frontier;
  const path = ["frontiers", name];
  // The page shows a generation, so it would go on showing what is no longer so.
  const recomputed = (text) => () => post([...path, "recompute"]).then(() => text);
  const ship = (chosen, text) => () => put([...path, "shipped"], { id: chosen }).then(recomputed(text));
  const forgetting = shipped && `The values that ${shipped} was shipped with are forgotten.`;
  const removal = async () => {
    await remove([...path, "candidates"], { id });
    changeView({ candidate: "", generation: "" });
    return recomputed(`Removed ${id}.`)();
  };
  const sides = shipped && shipped !== id ? { baseline: shipped, challenger: id } : { baseline: id };
  return el(
    "div",
    { class: "actions" },
    linkButton(addressOf([...path, "history"], { candidate: id }), "History"),
    isRanked && linkButton(addressOf([...path, "compare"], sides), "Compare"),
    isRanked &&
      el(
        Action,
        id === shipped
          ? {
              verb: "Stop shipping",
              pendingVerb: "Saving",
              subject: id,
              warning: forgetting,
              run: ship(null, "Nothing is shipped now."),
            }
          : {
              verb: "Ship",
              pendingVerb: "Shipping",
              subject: id,
              warning: forgetting,
              run: ship(id, `Shipped ${id}.`),
            },
      ),
    isRanked &&
      el(Action, {
        verb: "Remove",
        pendingVerb: "Removing",
        subject: id,
        warning: `Its values and results go, and its history stays. This cannot be undone.${source ? " A row of the source stays until it leaves its file." : ""}`,
        run: removal,
      }),
  );
}
