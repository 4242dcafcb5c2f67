// The few ways in which the page is changed. Names only ever become text nodes.

const byId = (id) => document.getElementById(id);
const say = (id, ...sentences) => { byId(id).textContent = sentences.filter(Boolean).join(" "); };
/** As `say`, where a sentence may be a list of texts and elements. */
const write = (id, ...sentences) => byId(id).replaceChildren(...sentences.filter(Boolean).flatMap((each, i) => [i ? " " : "", each].flat()));
const percentage = (share) => `${(100 * share).toFixed(3)}%`;

/** Show a passing message, or with no words take it away. */
function notify(...sentences) {
  say("message", ...sentences);
  byId("notice").classList.toggle("shown", sentences.some(Boolean));
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function styled(target, style) {
  Object.assign(target.style, style);
  return target;
}

/** A button whose `data-` attributes say what it chooses or does. */
function button(data, pressed, ...children) {
  const made = Object.assign(element("button", "", ...children), { type: "button" });
  Object.assign(made.dataset, data);
  if (pressed !== null) made.setAttribute("aria-pressed", pressed);
  return made;
}

/** Words that lead to a card, with the choices that `follow` takes. */
const link = (text, card, choices = {}) => Object.assign(button({ link: card, ...choices }, null, text), { className: "link" });

/** Replace a container's children, and give the keyboard's focus to its button's successor. */
function refill(container, ...children) {
  const dataOf = (each) => JSON.stringify({ ...each.dataset });
  const focused = container.contains(document.activeElement) && dataOf(document.activeElement);
  container.replaceChildren(...children);
  if (focused) [...container.querySelectorAll("button")].find((each) => dataOf(each) === focused)?.focus({ preventScroll: true });
}
