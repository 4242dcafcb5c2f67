// The slices, as one sortable table: a forest plot of the AUC, and each slice's rates at the cut.

const FIRST_SLICES = 12; // shown until the reader asks for all
const FEW_ROWS = 30; // a smaller slice is at either end by chance alone
const SLICE_RATES = { selected: "Selected", tpr: "TPR", fpr: "FPR", precision: "Precision" };

function sliceRecords({ model, cut, differences, rival }) {
  return slices.map(({ name }, slice) => {
    const view = viewOf(model, slice);
    const test = differences ? contest.testOf(model, rival, slice) : null;
    const [value, interval] = differences ? [test?.difference, test?.interval] : [view.auc, view.interval];
    const sure = contest.sureTests(model, [slice]);
    // Beside an AUC, a loss to any model is marked.
    const verdict = sure.find((each) => each.rival === rival || (!differences && each.difference < 0));
    return { slice, name, value: value ?? NaN, interval, verdict, rows: view.rows, note: view.note, ...tableAt(view, cut) };
  });
}

/** Sure losses, then slices by the most that they may be worth, and then the small ones. */
function byWorst(a, b) {
  const loss = ({ verdict }) => Math.min(0, verdict?.difference ?? 0);
  const atBest = ({ interval, value }) => interval?.[1] ?? value;
  return loss(a) - loss(b) || (a.rows < FEW_ROWS) - (b.rows < FEW_ROWS) || atBest(a) - atBest(b);
}

/** Slices without a value come last in either direction. */
function sortedSlices(records, { sort, descending }) {
  const order = { worst: byWorst, name: (a, b) => a.slice - b.slice }[sort] ?? ((a, b) => a[sort] - b[sort]);
  const lacks = (record) => Number.isNaN(record[sort === "worst" ? "value" : sort]);
  return records.sort((a, b) => lacks(a) - lacks(b) || (descending ? -1 : 1) * order(a, b));
}

/** An axis of round numbers for all values and the reference. Long intervals may run past it. */
function forestAxis(records, reference) {
  const values = [reference, ...records.map(({ value }) => value).filter(Number.isFinite)];
  const ends = records.flatMap(({ interval }) => interval ?? []);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const reach = (most - least) / 2 || 1;
  const [from, to] = [Math.max(least - reach, Math.min(least, ...ends)), Math.min(most + reach, Math.max(most, ...ends))];
  const step = roundStep(to - from || 0.1, 8);
  const low = step * Math.floor(from / step);
  const high = Math.max(low + step, step * Math.ceil(to / step));
  return { low, high, reference, place: (value) => Math.min(1, Math.max(0, (value - low) / (high - low))) };
}

function forestCell({ value, interval, verdict, note }, { low, high, reference, place }) {
  if (Number.isNaN(value)) return element("span", "note", note || "no value");
  const mark = (className, at) => styled(element("i", className), { left: percentage(place(at)) });
  const cell = element("div", "forest", mark("reference", reference));
  if (interval) {
    const whisker = mark(`whisker ${interval[0] < low ? "past-low" : ""} ${interval[1] > high ? "past-high" : ""}`, interval[0]);
    cell.append(styled(whisker, { right: percentage(1 - place(interval[1])) }));
  }
  const outcome = verdict ? (verdict.difference < 0 ? "loss" : "gain") : "";
  cell.append(mark(`estimate ${outcome}`, value));
  const words = verdict && `${outcome === "loss" ? "▼ worse" : "▲ better"} than ${shortName(verdict.rival)}`;
  return verdict ? element("div", "", cell, element("span", `verdict ${outcome}`, words)) : cell;
}

function sortHeading({ sort, descending }, key, title, ...below) {
  const made = heading("col", button({ sort: key }, null, title), ...below);
  if (sort === key) made.setAttribute("aria-sort", descending ? "descending" : "ascending");
  return made;
}

function tellSlices(state) {
  const { model, differences } = state;
  const records = sortedSlices(sliceRecords(state), state);
  const shown = records.filter(({ slice }, i) => state.allSlices || i < FIRST_SLICES || slice === state.slice);
  const axis = forestAxis(shown, differences ? 0 : model.auc);
  const ends = [axis.low, axis.high].map((end) => element("span", "", withMinus(String(Number(end.toPrecision(10))))));
  const headings = [
    sortHeading(state, "name", "Slice"),
    sortHeading(state, "worst", "Worst first", element("div", "forest-ends", ...ends)),
    sortHeading(state, "value", differences ? "Difference" : "AUC"),
    LEVEL,
    sortHeading(state, "rows", "Rows"),
    ...Object.entries(SLICE_RATES).map(([key, title]) => sortHeading(state, key, title)),
  ];
  fillTable("slices", headings, shown.map((record) => {
    const { slice, name, value, interval, rows } = record;
    return tableRow(
      slice === state.slice, { slice }, button({ slice }, slice === state.slice, name), forestCell(record, axis),
      decimal(Number.isNaN(value) ? null : value), between(interval), amount(rows),
      ...Object.keys(SLICE_RATES).map((key) => rateText(record, key)),
    );
  }));
  tellSliceReading(state, shown.length);
}

/** Only the rates follow the cut, unless the table is sorted by one. */
function tellSliceRates(state) {
  if (state.sort in SLICE_RATES) return tellSlices(state);
  for (const row of byId("slices").tBodies[0].rows) {
    const table = tableAt(viewOf(state.model, Number(row.dataset.slice)), state.cut);
    const cells = [...row.cells].slice(-Object.keys(SLICE_RATES).length);
    Object.keys(SLICE_RATES).forEach((key, i) => { cells[i].textContent = rateText(table, key); });
  }
}

const hasSliceTests = () => slices.some(({ tests }) => tests.length > 0);

function tellSliceReading({ model, differences, rival, allSlices }, shown) {
  const rivals = contest.rivalsOf(model);
  byId("differences-choice").hidden = !hasSliceTests();
  say("differences-words", "Show the difference from", rivals.length === 1 && called(rival));
  byId("rival").hidden = rivals.length < 2;
  byId("rival").replaceChildren(...rivals.map((each) => new Option(shortName(each), each.number, false, each === rival)));
  say("slices-model", shortName(model));
  say("slices-shown", shown < slices.length && `${shown} of ${slices.length} slices are shown.`);
  say("all-slices", allSlices ? "Show fewer" : `Show all ${slices.length}`);
  byId("all-slices").hidden = slices.length <= FIRST_SLICES;
  say("slices-reading",
    differences
      ? `Each mark is the slice’s AUC less that of ${called(rival)}, with its interval: left of the upright line is worse.`
      : "Each mark is a slice’s AUC, with its interval. The upright line is the AUC of all rows. A small slice can be far from it by chance.",
    hasSliceTests() && `▼ marks a sure loss and ▲ a sure gain: the ${namesOfTests(slices.flatMap(({ tests }) => tests))} gives `
      + `a p under ${SURE_P} after allowing for the number of tests (Holm).`,
    `“Worst first” has ${hasSliceTests() ? "sure losses, then " : ""}slices by the upper end of their interval, and last those with under ${FEW_ROWS} rows.`,
    "The share selected, TPR, FPR and precision are at the chosen cut. Choose a slice to see it in the charts, or a heading to sort.");
}
