// Picks the page that the address names, keeps it fresh, and says when it cannot.
// A page is {title, node, refresh, dispose?}. `refresh` resolves to true while there is work to watch.
import { key } from "./api.js";
import { frontierPage } from "./frontier.js";
import { frontiersPage } from "./frontiers.js";
import { jobsPage } from "./jobs.js";
import { keyPage } from "./key.js";
import { servicePage } from "./service.js";
import { el, update } from "./shared/dom.js";

const BUSY_MS = 1000;
const IDLE_MS = 3000;
const REFUSAL_MS = 8000;

const main = document.querySelector("main");
const forget = document.getElementById("forget");
const troubles = { polling: "", action: "" };
let page, timer, refusalTimer;
let polls = Promise.resolve();

function tell(kind, text) {
  troubles[kind] = text;
  update(document.getElementById("trouble"), Object.values(troubles).map((each) => each && el("p", {}, each)));
}

// One after another, so that a slow answer never overwrites a newer one.
function refresh() {
  const polled = page;
  polls = polls.then(() => polled === page && poll(polled));
}

async function poll(polled) {
  clearTimeout(timer);
  if (!polled.refresh || document.hidden) return;
  let busy = false;
  try {
    busy = await polled.refresh();
    tell("polling", "");
  } catch (error) {
    if (polled !== page) return;
    if (error.status === 401) return askForKey();
    tell("polling", `${error.message}. What is shown may be out of date; trying again.`);
  }
  timer = setTimeout(refresh, busy ? BUSY_MS : IDLE_MS);
}

async function act(request) {
  clearTimeout(refusalTimer);
  try {
    await request;
    tell("action", "");
  } catch (error) {
    tell("action", `That did not work: ${error.message}.`);
    refusalTimer = setTimeout(() => tell("action", ""), REFUSAL_MS);
  }
  refresh();
}

function open(next) {
  page?.dispose?.();
  page = next;
  polls = Promise.resolve();
  document.title = `${page.title} · paretoq`;
  forget.hidden = !key.get();
  tell("polling", "");
  main.replaceChildren(page.node);
  refresh();
}

function askForKey() {
  const refused = Boolean(key.get());
  key.forget();
  open(keyPage(refused, navigate));
  main.querySelector("input").focus();
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function route() {
  const [, named, name] = location.hash.split("/");
  const section = ["jobs", "service"].includes(named) ? named : "frontiers";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  if (section === "jobs") open(jobsPage({ act, refresh }));
  else if (section === "service") open(servicePage());
  else open(name ? frontierPage(decoded(name), { act }) : frontiersPage());
}

function navigate() {
  route();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

forget.onclick = () => {
  key.forget();
  navigate();
};
addEventListener("hashchange", navigate);
document.addEventListener("visibilitychange", refresh);
route();
