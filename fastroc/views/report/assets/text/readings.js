// The sentences that say what is shown and how to read it.

/** With weights, a share is one of weight and not of rows. */
const unitOf = (view) => (view.weighted ? "weight" : "rows");

function tellRows(model) {
  const [negative, positive] = model.classes.map(quoted);
  const { fn: positives, tn: negatives } = tableAt(model, 0);
  say("about",
    `${counted(model.rows, "row")}${model.weighted ? ", whose weights add up to" : ":"}`,
    `${amount(positives)} ${positive} and ${amount(negatives)} ${negative}.`,
    model.weighted && "The counts below are sums of weights, rounded.",
    model.dropped && `Rows left out for a missing value: ${amount(model.dropped)}.`,
    model.filtered && `Rows left out by the option “where”: ${amount(model.filtered)}.`,
    `A ${model.higher ? "higher" : "lower"} score means ${positive} is more likely.`);
}

function tellReadings(state) {
  const { view, axis, logFpr } = state;
  const [negative, positive] = view.classes.map(quoted);
  const unit = unitOf(view);
  tellRows(state.model);
  const where = state.slice === null ? "" : `, on ${slices[state.slice].name}`;
  for (const subject of document.querySelectorAll(".subject")) subject.textContent = shortName(state.model) + where;
  say("outcome-subject", view.name + where);
  say("positive-name", view.classes[1]);
  say("negative-name", view.classes[0]);
  say("tpr-words", `The share of ${positive} ${unit} that is selected.`);
  say("fpr-words", `The share of ${negative} ${unit} that is selected.`);
  say("precision-words", `The share of selected ${unit} that is ${positive}.`);
  say("flags-words", state.slice === null && !data.classes ? "For the same table from" : "For this cut in");

  say("scores-reading",
    view.hasDots ? "Each dot is one row, placed by its score:" : "The shapes show how each class spreads over the scores:",
    `${positive} above the line, ${negative} below it.`,
    `A good cut has most of ${positive} and little of ${negative} on the shaded side.`,
    view.hasDots && "If a pile is too high to fit, all piles shrink alike, and their dots overlap.",
    view.categories && `The scores are categories, in this order: ${view.categories.map((name, i) => `${i + 1} is ${quoted(name)}`).join(", ")}.`,
    axis.log && "The axis is stretched where scores crowd: its steps are not equal amounts.",
    axis.overflows && "Scores beyond the axis are shown at its ends.",
    !view.exact && "The summary is approximate, so rows near the edge of a range may be drawn in the next.");
  say("validation-reading",
    `Each step is the share of ${positive} in the ${unit} of that range of scores.`,
    axis.ideal
      ? "Steps near the dashed line mean that a score can be read as a probability."
      : `For a useful score the steps rise to the ${view.higher ? "right" : "left"}.`);
  const noCurve = view.auc === null && "This slice lacks a class, so it has no curve.";
  say("roc-reading", noCurve,
    `Each point is a cut: higher finds more of ${positive}, further right selects more of ${negative} by mistake.`,
    logFpr
      ? "The top left corner is perfect, and the thin line is guessing."
      : "The top left corner is perfect, the thin diagonal is guessing, and the shaded area is the AUC.");
  say("pr-reading", noCurve,
    `Further right finds more of ${positive}; higher means that more of what is selected really is ${positive}.`,
    "The top right corner is perfect, and the thin level line is guessing.");
}
