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
const unseen = /([\u{E0020}-\u{E007E}]+|(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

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
