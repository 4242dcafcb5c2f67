// From the state to the page.

const charts = [new ClassChart(), new ValidationChart(), new RocChart(), new PrecisionRecallChart()];
const [field, slider] = [byId("cut"), byId("slider")];
const SWITCHES = { logScores: "log-scores", logFpr: "log-fpr", differences: "differences" };

const REST_MS = 120;
let [pointerHeld, restTimer] = [false, 0];
for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
  addEventListener(type, () => { pointerHeld = type === "pointerdown"; }, { capture: true });
}

/** A table of hundreds of slices would slow a drag, so it catches up when the pointer rests. */
function showSliceRates() {
  clearTimeout(restTimer);
  if (pointerHeld && state.allSlices) restTimer = setTimeout(tellSliceRates, REST_MS, state);
  else tellSliceRates(state);
}

function showCharts() {
  for (const chart of charts) {
    chart.show(state);
    chart.showCut(state);
  }
}

/** All that follows the cut. */
function showCut(message = "") {
  const { view, cut, shownText: text } = state;
  const rule = `score ${signOf(view, cut)} ${text}`;
  Object.assign(field, { value: text, title: text });
  field.setAttribute("aria-invalid", false);
  Object.assign(slider, { max: lastCut(view), value: mirrored(view, cut) });
  slider.setAttribute("aria-valuetext", rule);
  say("message", message);
  say("copy", "Copy");
  for (const chart of charts) {
    chart.showCut(state);
    const values = { max: lastCut(view), now: mirrored(view, cut), text: rule };
    for (const [name, value] of Object.entries(values)) chart.box.setAttribute(`aria-value${name}`, value);
  }
  tellCut(state);
  if (slices.length) showSliceRates();
}

function showAll(message) {
  const { model, slice, axis } = state;
  refill(byId("models"), ...models.map((each) => modelButton(each, model, shortName(each))));
  byId("slice").value = slice ?? "";
  byId("log-scores-switch").hidden = model.axes.length < 2;
  for (const [name, id] of Object.entries(SWITCHES)) byId(id).checked = name === "logScores" ? axis.log : state[name];
  // Room for the longest cut, so that no chart moves during a drag.
  field.style.setProperty("--length", Math.max(...model.cuts.text.map((each) => shownCut(model, each).length)));
  tellReadings(state);
  tellRanking(state);
  if (slices.length) tellSlices(state);
  for (const chart of charts) chart.show(state);
  showCut(message);
}
