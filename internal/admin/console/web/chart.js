// Requests over time, as stacked bars.
import { el, line, plural, quiet, toneOf } from "./dom.js";

const actions = ["cleaned", "retried", "asked", "blocked"];
// No recording holds these, so their counts begin with the process.
const uninspected = ["not inspected", "not inspected and failed"];
const outcomes = [...uninspected, "passed", "failed", ...actions.flatMap((action) => [action, `would be ${action}`])];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const count = (bar, outcome) => bar.outcomes?.find((c) => c.outcome === outcome)?.requests ?? 0;
const requests = (bar) => sum(outcomes.map((outcome) => count(bar, outcome)));

export function drawChart({ bars, routes }) {
  const peak = Math.max(...bars.map(requests));
  const width = bars[1].minute - bars[0].minute;
  const format = { hour: "numeric", minute: "2-digit", ...(width >= 24 && { weekday: "short" }) };
  const clock = (bar) => new Date(bar.minute * 60000).toLocaleString([], format);
  const total = (outcome) => {
    const n = sum(bars.map((bar) => (outcome === "failed" ? bar.failed : count(bar, outcome))));
    if (n === 0 && outcome !== "passed") return false;
    return el("span", { class: `total ${toneOf(outcome)}` },
      el("b", {}, n.toLocaleString()), ` ${outcome}`, uninspected.includes(outcome) && quiet(" since the start"));
  };
  const scale = `At most ${plural(peak, "request")} in ${plural(width, "minute")}`;
  return [
    line([...outcomes.slice(uninspected.length), ...uninspected].map(total), el("span", { class: "quiet end" }, modes(routes))),
    el("div", { class: "bars", role: "img", "aria-label": scale }, bars.map((bar) => drawBar(bar, peak, clock(bar)))),
    el("div", { class: "axis" }, quiet(clock(bars[0])), quiet(peak > 0 && scale), quiet("now")),
  ];
}

function modes(routes) {
  const monitored = routes.filter((route) => route.mode === "monitor");
  if (monitored.length > 0) return `Now in monitor: ${monitored.map((route) => route.name).join(", ")}`;
  if (routes.length === 0) return "The policy no longer has this route.";
  return routes.length === 1 ? `The route now enforces. ${routes[0].does}` : "Every route now enforces.";
}

function drawBar(bar, peak, time) {
  const present = outcomes.filter((outcome) => count(bar, outcome) > 0);
  const blocks = present.map((outcome) => {
    const block = el("div", { class: toneOf(outcome) });
    block.style.height = `${(100 * count(bar, outcome)) / peak}%`;
    return block;
  });
  const summary = present.map((outcome) => `${count(bar, outcome)} ${outcome}`).join(", ");
  return el("div", { class: "bar", title: `${time}: ${summary || "no requests"}` }, blocks);
}
