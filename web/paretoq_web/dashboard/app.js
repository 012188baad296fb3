// The frame of every page: who is signed in, what is wrong with the service, and the page that the address names.
import { Question, Said, said } from "./actions.js";
import { get, key } from "./api.js";
import { DeliveriesPage } from "./deliveries.js";
import { CandidateHistoryPage } from "./frontiers/candidate-history.js";
import { CombinePage } from "./frontiers/combine.js";
import { ComparePage } from "./frontiers/compare.js";
import { AddFilePage, NewFrontierPage } from "./frontiers/form.js";
import { FrontiersPage } from "./frontiers/list.js";
import { FrontierPage } from "./frontiers/page.js";
import { SettingsPage } from "./frontiers/settings.js";
import { BatchPage } from "./jobs/batch.js";
import { JobPage } from "./jobs/job.js";
import { JobsPage } from "./jobs/overview.js";
import { troubles, useLive } from "./live.js";
import { ServicePage } from "./service.js";
import { addressOf, useAddress } from "./shared/address.js";
import { button, el, render, stack, useLayoutEffect, useRef, useState } from "./shared/dom.js";
import { SignIn } from "./sign-in.js";
import { setClock } from "./times.js";
import { loading, withCode } from "./words.js";

const PAGES_OF_A_FRONTIER = new Map([
  ["add", AddFilePage],
  ["combine", CombinePage],
  ["compare", ComparePage],
  ["history", CandidateHistoryPage],
  ["settings", SettingsPage],
]);
// The status is quick to give, so a service that takes this long over it hangs.
const PATIENCE_MS = 4000;

// The entry of the menu, the page, and what the path tells it.
function routeOf([section, id, more]) {
  if (section === "jobs") return ["Jobs", id ? JobPage : JobsPage, { id }];
  if (section === "batches") return ["Jobs", id ? BatchPage : JobsPage, { id }];
  if (section === "service") return ["Service", ServicePage, {}];
  if (section === "deliveries") return ["Service", DeliveriesPage, {}];
  if (section === "new") return ["Frontiers", NewFrontierPage, {}];
  if (!id) return ["Frontiers", FrontiersPage, {}];
  return ["Frontiers", PAGES_OF_A_FRONTIER.get(more) ?? FrontierPage, { name: id }];
}

function topBar(current, owner, signOut) {
  const entry = (name) =>
    el("a", { href: addressOf([name.toLowerCase()]), "aria-current": name === current ? "page" : null }, name);
  const who = key.get()
    ? ["Signed in as ", el("strong", {}, owner)]
    : ["Owner ", el("strong", {}, owner), ", no key needed"];
  return el(
    "header",
    { id: "top" },
    el(
      "div",
      {},
      el(
        "span",
        { class: "brand" },
        el("img", { src: "static/icon.svg", alt: "", width: 22, height: 22 }),
        el("span", {}, "paretoq"),
      ),
      el("nav", { "aria-label": "Pages" }, ["Frontiers", "Jobs", "Service"].map(entry)),
      el(
        "span",
        { class: "group end" },
        owner && el("small", {}, who),
        key.get() && signOut && button("Forget key", signOut),
      ),
    ),
  );
}

function diagnosis({ findings }) {
  const faults = findings.filter(({ level }) => level !== "ok");
  const kind = faults.some(({ level }) => level === "problem") ? "notice bad" : "notice";
  const item = ({ message }) => el("li", {}, withCode(message[0].toUpperCase() + message.slice(1)));
  return (
    faults.length > 0 &&
    el("section", { class: kind, "aria-label": "What is wrong with the service" }, el("ul", {}, faults.map(item)))
  );
}

async function readStatus() {
  const status = await get(["status"]);
  setClock(status.now);
  return status;
}

function Pages({ signOut }) {
  const { path } = useAddress();
  const { data: status } = useLive(readStatus, [], undefined, PATIENCE_MS);
  const errors = [...troubles.use().values()];
  const [entry, Page, props] = routeOf(path);
  const [main, place] = [useRef(), addressOf(path)];
  const refused = errors.some((error) => error.status === 401);
  useLayoutEffect(() => {
    if (refused) signOut(Boolean(key.get()));
  }, [refused]);
  useLayoutEffect(() => {
    main.current.focus({ preventScroll: true });
    scrollTo(0, 0);
    if (said.get()?.error) said.set(null);
  }, [place]);
  const complaint = (message) => el("p", {}, `${message}. What is shown may be out of date; trying again.`);
  return [
    topBar(entry, status?.quota.owner, () => signOut(false)),
    el(
      "div",
      { id: "trouble", role: "alert" },
      !refused && [...new Set(errors.map(({ message }) => message))].map(complaint),
    ),
    el(
      "main",
      { tabIndex: -1, ref: main },
      status ? stack(diagnosis(status), el(Page, { key: place, status, ...props })) : loading(),
    ),
    el(Said, { heard: status }),
    el(Question),
  ];
}

function App() {
  const [gate, setGate] = useState(null);
  const signOut = (refused) => {
    key.forget();
    said.set(null);
    setGate({ refused });
  };
  if (!gate) return el(Pages, { signOut });
  return [topBar(), el("main", {}, el(SignIn, { refused: gate.refused, done: () => setGate(null) }))];
}

render(el(App), document.body);
