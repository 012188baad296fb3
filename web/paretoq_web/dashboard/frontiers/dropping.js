// Files that are dropped on a page.
import { addressOf, go } from "../shared/address.js";
import { useLayoutEffect } from "../shared/dom.js";

// Those that were dropped on another page, until the form takes them.
let handedOn = [];

// Anywhere on the page, because a browser would otherwise leave it to show the file.
// A layout effect, because a plain one would listen only some time after the page is in view.
function useDrop(take) {
  useLayoutEffect(() => {
    const ended = new AbortController();
    for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault(), ended);
    addEventListener("drop", ({ dataTransfer }) => take([...dataTransfer.files]), ended);
    return () => ended.abort();
  }, []);
}

export function useDropForForm(path) {
  useDrop((files) => {
    handedOn = files;
    if (files.length) go(addressOf(path));
  });
}

export function useDroppedFiles(take) {
  useDrop(take);
  useLayoutEffect(() => take(handedOn.splice(0)), []);
}
