// A finding in its text, its exception, and the list of findings.
import { addressOf, readAddress } from "./address.js";
import { badge, block, copyable, el, inline, line, plain, plural, quiet, table, warning } from "./dom.js";
import { moreButton, widenButton } from "./lists.js";

export const labelled = (label, content) => el("div", { class: "labelled" }, quiet(label), content);

export function drawExcerpt(finding) {
  return block({ class: "excerpt" },
    finding.more_before && "…",
    plain(finding.before),
    el("mark", { class: finding.level }, plain(finding.text)),
    finding.cut && el("span", { class: "unseen" }, "the console keeps only the start"),
    plain(finding.after),
    finding.more_after && "…");
}

const actions = {
  perturb: "left in, watched",
  allow: "left in",
  kept: "kept, since the agent may write this text back to a file",
};

/** sent says that the model got the cleaned text; otherwise it only would have. */
export function drawFinding(finding, { route, route_now, sent, mode }, ...more) {
  return el("div", { class: "finding" },
    line(
      badge(finding.level, finding.level),
      el("code", {}, finding.rule),
      quiet(actions[finding.action] ?? finding.action),
      finding.tool && quiet("from ", el("code", {}, inline(finding.tool))),
      !finding.tool && finding.author && quiet(`written by: ${finding.author}`),
      finding.place && quiet("in ", inline(finding.place)),
      finding.pass > 1 && quiet(`pass ${finding.pass}`),
      finding.repeats && quiet(plural(finding.repeats + 1, "time")),
      more),
    finding.received ? drawPair(finding, sent, mode) : drawExcerpt(finding),
    drawException(finding.exception, route_now || route));
}

function drawPair(finding, sent, mode) {
  const { text, whole, more_before, more_after } = finding.received;
  const unsent = mode === "monitor" ? "The model would have received" : "After cleaning (no model answered it)";
  const label = sent ? "The model received" : unsent;
  return el("div", { class: "pair" },
    labelled("The original", drawExcerpt(finding)),
    labelled(whole ? `${label}, in place of this whole earlier result` : label,
      block({ class: "received" }, more_before && "…", plain(text), more_after && "…")));
}

function drawException({ entry, note, in_force }, route) {
  if (in_force) return line(badge("cleaned", "excepted"), quiet("The policy in force drops this finding."));
  return el("details", {},
    el("summary", {}, "False alarm?"),
    entry && [
      el("p", { class: "quiet" }, "Add this to ", el("code", {}, "exceptions"), " on route ", el("b", {}, route),
        ". A route's list replaces the one in ", el("code", {}, "defaults"), "."),
      copyable(entry),
    ],
    note && el("p", { class: "quiet" }, note));
}

export function drawFindingList(list) {
  const { rows, total, totals } = list;
  if (totals.length === 0) return el("div", { class: "card" }, drawNoFinding(list));
  const unknown = totals.reduce((n, row) => n + row.unknown, 0);
  return [
    unknown > 0 && warning(
      el("b", {}, `The policy's effect on ${plural(unknown, "finding")} is not known. `),
      "The console has not kept their text, or no route takes their path any more. Use llmproxy replay on a recording to be sure."),
    el("div", { id: "totals", class: "card padded scrolls" },
      table(["Level", "Rule", "Tool", "Route", "Findings", "The present policy would cut or block"], totals.map(drawTotal))),
    el("p", { class: "quiet" }, `${plural(total, "distinct finding")} in this period: injections first, then the most frequent. `,
      "Texts that differ only in a number count as one."),
    rows.map((row) =>
      el("div", { class: "card padded group" },
        drawFinding(row.finding, row,
          el("span", { class: "end" },
            quiet(`${plural(row.count, "time")} on ${row.route}`, row.texts > 1 &&
              `, with ${row.texts.toLocaleString()}${row.more_texts ? " or more" : ""} different numbers`, " · "),
            el("a", { href: addressOf("decisions", row.decision) }, "latest request"))))),
    moreButton(list),
  ];
}

function drawNoFinding({ search, route, show }) {
  const narrowed = route || ["injection", "suspect", "kept"].includes(show);
  const text = `No finding in this period${search ? " has these words" : ""}${narrowed ? " under this Route and Show" : ""}.`;
  return el("p", { class: "empty" }, text, widenButton());
}

function drawTotal({ level, rule, tool, route, count, still_cut, unknown }) {
  const { filters } = readAddress();
  const narrowed = addressOf("findings", "", { ...filters, route, search: `${rule} ${tool}`.trim() });
  return [
    badge(level, level),
    el("a", { href: narrowed }, el("code", {}, rule)),
    tool ? el("code", {}, inline(tool)) : quiet("none"),
    route,
    count.toLocaleString(),
    still_cut.toLocaleString() + (unknown > 0 ? `, and perhaps ${unknown.toLocaleString()} more` : ""),
  ];
}
