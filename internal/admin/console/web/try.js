// The try box: what a route does with a text or a file.
import { api, block, byId, el, empty, fill, inline, line, outcomeBadge, part, plain, plural, quiet, warning } from "./dom.js";
import { drawFinding } from "./findings.js";

const form = byId("try-form");
const { route, source, tool, text, ends, file } = form.elements;

// The number of the newest question. The answer to an older one is dropped.
let turn = 0;

/** Takes the verdict down, once it no longer belongs to the form or to the policy. */
export function clearVerdict() {
  turn++;
  fill(byId("try-result"), empty("Give a text or a file, and press Scan to see what the route would make of it."));
}

function drawVerdict(result) {
  const { verdict, mode, notes, cleaned, cut, findings: { rows, total } } = result;
  const monitored = mode === "monitor" && verdict !== "passed";
  return [
    part(
      line(
        outcomeBadge(monitored ? `would be ${verdict}` : verdict),
        el("span", {}, "on route ", el("b", {}, result.route), ` (${mode})`),
        rows && quiet(total === 0 ? "No findings" : plural(total, "finding"),
          rows.length < total && `; the first ${rows.length} are shown`)),
      monitored && quiet("In monitor, real traffic passes unchanged. This is what enforce would do."),
      (notes ?? []).map((note) => warning(inline(note)))),
    total > 0 && part(rows.map((finding) => drawFinding(finding, result))),
    verdict === "cleaned" && part(
      el("h3", {}, "What the model would get", cut && " (its start)"),
      block({ id: "cleaned" }, plain(cleaned))),
  ];
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const mine = ++turn;
  fill(byId("try-result"), empty("Scanning…"));
  const body = file.files[0] ?? (ends.value === "crlf" ? text.value.replaceAll("\n", "\r\n") : text.value);
  const query = { route: route.value, source: source.value, tool: tool.value.trim() };
  const shown = await api("try", query, { method: "POST", body }).then(drawVerdict, (error) => warning(error.message));
  if (mine !== turn) return;
  const result = fill(byId("try-result"), shown);
  // On a narrow window the result is below the form.
  if (result.offsetTop > form.offsetTop) result.scrollIntoView();
});

// A text box drops carriage returns, and only the clipboard still tells that they were there.
text.addEventListener("paste", (event) => {
  const pasted = event.clipboardData.getData("text/plain");
  if (pasted.includes("\n")) ends.value = pasted.includes("\r\n") ? "crlf" : "lf";
});

form.addEventListener("input", ({ target }) => {
  if (target === text) file.value = "";
  if (target === file) text.value = "";
  text.required = file.files.length === 0;
  tool.disabled = source.value !== "tools";
  clearVerdict();
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
