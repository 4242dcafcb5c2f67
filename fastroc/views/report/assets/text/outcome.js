// The counts and rates at the cut: in full in their card, and in brief in the bar that stays in view.

/** A category may hold anything, and must stay one word in a shell. */
const shellWord = (text) => (/^[\w.+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function tellCut({ view, cut, slice, shownText: text }) {
  const table = tableAt(view, cut);
  const { tp, fp, tn, fn } = table;
  say("sign", signOf(view, cut));
  for (const cell of ["tp", "fp", "tn", "fn"]) {
    for (const id of [cell, `brief-${cell}`]) say(id, amount(table[cell]));
    byId(cell).title = table[cell];
    byId(cell).style.setProperty("--length", amount(table[cell]).length);
  }
  for (const share of ["selected", "wrong"]) say(share, percent(table[share]));
  for (const rate of ["tpr", "fpr", "precision"]) {
    for (const id of [rate, `brief-${rate}`]) say(id, rateAt(view, cut, rate));
  }
  say("selected-words", `of ${slice === null ? "all" : "the slice’s"} ${view.weighted ? "weight is" : "rows are"} selected\n(${amount(tp + fp)} of ${amount(tp + fp + tn + fn)})`);
  say("wrong-words", tp + fp > 0
    ? `of ${view.weighted ? "that is" : "those are"} wrong\n(${amount(fp)} ${quoted(view.classes[0])})`
    : "nothing is selected, so none of it is wrong");
  const filled = (part, rest) => `${amount(part)} / (${amount(part)} + ${amount(rest)})`;
  say("tpr-formula", `TP / (TP + FN) = ${filled(tp, fn)}`);
  say("fpr-formula", `FP / (FP + TN) = ${filled(fp, tn)}`);
  say("precision-formula", `TP / (TP + FP) = ${filled(tp, fp)}`);
  say("flags", "--threshold", shellWord(text), isStrict(view, cut) && "--strict", !view.higher && "--direction lower",
    data.classes && `--pos-label ${shellWord(content.class)} --one-vs-rest`);
  say("printed-cut", `Cut: score ${signOf(view, cut)} ${text}`);
}
