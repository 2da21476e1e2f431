// Which view is shown, when it is fetched again, and what the controls do. A list holds still
// until the reader asks for the new requests; only the chart and the counts are live.
import { addressOf, readAddress } from "./address.js";
import { drawChart } from "./chart.js";
import { drawDecision, drawList } from "./decisions.js";
import { api, byId, el, empty, plural, update, warning } from "./dom.js";
import { drawFindingList } from "./findings.js";
import { drawStart } from "./lists.js";
import { clearVerdict } from "./try.js";

const pollEvery = 2000;
const pageRows = 200;
const findingFilters = ["", "injection", "suspect", "kept"];
const form = byId("filters");
const list = byId("decision-list");
const detail = byId("decision");

// The list on the page: the address that it belongs to, the newest request that it may hold, and its length.
let shown = {};
// The number of the newest load. The answers to an older one are dropped.
let turn = 0;
let lastReload;
let wasRestoring;

/** Fetches the view that the address names. Returns false if it was not drawn. */
async function load() {
  const mine = ++turn;
  const { view, id, filters } = readAddress();
  try {
    const found = view !== "try" && (await api(view, { ...filters, up_to: shown.upTo ?? 0, rows: shown.rows }));
    const chosen = view === "decisions" && (id || found.rows[0]?.id);
    const [overview, decision] = await Promise.all([
      api("overview", { ...filters, up_to: found.up_to ?? 0 }),
      chosen && api(`decisions/${encodeURIComponent(chosen)}`).catch((error) => ({ error: error.message })),
    ]);
    if (mine !== turn) return false;
    Object.assign(shown, { upTo: found.up_to, empty: found.total === 0 });
    showOverview(overview);
    byId("start").hidden = found.kept !== 0 || Boolean(id) || found.total > 0;
    const data = { ...found, ...filters };
    if (view === "findings") update(byId("finding-list"), data, drawFindingList);
    if (view === "decisions") showDecisions(data, chosen, decision);
    return true;
  } catch (error) {
    if (mine === turn) update(byId("warnings"), error.message, warning);
    return false;
  }
}

function loadNewest() {
  shown.upTo = 0;
  return load();
}

async function poll() {
  const mine = turn;
  const { view, filters } = readAddress();
  try {
    const overview = await api("overview", { ...filters, up_to: shown.upTo ?? 0 });
    if (mine !== turn) return;
    const reloaded = overview.reload.time !== lastReload || (wasRestoring && !overview.restoring);
    showOverview(overview);
    if (view === "try") return;
    if (shown.upTo === undefined || shown.empty || (byId("follow").checked && overview.newer > 0)) await loadNewest();
    else if (reloaded) await load();
  } catch (error) {
    if (mine === turn) update(byId("warnings"), error.message, warning);
  }
}

async function keepPolling() {
  if (!document.hidden) await poll();
  setTimeout(keepPolling, pollEvery);
}

function showOverview({ version, reload, routes, former, chart, newer, restoring }) {
  const { route } = readAddress().filters;
  if (reload.time !== lastReload) clearVerdict();
  lastReload = reload.time;
  wasRestoring = restoring;
  byId("version").textContent = version;
  byId("newer").disabled = newer === 0;
  byId("newer").textContent = newer === 0 ? "No new requests" : `Show ${newer.toLocaleString()} new`;
  const names = routes.map((r) => r.name);
  offer(form.elements.route, [...new Set(["", ...names, ...(former ?? []), route])], route);
  offer(byId("try-form").elements.route, names);
  update(byId("start"), routes.map((r) => ({ ...r, unscanned: 0 })), drawStart);
  update(byId("chart"), { bars: chart, routes: routes.filter((r) => !route || r.name === route) }, drawChart);
  const warnings = routes.filter((r) => r.unscanned > 0).map((r) => [
    `Nothing was scanned on route ${r.name}. `,
    `It had ${plural(r.unscanned, "request")} in this period. If they carry untrusted text, set scan or document_markers.`,
  ]);
  if (restoring) warnings.unshift(["The recording is still being read. ", "The counts of earlier requests will grow."]);
  if (reload.error) warnings.unshift(["The policy did not reload; the old one is in force. ", reload.error]);
  update(byId("warnings"), warnings, (all) => all.map(([title, text]) => warning(el("b", {}, title), text)));
}

function offer(select, names, value = select.value) {
  update(select, names, () => names.map((name) => el("option", { value: name }, name || "All routes")));
  if (names.includes(value) && select.value !== value) select.value = value;
}

function showDecisions(found, chosen, decision) {
  update(list, found, drawList);
  const rows = [...list.querySelectorAll(".row")];
  const current = rows.find((row) => row.dataset.id === chosen);
  for (const row of rows) {
    row.ariaCurrent = row === current ? "true" : null;
    // One tab stop for the whole list: the arrow keys move within it.
    row.tabIndex = row === (current ?? rows[0]) ? 0 : -1;
  }
  update(detail, decision ?? null, (d) => {
    if (!d) return empty("A decision's findings are shown here.");
    return d.error ? empty(d.error) : drawDecision(d);
  });
}

async function navigate() {
  const { view, id, filters } = readAddress();
  for (const element of document.querySelectorAll("[data-views]")) element.hidden = !element.dataset.views.includes(view);
  for (const link of document.querySelectorAll("nav a")) {
    link.href = addressOf(link.dataset.view);
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
  for (const [name, value] of Object.entries(filters)) if (form.elements[name].value !== value) form.elements[name].value = value;
  // Findings are counted apart from their requests, so the kinds of request do not narrow them.
  for (const option of form.elements.show.options) option.disabled = view === "findings" && !findingFilters.includes(option.value);
  if (view === "findings" && !findingFilters.includes(filters.show)) form.elements.show.value = "";
  if (shown.address !== addressOf(view)) {
    shown = { address: addressOf(view), rows: pageRows };
    list.querySelector(".rows")?.scrollTo(0, 0);
  }
  if ((await load()) && id && !list.querySelector(":focus-visible")) revealDecision();
}

/** On a narrow window the decision is below the list. */
function revealDecision() {
  list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (detail.offsetTop <= list.offsetTop) return;
  detail.scrollIntoView();
  detail.focus({ preventScroll: true });
}

list.addEventListener("keydown", (event) => {
  const item = event.target.closest("li");
  const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key]?.firstChild;
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (next.hash) location.replace(next.hash);
});

list.addEventListener("click", (event) => {
  const row = event.target.closest(".row");
  if (row?.hash === location.hash) revealDecision();
  if (row && event.detail === 0) detail.focus();
});

document.addEventListener("click", ({ target }) => {
  const { view, filters } = readAddress();
  const search = view === "findings" ? "" : filters.search;
  if (target.dataset.does === "widen") location.hash = addressOf(view, "", { hours: "168", search });
  if (target.dataset.does === "more") {
    shown.rows += pageRows;
    load();
  }
});

byId("newer").addEventListener("click", async () => {
  if (await loadNewest()) list.querySelector(".rows")?.scrollTo(0, 0);
});

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (!target.name) return;
  const { view, filters } = readAddress();
  // The chosen decision may not pass the new filter, so the address drops it. Typing on is one step of Back.
  const step = target.name === "search" && filters.search ? "replaceState" : "pushState";
  history[step](null, "", addressOf(view, "", { ...filters, [target.name]: target.value }));
  navigate();
});

/** Opens on the shortest period that has a request, unless the address names one. */
async function open() {
  const { idle_hours } = await api("overview").catch(() => ({}));
  const { view, id, filters } = readAddress();
  const hours = [...form.elements.hours.options].map((option) => option.value).find((value) => Number(value) >= idle_hours);
  if (idle_hours > 1 && !location.hash.includes("hours=")) history.replaceState(null, "", addressOf(view, id, { ...filters, hours }));
  navigate();
}

addEventListener("hashchange", navigate);
open();
setTimeout(keepPolling, pollEvery);
