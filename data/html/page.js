// What every page uses. Users' text reaches the document only as text nodes and attribute values.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// make("td.number.faint", {title: "exact"}, "text", child). Null children are skipped.
function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  Object.assign(element, properties);
  element.append(...children.filter((child) => child !== null));
  return element;
}

// The policy forbids style attributes, but not these assignments.
function styled(element, styles) {
  for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value);
  return element;
}

const percent = (fraction) => `${100 * fraction}%`;

// Numbers as the terminal shows them.
const units = {
  exact: (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ","),
  count(count) {
    if (count < 10000) return String(count);
    let prefix = 0;
    for (count /= 1000; count >= 999.95; count /= 1000) prefix++;
    return `${count.toFixed(1)} ${"kMGTPE"[prefix]}`;
  },
  difference: (count) => (count ? (count < 0 ? "−" : "+") + units.count(Math.abs(count)) : "0"),
  share(part, whole) {
    const fraction = whole ? part / whole : 0;
    return fraction > 0 && fraction < 0.0005 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`;
  },
  change(base, next) {
    if (base === next) return "same";
    if (!base) return "new";
    if (next >= 10 * base) return `${(next / base).toFixed(1)}×`;
    const percent = (100 * Math.abs(next - base)) / base;
    return `${next < base ? "−" : "+"}${percent < 0.05 ? "<0.1" : percent.toFixed(1)}%`;
  },
};

// The class that colours a change in a cost.
const verdict = (difference) => (difference > 0 ? "worse" : difference < 0 ? "better" : "faint");

// Calls `actions[key]` for keys that are pressed within `target`, but not typed into a field.
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const isTyping = event.target !== target && event.target.matches?.("input[type=search]");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key](event);
  });
}

// Scrolls `box`, and not the page, until `element` shows below `margin` pixels of heading.
function reveal(box, element, margin = 0) {
  const outer = box.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  const bottom = outer.top + box.clientHeight;
  if (inner.top < outer.top + margin) box.scrollTop -= outer.top + margin - inner.top;
  else if (inner.bottom > bottom) box.scrollTop += inner.bottom - bottom;
}

function toggleTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

byId("theme")?.addEventListener("click", toggleTheme);
onKeys(document, { t: toggleTheme });
