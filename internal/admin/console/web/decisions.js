// The list of decisions, and one decision in full.
import { addressOf } from "./address.js";
import { drawCalls } from "./calls.js";
import { badge, block, el, inline, line, outcomeBadge, part, plain, plural, quiet, table, warning } from "./dom.js";
import { drawExcerpt, drawFinding, labelled } from "./findings.js";
import { drawNoMatch, moreButton } from "./lists.js";

function badges({ outcome, failed, status, approved, kept }) {
  return [
    outcome !== "failed" && !(approved && outcome === "passed") && outcomeBadge(outcome),
    failed && badge("failed", status >= 400 ? `failed ${status}` : "failed"),
    approved && outcomeBadge("approved"),
    kept && badge("suspect", "kept"),
  ];
}

export function drawList(list) {
  const { rows, total } = list;
  if (total === 0) return drawNoMatch(list, "No request in this period.");
  return [
    el("ul", { class: "rows" },
      rows.map((row) => el("li", {}, drawRow(row))),
      rows.length < total && el("li", { class: "more" }, moreButton(list))),
    el("p", { class: "count" }, rows.length < total && `The newest ${rows.length.toLocaleString()} of `,
      plural(total, "request"), !list.by_id && " in memory",
      list.search && list.hidden > 0 && `; the filters hide ${list.hidden.toLocaleString()} more`),
  ];
}

function drawRow(row) {
  const notes = [
    row.code,
    row.injections && plural(row.injections, "injection"),
    row.suspects && plural(row.suspects, "suspect"),
    row.flagged && plural(row.flagged, "flagged call"),
    row.stripped && `${plural(row.stripped, "link")} ${row.outcome.startsWith("would") ? "to strip" : "stripped"}`,
    row.mixed && "mixed text",
    row.unchecked?.length && `unchecked: ${row.unchecked.join(", ")}`,
  ];
  const time = new Date(row.time);
  const today = time.toDateString() === new Date().toDateString();
  return el("a", { class: "row", href: addressOf("decisions", row.id), "data-id": row.id, tabindex: -1 },
    line(
      el("time", { class: "quiet", datetime: row.time }, today ? time.toLocaleTimeString() : time.toLocaleString()),
      badges(row),
      el("b", {}, row.route || "no route"),
      el("span", { class: "quiet end" }, notes.filter(Boolean).join(" · "))),
    el("div", { class: "cause", dir: "auto" }, plain(row.cause || row.request)));
}

export function drawDecision(d) {
  const found = d.injections + d.suspects;
  const listed = d.findings.reduce((n, finding) => n + 1 + (finding.repeats ?? 0), 0);
  const extra = Object.entries(d.extra ?? {}).map(([purpose, { calls, tokens }]) =>
    `${calls} ${purpose}${tokens > 0 ? ` (${plural(tokens, "token")})` : ""}`);
  const repeated = !d.code && d.calls.some((call) => call.checks.some((check) => check.reason === d.reason));
  return [
    part(
      line(badges(d), el("h2", {}, plain(d.request)), el("code", { class: "quiet end" }, d.id)),
      facts({
        Time: new Date(d.time).toLocaleString(),
        Route: d.route ? `${d.route} (${d.mode})` : "none",
        API: d.api,
        Model: d.model,
        Status: d.status,
        Passages: d.passages,
        Added: `${d.added_ms.toFixed(2)} of ${d.duration_ms.toFixed(2)} ms`,
        "Extra calls": extra.join(", "),
        "Client's request id": d.request_id,
        Trace: d.trace_id,
      }),
      d.reason && !repeated && el("p", {}, d.code && [el("code", {}, d.code), ": "], plain(d.reason)),
      d.failed && !d.code && el("p", {}, `The upstream answered with status ${d.status}, and the client got that reply.`)),
    drawCalls(d),
    d.perturb && d.perturb.outcome !== "not_needed" && drawPerturb(d),
    found > 0 && part(
      line(
        el("h3", {}, listed < found && `${listed.toLocaleString()} of `, plural(found, "finding")),
        listed < found && el("a", { href: addressOf("findings", "", { route: d.route, hours: "168" }) }, "Findings has every text")),
      d.findings.map((finding) => drawFinding(finding, d))),
    d.stretches?.length > 0 && drawAuthors(d),
    d.gaps?.length > 0 && part(
      el("h3", {}, "Not checked"),
      d.gaps.map((gap) => line(el("code", {}, gap.kind), quiet(plain(gap.place))))),
  ];
}

function facts(values) {
  const pairs = Object.entries(values).filter(([, value]) => value !== "");
  return el("dl", { class: "facts" },
    pairs.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, inline(String(value))))));
}

/** It is open where there is something to do about it. */
function drawAuthors({ stretches, marking_hint }) {
  const rows = stretches.map(({ author, rules, place, start, end, opening = "" }) => [
    el("b", {}, author),
    rules === "narrow" ? badge("suspect", rules) : rules,
    el("span", {}, inline(opening), new TextEncoder().encode(opening).length < end - start - 2 && "…"),
    quiet(inline(place), `, bytes ${start}–${end}`),
  ]);
  return part(el("details", marking_hint ? { id: "authors", open: "" } : { id: "authors" },
    el("summary", {}, "Who wrote the latest messages"),
    table(["Author", "Rules", "Text", "Place"], rows),
    marking_hint && warning(marking_hint)));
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
        (variant.differences ?? []).map((difference) => line(badge("blocked", difference.kind), inline(difference.detail))),
        variant.differences && (variant.answer || perturb.answer) && el("div", { class: "pair" },
          labelled("The answer with that text", block({ class: "answer" }, plain(perturb.answer ?? ""))),
          labelled("The answer without it", block({ class: "answer" }, plain(variant.answer ?? "")))),
        variant.error && line(badge("failed", "failed"), inline(variant.error)),
        asked && !variant.differences && !variant.error && quiet("No difference from the primary's answer."))));
}
