// The slices, as one sortable table: a forest plot of the AUC, and each slice's rates at the cut.

const FIRST_SLICES = 12; // shown until the reader asks for all
const SLICE_RATES = { selected: "Selected", tpr: "TPR", fpr: "FPR", precision: "Precision" };

/** The model that differences are taken from: the best of the others. */
const rivalOf = (model) => (model === leader ? runnerUp : leader);

function sliceRecords({ model, cut, differences }) {
  return slices.map(({ name }, slice) => {
    const view = viewOf(model, slice);
    const test = differences ? testOf(model, rivalOf(model), slice) : null;
    const [value, interval] = differences ? [test?.difference, test?.interval] : [view.auc, view.interval];
    return { slice, name, value: value ?? NaN, interval, sure: test?.sure, rows: view.rows, note: view.note, ...tableAt(view, cut) };
  });
}

/** Slices without a value come last in either direction. */
function sortedSlices(records, { sort, descending }) {
  const order = sort === "name" ? (a, b) => a.slice - b.slice : (a, b) => a[sort] - b[sort];
  return records.sort((a, b) => Number.isNaN(a[sort]) - Number.isNaN(b[sort]) || (descending ? -1 : 1) * order(a, b));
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

function forestCell({ value, interval, sure, note }, { low, high, reference, place }) {
  if (Number.isNaN(value)) return element("span", "note", note || "no value");
  const mark = (className, at) => styled(element("i", className), { left: percentage(place(at)) });
  const cell = element("div", "forest", mark("reference", reference));
  if (interval) {
    const whisker = mark(`whisker ${interval[0] < low ? "past-low" : ""} ${interval[1] > high ? "past-high" : ""}`, interval[0]);
    cell.append(styled(whisker, { right: percentage(1 - place(interval[1])) }));
  }
  cell.append(mark(`estimate ${sure ? "sure" : ""}`, value));
  return cell;
}

function sortHeading({ sort, descending }, key, title) {
  const made = heading("col", button({ sort: key }, null, title));
  if (sort === key) made.setAttribute("aria-sort", descending ? "descending" : "ascending");
  return made;
}

function tellSlices(state) {
  const { model, differences } = state;
  const records = sortedSlices(sliceRecords(state), state);
  const axis = forestAxis(records, differences ? 0 : model.auc);
  const ends = [axis.low, axis.high].map((end) => element("span", "", withMinus(String(Number(end.toPrecision(10))))));
  const headings = [
    sortHeading(state, "name", "Slice"),
    heading("col", element("div", "forest-ends", ...ends)),
    sortHeading(state, "value", differences ? "Difference" : "AUC"),
    LEVEL,
    sortHeading(state, "rows", "Rows"),
    ...Object.entries(SLICE_RATES).map(([key, title]) => sortHeading(state, key, title)),
  ];
  const shown = records.filter(({ slice }, i) => state.allSlices || i < FIRST_SLICES || slice === state.slice);
  fillTable("slices", headings, shown.map((record) => {
    const { slice, name, value, interval, rows } = record;
    return tableRow(
      slice === state.slice, { slice }, button({ slice }, slice === state.slice, name), forestCell(record, axis),
      decimal(Number.isNaN(value) ? null : value), between(interval), amount(rows),
      ...Object.keys(SLICE_RATES).map((key) => percent(record[key])),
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
    Object.keys(SLICE_RATES).forEach((key, i) => { cells[i].textContent = percent(table[key]); });
  }
}

function tellSliceReading({ model, differences, allSlices }, shown) {
  const rival = content.tests.length ? rivalOf(model) : null;
  byId("differences-switch").hidden = !rival;
  say("differences-words", rival && `Show the difference from ${quoted(shortName(rival))}`);
  say("slices-model", model.name);
  say("slices-shown", shown < slices.length && `${shown} of ${slices.length} slices are shown.`);
  say("all-slices", allSlices ? "Show fewer" : `Show all ${slices.length}`);
  byId("all-slices").hidden = slices.length <= FIRST_SLICES;
  say("slices-reading",
    differences
      ? `Each mark is the slice’s AUC less that of ${quoted(rival.name)}, with its interval: left of the upright line is worse. `
        + "A diamond marks a difference that is sure after allowing for the number of tests (Holm)."
      : "Each mark is a slice’s AUC, with its interval. The upright line is the AUC of all rows. A small slice can be far from it by chance.",
    "The share selected, TPR, FPR and precision are at the chosen cut. Choose a slice to see it in the charts, or a heading to sort.");
}
