// What the reader has chosen. All that the page shows follows from it.

const state = {
  model: contest.lead,
  slice: null, // a slice's number, or null for all rows
  cut: 0,
  text: "", // the threshold that stands for the cut
  // The last cut that was chosen, kept so that going through the models and back does not move it.
  chosen: null,
  target: null, // a `limit` on a `rate` of one `slice`, which decides the cut of every model
  logScores: null, // null leaves it to each model's scores
  logFpr: false,
  differences: false,
  against: null, // the number of the model that differences are taken from, if one was chosen
  sort: "worst",
  descending: false,
  allSlices: false,

  get shownText() { return shownCut(this.model, this.text); },
  get view() { return viewOf(this.model, this.slice); },
  get axis() { return this.model.axes.find((axis) => axis.log === this.logScores) ?? this.model.axes[0]; },
  get rival() { return contest.rivalsOf(this.model).find(({ number }) => number === this.against) ?? contest.mainRivalOf(this.model); },
};

/** Unless a target is given, this is by hand, and ends the target that there was. */
function setCut(to, target = null) {
  const cut = Math.min(Math.max(to, 0), lastCut(state.model));
  const text = state.model.cuts.text[cut];
  Object.assign(state, { cut, text, target, chosen: { model: state.model, cut, text } });
}

/** Take a threshold that `typedCut` accepts, and return what the reader should know about it. */
function setThreshold(typed, forAll = false) {
  const { model } = state;
  const asked = typedCut(model, typed);
  const { cut, text, same } = choiceAt(model, parseScore(model, asked));
  Object.assign(state, { cut, text, target: null, chosen: { model, cut, text: asked, forAll } });
  if (!same) return `${typed} snapped to ${state.shownText}, the next cut in this page.`;
  return cut === 0 ? `No score reaches ${typed}.` : "";
}

function setStartingCut() {
  if (data.threshold !== null) return setThreshold(data.threshold, true);
  setCut(startingCut(state.model));
  return "";
}

/** A target that no cut meets is kept, since another model may meet it. The cut then stays. */
function setTarget(target) {
  const cut = target && bestCutFor(viewOf(state.model, target.slice), target.rate, target.limit);
  state.target = target;
  if (cut !== null) setCut(cut, target);
}

function setModel(model) {
  const { cut, text } = carriedChoice(state.chosen, model);
  Object.assign(state, { model, cut, text });
  setTarget(state.target);
}

/** Another class has other scores, so only a target carries over. */
function setPage(number) {
  const { model, target } = state;
  openPage(number);
  state.model = models[model.number];
  setStartingCut();
  setTarget(target);
}
