// Requests over time, as stacked bars.
import { el, line, plural, quiet } from "./dom.js";

const verdicts = ["passed", "cleaned", "blocked"];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const requests = (bar) => sum(verdicts.map((verdict) => bar[verdict]));
const clock = (bar) => new Date(bar.minute * 60000).toLocaleTimeString([], { timeStyle: "short" });

export function drawChart({ bars, routes }) {
  const peak = Math.max(...bars.map(requests));
  const width = bars[1].minute - bars[0].minute;
  const monitored = routes.filter((route) => route.mode === "monitor");
  const would = monitored.length > 0 && monitored.length === routes.length;
  const total = (verdict) =>
    el("span", { class: `total ${verdict}` },
      el("b", {}, sum(bars.map((bar) => bar[verdict])).toLocaleString()),
      would && verdict !== "passed" ? ` would be ${verdict}` : ` ${verdict}`);
  const scale = `At most ${plural(peak, "request")} in ${plural(width, "minute")}`;
  return [
    line(verdicts.map(total), el("span", { class: "quiet end" }, note(routes, monitored))),
    el("div", { class: "bars", role: "img", "aria-label": scale }, bars.map((bar) => drawBar(bar, peak))),
    el("div", { class: "axis" }, quiet(clock(bars[0])), quiet(peak > 0 && scale), quiet("now")),
  ];
}

function note(routes, monitored) {
  if (monitored.length > 0) {
    return `In monitor: ${monitored.map((route) => route.name).join(", ")}. Counted as enforce would act.`;
  }
  return routes.length === 1 ? `Enforcing: ${routes[0].does}` : "Every route enforces.";
}

function drawBar(bar, peak) {
  const title = `${clock(bar)}: ${verdicts.map((verdict) => `${bar[verdict]} ${verdict}`).join(", ")}`;
  const blocks = verdicts.filter((verdict) => bar[verdict] > 0).map((verdict) => {
    const block = el("div", { class: verdict });
    block.style.height = `${(100 * bar[verdict]) / peak}%`;
    return block;
  });
  return el("div", { class: "bar", title }, blocks);
}
