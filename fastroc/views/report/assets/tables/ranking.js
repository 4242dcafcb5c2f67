// The models on all rows, best first, and the paired tests between them.

const MOST_MODELS_FOR_ALL_PAIRS = 4;

function tellRanking({ model: current }) {
  fillTable("aucs", ["Model", "AUC", LEVEL, "Average precision"], ranked.map((model) => tableRow(
    model === current, { model: models.indexOf(model) }, modelButton(model, current, model.name),
    aucText(model), between(model.interval), model.exact ? decimal(model.averagePrecision) : "not known",
  )));
  const [negative, positive] = current.classes.map(quoted);
  const reasons = new Set(models.map((model) => model.noInterval).filter(Boolean));
  say("aucs-reading",
    `The AUC is the chance that a random ${positive} row scores ${current.higher ? "higher" : "lower"} than a random`,
    `${negative} row, with a tie counting half: 0.5 is guessing and 1 is perfect.`,
    content.clustered && "Intervals and tests allow for rows that share a cluster.",
    models.some((model) => !model.exact) && "An approximate summary joins nearby scores, so it gives the AUC as its sure "
      + "limits, and no interval or average precision. For those, leave out the option “approximate”.",
    ...[...reasons].map((reason) => `No intervals${reason === content.noTests ? " or paired tests" : ""}: ${reason}.`));
  if (content.tests.length) tellTests(current);
  else say("tests-reading", runnerUp && !reasons.has(content.noTests) && `No paired tests: ${content.noTests}.`);
}

function tellTests(current) {
  const pairs = ranked.flatMap((one, i) => ranked.slice(i + 1).map((other) => [one, other]));
  const shown = models.length <= MOST_MODELS_FOR_ALL_PAIRS ? pairs : pairs.filter((pair) => pair.includes(current));
  fillTable("tests", ["Paired test", "AUC difference", LEVEL, "Adjusted p"], shown.map(([one, other]) => {
    const test = testOf(one, other);
    const name = `${shortName(one)} − ${shortName(other)}`;
    return tableRow(false, {}, name, decimal(test?.difference), between(test?.interval), pValue(test?.p ?? null));
  }));
  say("tests-reading",
    shown.length < pairs.length && `These are the chosen model’s ${shown.length} of ${pairs.length} pairs: choose another to see its own.`,
    `The ${content.testName} compares two models on the same rows. A small p, such as one under`,
    `${Number((1 - content.level).toPrecision(6))}, says that chance alone`,
    "would rarely give so large a difference. It is adjusted for the number of pairs (Holm).");
}
