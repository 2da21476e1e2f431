// Which view is shown, when it is fetched again, and what the controls do.
import { drawChart } from "./chart.js";
import { drawDecision, drawList } from "./decisions.js";
import { api, byId, el, empty, fill, plural, update, warning } from "./dom.js";
import { drawDistinct, drawTrial } from "./findings.js";

const refreshEvery = 3000;
const filters = byId("filters");
const tryForm = byId("try-form");
const list = byId("decision-list");

// The number of the newest refresh. The answers to an older one are dropped.
let turn = 0;
let lastReload;

/** The address is #view or #decisions/id. */
function place() {
  const [view, id] = location.hash.slice(1).split("/");
  return { view: ["findings", "try"].includes(view) ? view : "decisions", id };
}

/** In the background it leaves alone what is being read, unless the policy has changed. */
async function refresh({ background } = {}) {
  const mine = ++turn;
  const { view, id } = place();
  const query = Object.fromEntries(new FormData(filters));
  try {
    const [overview, rows] = await Promise.all([api("overview", query), view !== "try" && api(view, query)]);
    const chosen = view === "decisions" && (id ?? rows.rows[0]?.id);
    const decision = chosen && (await api(`decisions/${encodeURIComponent(chosen)}`).catch((error) => ({ error: error.message })));
    if (mine !== turn) return;
    showOverview(overview, query.route);
    const paused = background && reading() && overview.reload.time === lastReload;
    byId("live-label").textContent = paused ? "Paused while you read" : "Live";
    lastReload = overview.reload.time;
    if (paused) return;
    if (view === "findings") update(byId("finding-list"), rows, drawDistinct);
    if (view === "decisions") showDecisions(rows, chosen, decision);
  } catch (error) {
    if (mine === turn) update(byId("warnings"), error.message, warning);
  }
}

function showOverview({ version, reload, routes, chart }, route) {
  byId("version").textContent = version;
  const names = routes.map((r) => r.name);
  offer(filters.elements.route, ["", ...names]);
  offer(tryForm.elements.route, names);
  update(byId("chart"), { bars: chart, routes: routes.filter((r) => !route || r.name === route) }, drawChart);
  const warnings = routes.filter((r) => r.unscanned > 0).map((r) => [
    `Nothing was scanned on route ${r.name}. `,
    `It had ${plural(r.unscanned, "request")} in this period. If they carry untrusted text, set scan or document_markers.`,
  ]);
  if (reload.error) warnings.unshift(["The policy did not reload; the old one is in force. ", reload.error]);
  update(byId("warnings"), warnings, (all) => all.map(([title, text]) => warning(el("b", {}, title), text)));
}

function offer(select, names) {
  const value = select.value;
  update(select, names, () => names.map((name) => el("option", { value: name }, name || "All routes")));
  if (names.includes(value)) select.value = value;
}

function showDecisions(rows, chosen, decision) {
  update(list, { ...rows, chosen }, drawList);
  if (!list.querySelector("[aria-current]")) list.querySelector(".row")?.setAttribute("tabindex", 0);
  update(byId("decision"), decision ?? null, (d) => {
    if (!d) return empty("A decision's findings are shown here.");
    return d.error ? empty(d.error) : drawDecision(d);
  });
}

function navigate() {
  const { view } = place();
  for (const element of document.querySelectorAll("[data-views]")) element.hidden = !element.dataset.views.includes(view);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  refresh();
}

/** Whether a redraw would take something away from the reader. */
function reading() {
  const open = [...document.querySelectorAll("details[open], summary:focus-visible")].some((element) => element.checkVisibility());
  return open || !getSelection().isCollapsed;
}

async function keepLive() {
  if (byId("live").checked && !document.hidden) await refresh({ background: true });
  setTimeout(keepLive, refreshEvery);
}

list.addEventListener("keydown", (event) => {
  const item = event.target.closest("li");
  const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key]?.firstChild;
  if (!next) return;
  event.preventDefault();
  next.focus();
  location.replace(next.hash);
});

list.addEventListener("click", (event) => {
  if (!event.target.closest(".row")) return;
  // On a narrow window the decision is below the list.
  const below = byId("decision").offsetTop > list.offsetTop;
  if (below) byId("decision").scrollIntoView();
  if (below || event.detail === 0) byId("decision").focus({ preventScroll: true });
});

tryForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { route, tool, text } = tryForm.elements;
  fill(byId("trial"), empty("Scanning…"));
  try {
    const trial = await api("try", { route: route.value, tool: tool.value.trim() }, { method: "POST", body: text.value });
    fill(byId("trial"), drawTrial(trial, route.value));
  } catch (error) {
    fill(byId("trial"), warning(error.message));
  }
});

tryForm.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) tryForm.requestSubmit();
});
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", () => {
  // The chosen decision may not pass the new filter.
  history.replaceState(null, "", `#${place().view}`);
  refresh();
});
addEventListener("hashchange", navigate);
navigate();
setTimeout(keepLive, refreshEvery);
