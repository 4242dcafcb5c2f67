// What the reader has chosen. All that the page shows follows from it.

const state = {
  model: models[0],
  slice: null, // a slice's number, or null for all rows
  cut: 0,
  text: "", // the threshold that stands for the cut
  // The last cut that was chosen, kept so that going through the models and back does not move it.
  chosen: null,
  logScores: null, // null leaves it to each model's scores
  logFpr: false,
  differences: false,
  sort: "value",
  descending: false,
  allSlices: false,

  get shownText() { return shownCut(this.model, this.text); },
  get view() { return viewOf(this.model, this.slice); },
  get axis() { return this.model.axes.find((axis) => axis.log === this.logScores) ?? this.model.axes[0]; },
};

function setCut(to) {
  const cut = Math.min(Math.max(to, 0), lastCut(state.model));
  const text = state.model.cuts.text[cut];
  Object.assign(state, { cut, text, chosen: { model: state.model, cut, text } });
}

/** Take a threshold that `typedCut` accepts, and return what the reader should know about it. */
function setThreshold(typed, forAll = false) {
  const { model } = state;
  const asked = typedCut(model, typed);
  const { cut, text, same } = choiceAt(model, parseScore(model, asked));
  Object.assign(state, { cut, text, chosen: { model, cut, text: asked, forAll } });
  if (!same) return `${typed} snapped to ${state.shownText}, the next cut in this page.`;
  return cut === 0 ? `No score reaches ${typed}.` : "";
}

function setModel(model) {
  const { cut, text } = carriedChoice(state.chosen, model);
  Object.assign(state, { model, cut, text });
}
