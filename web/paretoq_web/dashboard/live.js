// Keeps what a page shows fresh, and knows when it cannot.
import { store, useEffect, useState } from "./shared/dom.js";

export const BUSY_MS = 1000;
export const IDLE_MS = 3000;
const SILENCE = new Error("The service is not answering");

// The last error of each thing that cannot be loaded just now.
export const troubles = store(new Map());
const polls = new Set();

function setTrouble(source, error) {
  const next = new Map(troubles.get());
  if (error) troubles.set(next.set(source, error));
  else if (next.delete(source)) troubles.set(next);
}

export const refreshAll = () => Promise.all([...polls].map((poll) => poll()));
document.addEventListener("visibilitychange", () => document.hidden || refreshAll());

// `pace(data)` is the wait until the next load, or null if what was loaded will never change.
// `data` is undefined until there is some for these `keys`, and `last` is the newest for any. No `load`, no data.
// With `patienceMs`, a load that takes longer is a trouble already.
export function useLive(load, keys, pace = () => IDLE_MS, patienceMs = null) {
  const [state, setState] = useState({});
  const id = JSON.stringify([Boolean(load), keys]);
  useEffect(() => {
    if (!load) return;
    let timer;
    let queue = Promise.resolve();
    // One after another, so that a slow answer never overwrites a newer one.
    const poll = () => {
      queue = queue.then(once);
      return queue;
    };
    async function once() {
      clearTimeout(timer);
      if (!polls.has(poll)) return;
      const impatience = patienceMs && setTimeout(() => polls.has(poll) && setTrouble(poll, SILENCE), patienceMs);
      const { data, error } = await load().then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      clearTimeout(impatience);
      if (!polls.has(poll)) return;
      setTrouble(poll, error);
      if (!error) setState({ id, data });
      const wait = error ? IDLE_MS : pace(data);
      if (wait === null) polls.delete(poll);
      else timer = setTimeout(() => document.hidden || poll(), wait);
    }
    polls.add(poll);
    poll();
    return () => {
      polls.delete(poll);
      setTrouble(poll, null);
    };
  }, [id]);
  return { data: state.id === id ? state.data : undefined, last: state.data };
}

export const useFetched = (load, keys) => useLive(load, keys, () => null);

// A text as it was when the typing last paused.
export function useSettled(text, ms = 300) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(setSettled, ms, text);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
