// From the state to the page.

const charts = [new ClassChart(), new ValidationChart(), new RocChart(), new PrecisionRecallChart()];
const trend = data.trend && new TrendChart();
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
  trend?.show(state);
}

/** All that follows the cut. */
function showCut(message = "") {
  const { view, cut, shownText: text } = state;
  const rule = `score ${signOf(view, cut)} ${text}`;
  Object.assign(field, { value: text, title: text });
  field.setAttribute("aria-invalid", false);
  Object.assign(slider, { max: lastCut(view), value: mirrored(view, cut) });
  slider.setAttribute("aria-valuetext", rule);
  notify(message);
  say("copy", "Copy");
  say("copy-link", "Copy link");
  tellTarget(state);
  for (const chart of charts) {
    chart.showCut(state);
    const values = { max: lastCut(view), now: mirrored(view, cut), text: rule };
    for (const [name, value] of Object.entries(values)) chart.box.setAttribute(`aria-value${name}`, value);
  }
  tellCut(state);
  if (slices.length) showSliceRates();
}

let answeredPage = null;

function showModels() {
  const row = byId("models");
  refill(row, ...models.map((each) => modelButton(each, state.model, shortName(each))));
  const { offsetLeft, offsetWidth } = row.children[state.model.number];
  row.scrollLeft = Math.min(offsetLeft, Math.max(row.scrollLeft, offsetLeft + offsetWidth - row.clientWidth));
}

function showAll(message) {
  const { model, slice, axis } = state;
  if (answeredPage !== content) tellAnswer();
  answeredPage = content;
  showModels();
  byId("class").value = pages.indexOf(content);
  byId("brief").classList.toggle("of-slice", slice !== null);
  byId("slice").value = slice ?? "";
  byId("log-scores-switch").hidden = model.axes.length < 2;
  for (const [name, id] of Object.entries(SWITCHES)) byId(id).checked = name === "logScores" ? axis.log : state[name];
  // Room for the longest cut, so that no chart moves during a drag.
  field.style.setProperty("--length", Math.max(...model.cuts.text.map((each) => shownCut(model, each).length)));
  tellReadings(state);
  tellRanking(state);
  if (slices.length) tellSlices(state);
  if (data.classes) tellClasses(state);
  for (const chart of charts) chart.show(state);
  trend?.show(state);
  showCut(message);
}
