// The calls and links of an answer that failed a check, and what the reviewer made of the others.
import { addressOf } from "./address.js";
import { badge, block, el, inline, line, part, plain, table } from "./dom.js";
import { drawExcerpt, labelled } from "./findings.js";

export function drawCalls({ calls, reviewed, review, user_request, earlier_messages }) {
  const messages = [...(earlier_messages ?? []), user_request].filter(Boolean);
  return [
    calls.length > 0 && part(
      messages.length > 0 && labelled(messages.length > 1 ? "The user's messages, oldest first" : "The user asked",
        el("div", { class: "messages" }, messages.map((text) => block({}, plain(text))))),
      calls.map(drawCall)),
    reviewed.length > 0 && part(
      el("h3", {}, calls.length > 0 ? "The reviewer's other verdicts" : `Review: ${review}`),
      reviewed.map(drawVerdict)),
  ];
}

function drawCall(call) {
  const what = call.tool ? "The model called" : "The answer had a link or an image";
  const values = (call.values ?? []).map((v) => [inline(v.argument ?? ""), el("code", {}, inline(v.value ?? "")), inline(v.origin ?? "")]);
  const link = (id, text) => id && [" ", el("a", { href: addressOf("decisions", id) }, text)];
  return el("div", { class: "finding call" },
    labelled(call.retry > 0 ? `${what}, after retry ${call.retry}` : what,
      block({}, call.tool && [el("b", {}, plain(call.tool)), " "], plain(call.arguments))),
    values.length > 0 && table(["Argument", "Value", "Comes from"], values),
    call.checks.map(drawCheck),
    call.reviewer_said && labelled("The reviewer's reason", el("p", { dir: "auto" }, plain(call.reviewer_said))),
    call.review && !call.review.verdict && line(badge("failed", "failed"), "The reviewer gave no verdict."),
    call.review && drawQuestion(call.review),
    labelled("What happened next",
      el("p", {}, call.next,
        link(call.notice, "See the notice that the user answered."),
        link(call.approval, "The user then approved it."))));
}

function drawCheck({ check, action, reason, source }) {
  const tone = check === "approved" ? check : ["block", "retry", "ask", "strip"].includes(action) ? "blocked" : "suspect";
  return [
    el("p", {}, badge(tone, check), " ", inline(reason ?? "")),
    source && labelled(check === "write_back" ? "Saving would delete this" : "It comes from this text", drawExcerpt(source)),
  ];
}

function drawVerdict(v) {
  const tone = { allow: "approved", deny: "blocked" }[v.verdict] ?? "suspect";
  return [line(badge(tone, v.verdict || "failed"), el("code", {}, inline(v.tool || "link")), inline(v.reason ?? "")), drawQuestion(v)];
}

/** It is open where the reviewer failed, since nothing else then shows the call. */
function drawQuestion({ question, verdict }) {
  return question && el("details", verdict ? {} : { open: "" },
    el("summary", {}, "What the reviewer saw"),
    block({ class: "question" }, plain(question)));
}
