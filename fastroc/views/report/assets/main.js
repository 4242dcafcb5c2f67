// Start the page, and keep it in step with its address and its width.

tellAnswer();
byId("slice").append(...slices.map(({ name }, i) => new Option(name, i)));
for (const id of ["slice-choice", "slices-card"]) byId(id).hidden = !slices.length;
connectControls();
showAll(readAddress());

addEventListener("hashchange", () => showAll(readAddress()));
// Browsers limit how often the address may change, so it is saved when a gesture ends.
for (const type of ["pointerup", "pointercancel", "touchend", "keyup", "change", "click"]) addEventListener(type, saveAddress);

// The width decides only how many ticks are labelled and how dots pile up.
let width = document.body.clientWidth;
new ResizeObserver(() => {
  if (width !== document.body.clientWidth) requestAnimationFrame(showCharts);
  width = document.body.clientWidth;
}).observe(document.body);
