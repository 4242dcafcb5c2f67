// What the page says first: which model is better, by how much and how surely.

const inBrackets = (...parts) => (parts.some(Boolean) ? ` (${parts.filter(Boolean).join("; ")})` : "");
const intervalWords = (interval) => interval && `${LEVEL} ${between(interval)}`;

function testWords({ interval, p }) {
  const name = models.length > 2 ? "adjusted p" : "p";
  return inBrackets(intervalWords(interval), p !== null && `${name} ${p < 0.0001 ? "" : "= "}${pValue(p)}`);
}

function answer() {
  const best = quoted(leader.name);
  if (!runnerUp) return `${best} has an AUC of ${aucText(leader)}${inBrackets(intervalWords(leader.interval))}.`;
  const [second, test] = [quoted(runnerUp.name), testOf(leader, runnerUp)];
  const aucs = `${aucText(leader)} against ${aucText(runnerUp)}`;
  if (!test || test.p === null) {
    return `This page cannot tell whether ${best} is better than ${second}: the AUCs are ${aucs}, but there is no paired test.`;
  }
  const rivals = ranked.slice(1).filter((model) => !testOf(leader, model)?.sure);
  if (!rivals.length) {
    const others = models.length > 2 ? `every other model. Beside the next, ${second},` : `${second}:`;
    return `${best} is better than ${others} its AUC is higher by ${decimal(test.difference)}${testWords(test)}.`;
  }
  const closest = testOf(leader, rivals[0]);
  const beaten = ranked.slice(1).filter((model) => !rivals.includes(model));
  const pair = rivals.length > 1 ? ` of ${listed([leader, rivals[0]].map(shortName))}` : "";
  const seemsSure = models.length > 2 && closest?.interval?.[0] > 0;
  return `These rows cannot tell whether ${best} is better than ${listed(rivals.map((model) => model.name))}: `
    + `the AUCs${pair} differ by ${decimal(closest?.difference)}${closest ? testWords(closest) : ""}.`
    + (seemsSure ? ` That interval is for one pair alone, while p allows for all ${content.tests.length} pairs.` : "")
    + (beaten.length ? ` ${quoted(shortName(leader))} is surely better than ${listed(beaten.map(shortName))}.` : "");
}

/** For whom the answer does not hold. */
function sliceAnswer() {
  const scored = [...slices.keys()].filter((i) => leader.slices[i].auc !== null);
  if (!scored.length) return "";
  const worst = scored.reduce((a, b) => (leader.slices[b].auc < leader.slices[a].auc ? b : a));
  const { auc, interval } = leader.slices[worst];
  const lowest = `The lowest AUC of ${quoted(leader.name)} is in ${quoted(slices[worst].name)}: ${decimal(auc)}${inBrackets(intervalWords(interval))}.`;
  if (!runnerUp || !testOf(leader, runnerUp)) return lowest;
  const lost = scored.map((i) => ({ name: slices[i].name, ...testOf(leader, runnerUp, i) }))
    .filter(({ sure, difference }) => sure && difference < 0)
    .sort((a, b) => a.difference - b.difference);
  const other = quoted(runnerUp.name);
  if (!lost.length) return `${lowest} No slice shows it to be surely worse than ${other}.`;
  return `${quoted(leader.name)} is surely worse than ${other} in ${listed(lost.map(({ name }) => name))}, `
    + `by ${lost.length > 1 ? "up to " : ""}${decimal(-lost[0].difference)}. ${lowest}`;
}

function warning() {
  const below = ranked.filter((model) => (model.bounds?.[1] ?? model.auc) < 0.5);
  if (!below.length) return "";
  const byChance = below.every(({ interval }) => interval && interval[1] >= 0.5);
  const direction = `a ${below[0].higher ? "higher" : "lower"} score means ${quoted(below[0].classes[1])} (the option “direction”)`;
  // The wrong positive class would turn every model around.
  const positive = below.length === models.length ? ", and that this is the positive class (the option “pos label”)" : "";
  return `The AUC of ${listed(below.map(shortName))} is below 0.5, which is worse than guessing. `
    + `${byChance ? "That may be chance, but check" : "Check"} that ${direction}${positive}.`;
}

function tellAnswer() {
  say("answer", answer());
  say("slice-answer", sliceAnswer());
  say("warning", warning());
}
