// The state lives in the address's fragment, so it survives a reload, Back, and being sent as a link.

const FLAGS = { logFpr: "log-fpr", differences: "differences", descending: "descending", allSlices: "all-slices" };
const SORT_KEYS = ["worst", "name", "value", "rows", ...Object.keys(SLICE_RATES)];
let savedFragment;

function fragmentOfState() {
  const { model, slice, cut, shownText, target, logScores, against, sort } = state;
  const parts = new URLSearchParams({ model: model.name, cut: shownText });
  if (isStrict(model, cut)) parts.set("strict", 1);
  if (data.classes) parts.set("class", content.class);
  if (slice !== null) parts.set("slice", slices[slice].name);
  if (target) parts.set(`target-${target.rate}`, target.limit);
  if (target && target.slice !== null) parts.set("target-slice", slices[target.slice].name);
  if (logScores !== null) parts.set("scores", logScores ? "log" : "linear");
  if (against !== null) parts.set("against", models[against].name);
  if (sort !== "worst") parts.set("sort", sort);
  for (const [name, key] of Object.entries(FLAGS)) if (state[name]) parts.set(key, 1);
  return `#${parts}`;
}

/** A page that is as it opened keeps its plain address, unless the address is to be passed on. */
function saveAddress(always = false) {
  if (savedFragment === fragmentOfState() && !always) return;
  try {
    history.replaceState(null, "", fragmentOfState());
    savedFragment = fragmentOfState();
  } catch {
    // A page in a sandboxed frame has no address of its own to keep.
  }
}

/** Set the state from the address, and return what the reader should know about it. */
function readAddress() {
  const parts = new URLSearchParams((location.hash || document.documentElement.dataset.opens || "#").slice(1));
  const notes = [];
  const numberOf = (key, names) => {
    const place = names.indexOf(parts.get(key));
    if (place < 0 && parts.has(key)) notes.push(`This page has no ${key.replace("target-", "").replace("against", "model")} ${quoted(parts.get(key))}.`);
    return place < 0 ? null : place;
  };
  openPage(numberOf("class", pages.map((page) => page.class)) ?? 0);
  const [modelNames, sliceNames] = [models, slices].map((each) => each.map(({ name }) => name));
  for (const [name, key] of Object.entries(FLAGS)) state[name] = parts.has(key);
  Object.assign(state, {
    model: models[numberOf("model", modelNames)] ?? contest.lead,
    slice: numberOf("slice", sliceNames),
    against: numberOf("against", modelNames),
    logScores: parts.has("scores") ? parts.get("scores") === "log" : null,
    sort: SORT_KEYS.includes(parts.get("sort")) ? parts.get("sort") : "worst",
    differences: state.differences && hasSliceTests(),
  });
  const cut = parts.get("cut");
  const isCut = typedCut(state.model, cut ?? "") !== null;
  if (cut !== null && !isCut) notes.push(`This page has no cut ${quoted(cut)}.`);
  if (parts.has("strict")) setCut(0);
  else notes.push(isCut ? setThreshold(cut) : setStartingCut());
  const rate = Object.keys(TARGET_RATES).find((each) => parts.get(`target-${each}`));
  const limit = Number(parts.get(`target-${rate}`));
  if (rate && limit >= 0 && limit <= 1) setTarget({ rate, limit, slice: numberOf("target-slice", sliceNames) });
  savedFragment = fragmentOfState();
  return notes.join(" ").trim();
}
