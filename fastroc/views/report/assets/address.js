// The state lives in the address's fragment, so it survives a reload, Back, and being sent as a link.

const FLAGS = { logFpr: "log-fpr", differences: "differences", descending: "descending", allSlices: "all-slices" };
const SORT_KEYS = ["name", "value", "rows", ...Object.keys(SLICE_RATES)];
let savedFragment;

function fragmentOfState() {
  const { model, slice, cut, shownText, logScores, sort } = state;
  const parts = new URLSearchParams({ model: model.name, cut: shownText });
  if (isStrict(model, cut)) parts.set("strict", 1);
  if (slice !== null) parts.set("slice", slices[slice].name);
  if (logScores !== null) parts.set("scores", logScores ? "log" : "linear");
  if (sort !== "value") parts.set("sort", sort);
  for (const [name, key] of Object.entries(FLAGS)) if (state[name]) parts.set(key, 1);
  return `#${parts}`;
}

function saveAddress() {
  if (savedFragment === fragmentOfState()) return;
  try {
    history.replaceState(null, "", fragmentOfState());
    savedFragment = fragmentOfState();
  } catch {
    // A page in a sandboxed frame has no address of its own to keep.
  }
}

/** Set the state from the address, and return what the reader should know about it. */
function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const model = models.find(({ name }) => name === parts.get("model"));
  const slice = slices.findIndex(({ name }) => name === parts.get("slice"));
  for (const [name, key] of Object.entries(FLAGS)) state[name] = parts.has(key);
  Object.assign(state, {
    model: model ?? models[0],
    slice: slice < 0 ? null : slice,
    logScores: parts.has("scores") ? parts.get("scores") === "log" : null,
    sort: SORT_KEYS.includes(parts.get("sort")) ? parts.get("sort") : "value",
    differences: state.differences && content.tests.length > 0,
  });
  const cut = parts.get("cut");
  const known = { model, slice: slice >= 0, cut: typedCut(state.model, cut ?? "") !== null };
  const notes = Object.keys(known).filter((key) => parts.has(key) && !known[key])
    .map((key) => `This page has no ${key} ${quoted(parts.get(key))}.`);
  if (parts.has("strict")) setCut(0);
  else if (known.cut) notes.push(setThreshold(cut));
  else if (content.threshold !== null) notes.push(setThreshold(content.threshold, true));
  else setCut(startingCut(state.model));
  savedFragment = fragmentOfState();
  return notes.join(" ").trim();
}
