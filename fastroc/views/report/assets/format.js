// Numbers as text, and the few ways in which the page is changed. Names only ever become text nodes.

const byId = (id) => document.getElementById(id);
const say = (id, text) => { byId(id).textContent = text; };
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const quoted = (name) => `“${name}”`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** A whole count in full, and another sum of weights to four digits or to the unit. */
function amount(value) {
  if (value === 0 || (value >= 1000 && value < 1e15)) return Math.round(value).toLocaleString("en-US");
  const notation = value < 1e-4 || value >= 1e15 ? "scientific" : "standard";
  return value.toLocaleString("en-US", { maximumSignificantDigits: 4, notation });
}

/** With enough decimals that "few" never reads as none, nor "most" as all. */
function percent(share) {
  if (Number.isNaN(share)) return "–";
  const gap = 100 * Math.min(share, 1 - share);
  if (gap <= 0) return `${Math.round(100 * share)}%`;
  if (gap < 1e-9) return share < 0.5 ? "almost 0%" : "almost 100%";
  return `${(100 * share).toFixed(Math.max(1, 1 - Math.floor(Math.log10(gap))))}%`;
}

const decimal = (value) => (value === null ? "–" : value.toFixed(4).replace("-", "−"));
const between = ([low, high]) => `${decimal(low)} to ${decimal(high)}`;
const pValue = (p) => (p !== null && p < 0.0001 ? "< 0.0001" : decimal(p));
