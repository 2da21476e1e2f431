// A finding in its text, its exception, and the views that are lists of findings.
import { badge, el, empty, line, part, plain, plural, quiet, warning } from "./dom.js";

export function drawExcerpt(finding) {
  return el("pre", { class: "excerpt" },
    plain(finding.before),
    el("mark", { class: finding.level }, plain(finding.text)),
    finding.cut && el("span", { class: "unseen" }, "the rest was not kept"),
    plain(finding.after));
}

export function drawFinding(finding, route, ...more) {
  return el("div", { class: "finding" },
    line(
      badge(finding.level, finding.level),
      el("code", {}, finding.rule),
      quiet(finding.action === "perturb" ? "left in, watched" : finding.action),
      finding.tool && quiet("from ", el("code", {}, plain(finding.tool))),
      finding.place && quiet("in ", plain(finding.place)),
      finding.pass > 1 && quiet(`pass ${finding.pass}`),
      more),
    drawExcerpt(finding),
    drawException(finding.exception, route));
}

function drawException({ entry, note, in_force }, route) {
  if (in_force) return line(badge("cleaned", "excepted"), quiet("The policy in force drops this finding."));
  const text = el("pre", {}, entry);
  return el("details", {},
    el("summary", {}, "False alarm?"),
    entry && [
      el("p", { class: "quiet" }, "Add this to ", el("code", {}, "exceptions"), " on route ", el("b", {}, route), ". A route's list replaces the one in ",
        el("code", {}, "defaults"), "."),
      el("div", { class: "entry" }, text, copyButton(text)),
    ],
    note && el("p", { class: "quiet" }, note));
}

function copyButton(source) {
  const button = el("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(source);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // Over plain HTTP, only localhost gets the clipboard.
      button.textContent = "Press Ctrl+C";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  return button;
}

export function drawDistinct({ rows, total }) {
  if (total === 0) return empty("No finding in the requests that match.");
  const shown = rows.length < total ? `The first ${rows.length} of ` : "";
  return [
    el("p", { class: "quiet" }, `${shown}${plural(total, "distinct finding")} in the kept requests: injections first, then the most frequent.`),
    rows.map((row) =>
      el("div", { class: "card padded" },
        drawFinding(row.finding, row.route,
          el("span", { class: "end" }, quiet(`${plural(row.count, "time")} on ${row.route} · `),
            el("a", { href: `#decisions/${row.decision}` }, "latest request"))))),
  ];
}

export function drawTrial(trial, route) {
  const { rows, total } = trial.findings;
  return [
    part(
      line(trialVerdict(trial), quiet(total === 0 ? "No findings" : plural(total, "finding"), rows.length < total && `; the first ${rows.length} are shown`)),
      trial.error && warning("Findings may be missing: ", trial.error),
      trial.skipped && warning("This route does not scan this tool's results, so in real traffic the text passes as it is.")),
    total > 0 && part(rows.map((finding) => drawFinding(finding, route))),
    trial.changed && trial.status === "clean" && part(el("h3", {}, "What the model would get"), el("pre", { id: "cleaned" }, plain(trial.cleaned))),
  ];
}

function trialVerdict({ status, changed }) {
  if (status !== "clean") return badge("blocked would", "would be blocked");
  return changed ? badge("cleaned would", "would be cleaned") : badge("passed would", "would pass");
}
