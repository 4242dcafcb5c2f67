// What the page says first: which model is better, by how much and how surely.

const inBrackets = (...parts) => (parts.some(Boolean) ? ` (${parts.filter(Boolean).join("; ")})` : "");
const intervalWords = (interval) => interval && `${LEVEL} ${between(interval)}`;

const isCautious = () => content.tests.some((test) => test[6] === "worst-case t");

function testWords({ interval, p, name }) {
  const title = models.length > 2 || data.classes ? "adjusted p" : "p";
  return inBrackets(intervalWords(interval), p !== null && `${title} ${p < 0.0001 ? "" : "= "}${pValue(p)}`, name && `${name} test`);
}

/** `figure` is what the models' AUC is called. */
function answer(contest, figure = "AUC") {
  const { lead, baseline, ranked } = contest;
  const rivals = contest.rivalsOf(lead);
  const title = (model) => (model === baseline ? "the baseline " : "") + called(model);
  if (!rivals.length) return `${called(lead)} has ${figure === "AUC" ? "an" : "a"} ${figure} of ${aucText(lead)}${inBrackets(intervalWords(lead.interval))}.`;
  const tests = rivals.map((rival) => contest.testOf(lead, rival));
  const [test, lost] = [tests[0], tests.find((each) => each?.sure && each.difference < 0)];
  if (lost) return `${called(lead)} is worse than ${title(lost.rival)}: its ${figure} is lower by ${decimal(-lost.difference)}${testWords(contest.testOf(lost.rival, lead))}.`;
  if (!test || test.p === null) {
    return `This page cannot tell whether ${called(lead)} is better than ${title(rivals[0])}: the ${figure}s are `
      + `${aucText(lead)} against ${aucText(rivals[0])}, but there is no paired test.`;
  }
  const open = rivals.filter((_, i) => !tests[i]?.sure);
  const among = baseline && ranked.length > 2 ? ` Of the other models, ${called(lead)} has the highest ${figure}.` : "";
  if (!open.length) {
    const others = rivals.length > 1 ? `every other model. Beside the next, ${called(rivals[0])},` : `${title(rivals[0])}:`;
    return `${called(lead)} is better than ${others} its ${figure} is higher by ${decimal(test.difference)}${testWords(test)}.${among}`;
  }
  const closest = contest.testOf(lead, open[0]);
  const beaten = rivals.filter((model) => !open.includes(model));
  const pair = open.length > 1 ? ` of ${listed([lead, open[0]].map(shortName))}` : "";
  const seemsSure = ranked.length > 2 && closest?.interval?.[0] > 0;
  return `These ${data.noRows ? "summaries" : "rows"} cannot tell whether ${called(lead)} is better than ${joined(open.map(title)).join("")}`
    + (closest ? `: the ${figure}s${pair} differ by ${decimal(closest.difference)}${testWords(closest)}.` : ".")
    + (seemsSure ? ` That interval is for one pair alone, while p allows for all ${contest.tests.length} pairs.` : "")
    + (beaten.length ? ` ${called(lead)} is surely better than ${listed(beaten.map(shortName))}.` : "")
    + among;
}

function directionWarning() {
  const below = contest.ranked.filter((model) => (model.bounds?.[1] ?? model.auc) < 0.5);
  if (!below.length) return "";
  const byChance = below.every(({ interval }) => interval && interval[1] >= 0.5);
  const direction = `a ${below[0].higher ? "higher" : "lower"} score means ${quoted(below[0].classes[1])} (the option “direction”)`;
  // The wrong positive class would turn every model around.
  const cause = data.classes ? "the scores are in the order of the option “classes”" : "this is the positive class (the option “pos label”)";
  return `The AUC of ${listed(below.map(shortName))} is below 0.5, which is worse than guessing. `
    + `${byChance ? "That may be chance, but check" : "Check"} that ${direction}${below.length === models.length ? `, and that ${cause}` : ""}.`;
}

function unscoredWarning() {
  const lacking = models.filter(({ number }) => data.unscored[number]);
  if (!lacking.length) return "";
  const counts = lacking.map((model) => `${called(model)} has no score for ${counted(data.unscored[model.number], "labelled row")}`);
  const lost = slices.filter((_, slice) => contest.lead.slices[slice].rows === 0).map(({ name }) => name);
  return `${joined(counts).join("")}. Those rows are left out for every model, so this page says nothing about them.`
    + (lost.length ? ` No row is left in ${listed(lost)}.` : "");
}

/** This follows only the choice of a class. */
function tellAnswer() {
  if (data.classes) {
    const mean = new Contest(data.classes.mean);
    say("answer", answer(mean, "macro AUC"));
    write("slice-answer", ...answerForClasses(mean));
    write("class-answer", `For ${quoted(content.class)} against the rest:`, answer(contest), lowestSlice());
  } else {
    say("answer", answer(contest));
    write("slice-answer", ...answerForSlices(), searchAnswer(), ...trendAnswers());
  }
  say("warning",
    data.otherRows && "These summaries are of different rows, so a difference may come from the rows as well as from the models.",
    unscoredWarning(),
    directionWarning());
}
