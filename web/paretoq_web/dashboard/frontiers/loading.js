// Loads a frontier for each of its pages, and keeps it fresh.
import { get, ifMissing } from "../api.js";
import { BUSY_MS, IDLE_MS, useLive } from "../live.js";
import { addressOf } from "../shared/address.js";
import { el, link, stack } from "../shared/dom.js";
import { heading, loading, missing, unfinished } from "../words.js";

// Its `axes` are its criteria with their units.
async function readFrontier(name) {
  const [frontier, units] = await Promise.all([get(["frontiers", name]), get(["frontiers", name, "units"])]);
  return { ...frontier, axes: frontier.criteria.map((each) => ({ ...each, ...units[each.name] })) };
}

// A page that is drawn only once there is a frontier. `View` gets it as `frontier`.
export const frontierPage =
  (View) =>
  ({ name }) => {
    const pace = (frontier) => (unfinished(frontier?.last_run?.status) ? BUSY_MS : IDLE_MS);
    const { data: frontier } = useLive(() => readFrontier(name).catch(ifMissing), [], pace);
    if (frontier) return el(View, { frontier });
    return stack(heading(name), frontier === null ? missing("frontier", "frontiers") : loading());
  };

export const headingUnder = ({ name }, title) =>
  heading(title, el("p", {}, "in ", link(addressOf(["frontiers", name]), name)));
