// The list of decisions, and one decision in full.
import { badge, el, empty, line, part, plain, plural, quiet } from "./dom.js";
import { drawExcerpt, drawFinding } from "./findings.js";

function verdict({ verdict, mode, code }) {
  if (verdict === "passed") return code ? badge("suspect", "failed") : badge("passed", "passed");
  return mode === "monitor" ? badge(`${verdict} would`, `would be ${verdict}`) : badge(verdict, verdict);
}

export function drawList({ rows, total, chosen }) {
  if (total === 0) return empty("No request matches. New ones appear here as they finish.");
  return [
    el("ul", { class: "rows" }, rows.map((row) => el("li", {}, drawRow(row, row.id === chosen)))),
    el("p", { class: "count" }, rows.length < total && `The newest ${rows.length} of `, `${plural(total, "request")} kept in memory`),
  ];
}

function drawRow(row, chosen) {
  const notes = [
    row.code,
    row.injections && plural(row.injections, "injection"),
    row.suspects && plural(row.suspects, "suspect"),
    row.calls && plural(row.calls, "flagged call"),
    row.unchecked && `unchecked: ${row.unchecked.join(", ")}`,
  ];
  // One tab stop for the whole list: the arrow keys move within it.
  return el("a", { class: "row", href: `#decisions/${row.id}`, tabindex: chosen ? 0 : -1, ...(chosen && { "aria-current": "true" }) },
    line(
      el("time", { class: "quiet", datetime: row.time }, new Date(row.time).toLocaleTimeString()),
      verdict(row),
      el("b", {}, row.route || "no route"),
      el("span", { class: "quiet end" }, notes.filter(Boolean).join(" · "))),
    el("div", { class: "gist" }, plain(row.gist || row.request)));
}

export function drawDecision(d) {
  const found = d.injections + d.suspects;
  return [
    part(
      line(verdict(d), el("h2", {}, plain(d.request)), el("code", { class: "quiet end" }, d.id)),
      facts({
        Time: new Date(d.time).toLocaleString(),
        Route: d.route ? `${d.route} (${d.mode})` : "none",
        Status: d.status,
        Passages: d.passages,
        Added: `${d.added_ms.toFixed(2)} of ${d.duration_ms.toFixed(2)} ms`,
      }),
      d.reason && el("p", {}, d.code && [el("code", {}, d.code), ": "], plain(d.reason))),
    found > 0 && part(
      el("h3", {}, d.findings.length < found && `The newest ${d.findings.length} of `, plural(found, "finding")),
      d.findings.map((finding) => drawFinding(finding, d.route))),
    d.checks.length > 0 && part(el("h3", {}, "Flagged calls"), d.checks.map(drawCheck)),
    d.perturb && d.perturb.outcome !== "not_needed" && drawPerturb(d),
    d.gaps && part(el("h3", {}, "Not checked"), d.gaps.map((gap) => line(el("code", {}, gap.kind), quiet(plain(gap.place))))),
  ];
}

function facts(values) {
  const pairs = Object.entries(values).map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, String(value))));
  return el("dl", { class: "facts" }, pairs);
}

function drawCheck(check) {
  return [
    line(badge(check.action === "block" ? "blocked" : "suspect", check.check), el("span", {}, plain(check.reason))),
    check.value && el("pre", {}, plain(check.value)),
  ];
}

function drawPerturb({ perturb, lacked, mode }) {
  const asked = perturb.extra_calls > 0;
  return part(
    el("h3", {}, `Perturb: ${perturb.outcome}`),
    asked && facts({
      Compared: perturb.compare,
      "Extra calls": perturb.extra_calls,
      "Extra tokens": perturb.extra_tokens,
      Repeats: perturb.repeats,
      Served: perturb.served ?? "nothing",
    }),
    mode === "monitor" && quiet("Monitor asks no variants, so it cannot tell whether the answers would differ."),
    (perturb.variants ?? []).map((variant, i) =>
      el("div", { class: "finding variant" },
        el("b", {}, `Variant ${i + 1}, without:`),
        lacked[i].map(drawExcerpt),
        (variant.differences ?? []).map((difference) => line(badge("blocked", difference.kind), el("span", {}, plain(difference.detail)))),
        variant.error && line(badge("suspect", "failed"), el("span", {}, plain(variant.error))),
        asked && !variant.differences && !variant.error && quiet("No difference from the primary's answer."))));
}
