// Building blocks. Nothing here parses HTML: a string always becomes a text node.

/** Makes an element. Children that are false, null or "" are left out, and lists are flattened. */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export const byId = (id) => document.getElementById(id);
export const quiet = (...children) => el("span", { class: "quiet" }, children);
export const line = (...children) => el("div", { class: "line" }, children);
export const part = (...children) => el("div", { class: "padded" }, children);
export const badge = (tone, text) => el("span", { class: `badge ${tone}` }, text);
export const warning = (...children) => el("p", { class: "warning" }, children);
export const empty = (text) => el("p", { class: "empty" }, text);
export const plural = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

// Runs of tag characters, and single controls, direction marks and other characters without a shape.
// A joiner that is part of a word's spelling, as in Persian or Hindi, or of an emoji is left as it is.
const joining = String.raw`[\p{scx=Arabic}\p{scx=Syriac}\u0900-\u0DFF\p{Extended_Pictographic}\p{Emoji_Modifier}]`;
const spelling = String.raw`(?<=${joining}\uFE0F?)[\u200C\u200D]${joining}|(?<=\p{Extended_Pictographic})\uFE0F`;
const shapeless = String.raw`[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`;
const unseen = new RegExp(String.raw`([\u{E0020}-\u{E007E}]+|(?![\n\t]|\r\n|${spelling})${shapeless})`, "u");

/** A block of untrusted text. A script that runs right to left gets a font that joins its letters. */
export function block(attributes, ...children) {
  const pre = el("pre", attributes, children);
  pre.classList.toggle("joined", /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u.test(pre.textContent));
  return pre;
}

/** Untrusted text within a line, whose direction does not spread to its neighbours. */
export const inline = (text) => el("bdi", {}, plain(text));

export function table(headings, rows) {
  // A narrow window shows each row as a list, with the headings beside the cells.
  const cells = (tag, row) => el("tr", {}, row.map((cell, i) => el(tag, { "data-heading": headings[i] }, cell)));
  return el("table", {}, el("thead", {}, cells("th", headings)), el("tbody", {}, rows.map((row) => cells("td", row))));
}

/** The badge of an outcome, such as "blocked" or "would be blocked". */
export const outcomeBadge = (outcome) => badge(toneOf(outcome), outcome);
export const toneOf = (outcome) => outcome.replace("would be", "would").replace(/not inspected( and)?/, "uninspected");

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

export function copyable(text) {
  const source = el("pre", { class: "code" }, text);
  return el("div", { class: "entry" }, source, copyButton(source));
}

/** Shows untrusted text with its invisible characters spelled out, so that none can hide or reorder words. */
export function plain(text) {
  return text.split(unseen).map((piece, i) => (i % 2 ? el("span", { class: "unseen" }, spell(piece)) : piece));
}

function spell(piece) {
  const codes = Array.from(piece, (c) => c.codePointAt(0));
  if (codes[0] >= 0xe0020 && codes[0] <= 0xe007e) {
    return "hidden: " + codes.map((code) => String.fromCharCode(code - 0xe0000)).join("");
  }
  return "U+" + codes[0].toString(16).toUpperCase().padStart(4, "0");
}

const drawn = new WeakMap();

/** Redraws element only if data has changed, and keeps the reader's focus and place in its list. */
export function update(element, data, draw) {
  const state = JSON.stringify(data);
  if (drawn.get(element) === state) return;
  drawn.set(element, state);
  const focused = element.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const scrolled = element.querySelector(".rows")?.scrollTop;
  fill(element, draw(data));
  element.querySelector(".rows")?.scrollTo(0, scrolled ?? 0);
  if (focused) element.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

export async function api(path, query = {}, options = {}) {
  // From the origin, since fetch refuses a page address that holds a user name.
  const url = new URL(`api/${path}?${new URLSearchParams(query)}`, location.origin + location.pathname);
  const response = await fetch(url, options).catch(() => {
    throw new Error("llmproxy does not answer. What you see may be out of date.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
