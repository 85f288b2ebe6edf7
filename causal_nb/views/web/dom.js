// Building elements. Text is only ever added as text, so that no column's name can become markup.

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") element.style.cssText = value;
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...kept(children));
  return element;
}

// The twin of events.left_to_right.
const leftToRight = (text) =>
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(text) ? text.replace(/(?<!\u200e)[→←↔–]/g, "\u200e$&\u200e") : text;

const kept = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (typeof child === "string" ? leftToRight(child) : child));

export const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const div = (classes, ...children) => html("div", { class: classes }, children);

export const span = (classes, ...children) => html("span", { class: classes }, children);

export const refill = (element, ...children) => element.replaceChildren(...kept(children));

export const range = (count) => Array.from({ length: count }, (_, at) => at);

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export const cut = (text, most) => (text.length <= most ? text : `${text.slice(0, most - 1)}…`);

export const whole = (count) => count.toLocaleString("en-US");

export const counted = (count, thing) => `${whole(count)} ${thing}${count === 1 ? "" : "s"}`;

// How many of the sorted `values` are at most `limit`.
export function rank(values, limit) {
  let low = 0;
  for (let high = values.length; low < high;) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

const ICONS = {
  first: "M6 5v14M18 6l-8 6 8 6z",
  last: "M18 5v14M6 6l8 6-8 6z",
  back: "M14.5 6l-6 6 6 6",
  next: "M9.5 6l6 6-6 6",
  play: "M8 5.5v13l11-6.5z",
  pause: "M8.5 6v12M15.5 6v12",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  fit: "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4",
  expand: "M14 5h5v5M19 5l-5.5 5.5M10 19H5v-5M5 19l5.5-5.5",
  theme: "M19 14.5A8 8 0 0 1 9.5 5a7.5 7.5 0 1 0 9.5 9.5z",
};

export const iconButton = (icon, label, onclick) =>
  html(
    "button",
    { class: `icon ${icon}`, type: "button", title: label, "aria-label": label.replace(/ \(.*/, ""), onclick },
    svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[icon] })),
  );

export const button = (classes, onclick, ...children) =>
  html("button", { class: classes, type: "button", onclick }, children);
