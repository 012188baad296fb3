// Stores what was read from a file, in a new frontier or in one that exists, and has it ranked.
import { get, post, put, remove } from "../api.js";

// Past this many criteria, an exact hypervolume of a few hundred candidates takes from seconds to hours.
export const MOST_EXACT = 9;
export const NIGHTLY = "0 2 * * *";
export const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const addCandidates = (name, { candidates, failed, units, reading }) =>
  post(["frontiers", name, "candidates"], { candidates, failed, units, reading }, { recompute: true });

// The names that this page has begun to make. A failure may have left such a frontier behind, which a second try takes over.
const begun = new Set();

export async function createFrontier(name, { criteria, byCase, nightly, worst }, read) {
  if (name.includes("/") || !name.replace(/[. ]/g, "")) throw new Error("A name needs more than dots, and no /");
  const path = ["frontiers", name];
  // PUT would replace the settings of one that exists.
  if (!begun.has(name) && (await get(["frontiers"])).frontiers.some((each) => each.name === name))
    throw new Error(`There is a frontier ${name} already. Pick another name, or add the file on its page`);
  const reference = criteria.map((each) => [each.name, worst.get(each.name)?.trim()]).filter(([, text]) => text);
  begun.add(name);
  await put(path, {
    criteria,
    reference: reference.length ? Object.fromEntries(reference) : null,
    confidence: byCase ? 0.95 : null,
    method: criteria.length > MOST_EXACT ? "estimate" : null,
    schedule: nightly ? { cron: NIGHTLY, timezone } : null,
  });
  try {
    const added = await addCandidates(name, read);
    begun.delete(name);
    return added;
  } catch (error) {
    await remove(path).then(
      () => begun.delete(name),
      () => null,
    );
    throw error;
  }
}
