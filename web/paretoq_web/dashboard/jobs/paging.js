// A live list of jobs or batches, a page at a time. The address holds the cursor of each page up to the one shown.
import { get } from "../api.js";
import { BUSY_MS, IDLE_MS, useLive } from "../live.js";
import { changeView, useAddress } from "../shared/address.js";
import { button, el } from "../shared/dom.js";
import { unfinished } from "../words.js";

// The service looks at only so many jobs a request, so filling a page may take several.
const MOST_REQUESTS = 40;

export async function readPage(path, query, limit, first) {
  const items = [];
  let [cursor, requests] = [first, 0];
  while (cursor !== null && items.length < limit && requests++ < MOST_REQUESTS) {
    const page = await get(path, { ...query, limit: limit - items.length, cursor });
    items.push(...page[path.at(-1)]);
    cursor = page.next_cursor;
  }
  return { items, next: cursor, requests };
}

// `name` is its name in the address. `id` differs for each list and page.
export function usePage(name, path, query, limit, [back, forth] = ["Newer", "Older"]) {
  const cursors =
    useAddress()
      .query.get(name)
      ?.match(/\d{1,15}/g) ?? [];
  const keys = [path, query, cursors];
  const pace = ({ items, requests }) =>
    Math.max(requests * 500, items.some(({ status }) => unfinished(status)) ? BUSY_MS : IDLE_MS);
  const { data } = useLive(() => readPage(path, query, limit, cursors.at(-1) ?? ""), keys, pace);
  const turn = (label, possible, to) => button(label, () => changeView({ [name]: to.join("-") }), { off: !possible });
  const pager =
    (data?.next || cursors.length > 0) &&
    el(
      "div",
      { class: "controls pager" },
      el("span", {}, `Page ${cursors.length + 1}`),
      el(
        "span",
        { class: "group end" },
        turn(back, cursors.length > 0, cursors.slice(0, -1)),
        turn(forth, data?.next, [...cursors, data?.next]),
      ),
    );
  return { id: JSON.stringify(keys), items: data?.items, more: Boolean(data?.next), pager };
}
