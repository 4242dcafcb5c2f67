// The page's sentences and tables.

const signOf = (model, i) => (isStrict(model, i) ? "<>" : "≤≥")[Number(model.higher)];

function tellModel(model) {
  const [negative, positive] = model.classes.map(quoted);
  const { fn: positives, tn: negatives } = tableAt(model, 0);
  const parts = [
    `${amount(model.rows)} rows${model.weighted ? ", counted by weight" : ""}: `
      + `${amount(positives)} ${positive} and ${amount(negatives)} ${negative}.`,
    model.weighted ? "Sums of weights are rounded." : "",
    model.dropped ? `Rows left out for a missing value: ${amount(model.dropped)}.` : "",
    `A ${model.higher ? "higher" : "lower"} score means ${positive} is more likely.`,
    "Drag on any chart to move the cut.",
  ];
  say("about", parts.filter(Boolean).join(" "));
  say("positive-name", model.classes[1]);
  say("negative-name", model.classes[0]);
  say("tpr-words", `The share of ${positive} rows that is selected.`);
  say("fpr-words", `The share of ${negative} rows that is selected.`);
  say("precision-words", `The share of selected rows that is ${positive}.`);

  const ends = model.axis.overflows ? " Scores beyond the axis are shown at its ends." : "";
  const log = model.axis.log ? " The scores are crowded, so the axis is stretched: its steps are not equal amounts." : "";
  const rough = model.exact ? "" : " The summary is approximate, so rows near the edge of a range may be drawn in the next.";
  say("scores-reading",
    `${model.dots ? "Each dot is one row, placed by its score" : "The shapes show how each class spreads over the scores"}: `
    + `${positive} above the line, ${negative} below it. A good cut has most of ${positive} and little of ${negative} `
    + `on the shaded side.${log}${ends}${rough}`);
  say("validation-reading",
    `Each step is the share of ${positive} among the rows in that range of scores. `
    + (model.ideal
      ? "Steps near the dashed line mean that a score can be read as a probability."
      : `For a useful score the steps rise to the ${model.higher ? "right" : "left"}.`));
  say("roc-reading",
    `Each point is a cut: higher finds more of ${positive}, further right selects more of ${negative} by mistake. `
    + "The top left corner is perfect, the thin diagonal is guessing, and the shaded area is the AUC.");
  say("pr-reading",
    `Further right finds more of ${positive}; higher means that more of what is selected really is ${positive}. `
    + "The top right corner is perfect, and the thin level line is guessing.");
}

function tellCut(model, i, text) {
  const table = tableAt(model, i);
  const { tp, fp, tn, fn } = table;
  say("sign", signOf(model, i));
  for (const cell of ["tp", "fp", "tn", "fn"]) {
    say(cell, amount(table[cell]));
    byId(cell).title = table[cell];
    byId(cell).style.setProperty("--length", amount(table[cell]).length);
  }
  for (const share of ["selected", "wrong", "tpr", "fpr", "precision"]) say(share, percent(table[share]));
  say("selected-words", `of all rows are selected\n(${amount(tp + fp)} of ${amount(tp + fp + tn + fn)})`);
  say("wrong-words", tp + fp > 0
    ? `of those are wrong\n(${amount(fp)} ${quoted(model.classes[0])})`
    : "nothing is selected, so none of it is wrong");
  const filled = (part, rest) => `${amount(part)} / (${amount(part)} + ${amount(rest)})`;
  say("tpr-formula", `TP / (TP + FN) = ${filled(tp, fn)}`);
  say("fpr-formula", `FP / (FP + TN) = ${filled(fp, tn)}`);
  say("precision-formula", `TP / (TP + FP) = ${filled(tp, fp)}`);
  const flags = ["--threshold", text, isStrict(model, i) && "--strict", !model.higher && "--direction lower"];
  say("flags", flags.filter(Boolean).join(" "));
}

function fillTable(id, headings, rows) {
  const heading = (scope, text) => Object.assign(element("th", "", text), { scope });
  const body = rows.map(([current, name, ...cells]) =>
    element("tr", current ? "current" : "", heading("row", name), ...cells.map((text) => element("td", "", text))));
  const head = element("tr", "", ...headings.map((text) => heading("col", text)));
  byId(id).replaceChildren(element("thead", "", head), element("tbody", "", ...body));
}

function tellRanking({ models, tests, noTests, level }, current) {
  const interval = `${Number((100 * level).toPrecision(10))}% interval`;
  fillTable("aucs", ["Model", "AUC", interval, "Average precision"], models.map((model) => [
    model === current,
    model.name,
    model.exact ? decimal(model.auc) : between(model.bounds),
    model.interval ? between(model.interval) : "–",
    decimal(model.averagePrecision ?? null),
  ]));
  const [negative, positive] = current.classes.map(quoted);
  const reasons = new Set(models.map((model) => model.noInterval).filter(Boolean));
  say("aucs-reading",
    `The AUC is the chance that a random ${positive} row scores ${current.higher ? "higher" : "lower"} than a random `
    + `${negative} row, with a tie counting half: 0.5 is guessing and 1 is perfect.`
    + [...reasons].map((reason) => ` No intervals${reason === noTests ? " or paired tests" : ""}: ${reason}.`).join(""));

  if (!tests.length) {
    say("tests-reading", models.length > 1 && !reasons.has(noTests) ? `No paired tests: ${noTests}.` : "");
    return;
  }
  // Every pair fits on a page only for a few models.
  const shown = tests.filter(([one, other]) => models.length <= 4 || [models[one], models[other]].includes(current));
  fillTable("tests", ["Paired test", "AUC difference", interval, "Adjusted p"], shown.map(([one, other, difference, low, high, p]) => [
    false, `${models[one].name} − ${models[other].name}`, decimal(difference), between([low, high]), pValue(p),
  ]));
  say("tests-reading",
    "DeLong’s test compares two models on the same rows. A small p, such as one under 0.05, says that chance alone "
    + "would rarely give so large a difference. It is adjusted for the number of pairs (Holm).");
}
