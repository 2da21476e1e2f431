// A finding in its text, its exception, and the list of findings.
import { addressOf, readAddress } from "./address.js";
import { badge, block, copyable, el, inline, line, plain, plural, quiet, table } from "./dom.js";
import { drawNoMatch, moreButton } from "./lists.js";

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
export function drawFinding(finding, { route, sent }, ...more) {
  return el("div", { class: "finding" },
    line(
      badge(finding.level, finding.level),
      el("code", {}, finding.rule),
      quiet(actions[finding.action] ?? finding.action),
      finding.tool && quiet("from ", el("code", {}, inline(finding.tool))),
      finding.place && quiet("in ", inline(finding.place)),
      finding.pass > 1 && quiet(`pass ${finding.pass}`),
      more),
    finding.received ? drawPair(finding, sent) : drawExcerpt(finding),
    drawException(finding.exception, route));
}

function drawPair(finding, sent) {
  const { text, whole } = finding.received;
  const label = sent ? "The model received" : "The model would have received";
  return el("div", { class: "pair" },
    labelled("The original", drawExcerpt(finding)),
    labelled(whole ? `${label}, in place of this whole earlier result` : label,
      block({ class: "received" }, !whole && finding.more_before && "…", plain(text), !whole && finding.more_after && "…")));
}

function drawException({ entry, note, in_force }, route) {
  if (in_force) return line(badge("cleaned", "excepted"), quiet("The policy in force drops this finding."));
  return el("details", {},
    el("summary", {}, "False alarm?"),
    entry && [
      el("p", { class: "quiet" }, "Add this to ", el("code", {}, "exceptions"), " on route ", el("b", {}, route), ". A route's list replaces the one in ",
        el("code", {}, "defaults"), "."),
      copyable(entry),
    ],
    note && el("p", { class: "quiet" }, note));
}

export function drawFindingList(list) {
  const { rows, total, totals } = list;
  if (total === 0) return el("div", { class: "card" }, drawNoMatch(list, "No finding in this period."));
  return [
    el("div", { id: "totals", class: "card padded scrolls" },
      table(["Level", "Rule", "Tool", "Route", "Findings", "The present policy would cut or block"], totals.map(drawTotal))),
    el("p", { class: "quiet" }, `${plural(total, "distinct finding")} among the requests in memory: injections first, then the most frequent. Texts that differ only in a number count as one.`),
    rows.map((row) =>
      el("div", { class: "card padded group" },
        drawFinding(row.finding, row,
          el("span", { class: "end" },
            quiet(`${plural(row.count, "time")} on ${row.route}`, row.texts > 1 && `, with ${row.texts.toLocaleString()} different numbers`, " · "),
            el("a", { href: addressOf("decisions", row.decision) }, "latest request"))))),
    moreButton(list),
  ];
}

function drawTotal({ level, rule, tool, route, count, still_cut }) {
  const { filters } = readAddress();
  const narrowed = addressOf("findings", "", { ...filters, route, search: `${rule} ${tool}`.trim() });
  return [badge(level, level), el("a", { href: narrowed }, el("code", {}, rule)), tool ? el("code", {}, inline(tool)) : quiet("none"), route, count.toLocaleString(), still_cut.toLocaleString()];
}
