// The models on all rows, best first, and the paired tests between them.

const MOST_MODELS_FOR_ALL_PAIRS = 4;

function tellRanking({ model: current }) {
  fillTable("aucs", ["Model", "AUC", LEVEL, "Average precision"], contest.ranked.map((model) => tableRow(
    model === current, { model: model.number }, modelButton(model, current, model.name),
    aucText(model), between(model.interval), model.exact ? decimal(model.averagePrecision) : "not known",
  )));
  say("ranking-rows", data.sameRows ? "on all rows, best first" : "on the rows of its own summary, best first");
  const [negative, positive] = current.classes.map(quoted);
  const reasons = new Set(models.map((model) => model.noInterval).filter(Boolean));
  say("aucs-reading",
    `The AUC is the chance that a random ${positive} row scores ${current.higher ? "higher" : "lower"} than a random`,
    `${negative} row, with a tie counting half: 0.5 is guessing and 1 is perfect.`,
    data.clustered && "Intervals and tests allow for rows that share a cluster.",
    models.some((model) => !model.exact) && "An approximate summary joins nearby scores, so it gives the AUC as its sure "
      + "limits on all rows, as their middle in a slice, and no average precision. For exact figures, leave out the option “approximate”.",
    ...[...reasons].map((reason) => `No intervals${reason === content.noTests ? " or paired tests" : ""}: ${reason}.`));
  byId("tests").hidden = !content.tests.length;
  if (content.tests.length) tellTests(current);
  else say("tests-reading", models.length > 1 && !reasons.has(content.noTests) && `No paired tests: ${content.noTests}.`);
}

/** Such as "paired t test", or several with "or". */
const namesOfTests = (tests) => `${[...new Set(tests.map((test) => test[6]).filter(Boolean))].join(" or ")} test`;

function tellTests(current) {
  const { ranked, baseline } = contest;
  const pairs = baseline
    ? contest.rivalsOf(baseline).map((model) => [model, baseline])
    : ranked.flatMap((one, i) => ranked.slice(i + 1).map((other) => [one, other]));
  const shown = baseline || models.length <= MOST_MODELS_FOR_ALL_PAIRS ? pairs : pairs.filter((pair) => pair.includes(current));
  fillTable("tests", [data.noRows ? "Test" : "Paired test", "AUC difference", LEVEL, "Adjusted p"], shown.map(([one, other]) => {
    const test = contest.testOf(one, other);
    const name = `${shortName(one)} − ${shortName(other)}`;
    return tableRow(false, {}, name, decimal(test?.difference), between(test?.interval), pValue(test?.p ?? null));
  }));
  say("tests-reading",
    shown.length < pairs.length && `These are the chosen model’s ${shown.length} of ${pairs.length} pairs: choose another to see its own.`,
    data.noRows
      ? `This is the ${namesOfTests(content.tests)}. There is no paired test, since ${data.noRows}.`
      : `The ${namesOfTests(content.tests)} compares two models on the same rows.`,
    isCautious() && "The worst-case test holds whether or not the rows are the same, and misses differences that a paired test would find.",
    `A small p, such as one under ${SURE_P}, says that chance alone would rarely give so large a difference.`,
    `It is adjusted for the number of pairs${data.classes ? " and classes" : ""} (Holm).`);
}
