// Start the page, and keep it in step with its address and its width.

const PARTS = {
  "slice-choice slices-card": slices.length > 0,
  "class-choice classes-card": data.classes,
  "search-card": data.search,
  "trend-card": data.trend,
  "copy-link": isServed,
};
for (const [ids, isShown] of Object.entries(PARTS)) for (const id of ids.split(" ")) byId(id).hidden = !isShown;
byId("slice").append(...slices.map(({ name }, i) => new Option(name, i)));
byId("class").append(...pages.map((page, i) => new Option(page.class, i)));
if (data.search) tellSearch(data.search);
connectControls();
showAll(readAddress());

addEventListener("hashchange", () => showAll(readAddress()));
// Browsers limit how often the address may change, so it is saved when a gesture ends.
for (const type of ["pointerup", "pointercancel", "touchend", "keyup", "change", "click"]) addEventListener(type, () => saveAddress());

// The width decides only how many ticks are labelled and how dots pile up.
let width = document.body.clientWidth;
new ResizeObserver(() => {
  if (width !== document.body.clientWidth) requestAnimationFrame(showCharts);
  width = document.body.clientWidth;
}).observe(document.body);
