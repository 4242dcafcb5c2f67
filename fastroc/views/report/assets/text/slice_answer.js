// For whom the answer does not hold. Each slice that is named leads to its place in the page.

/** A sentence for each rival that the lead surely loses to. `linkTo` names the place of a loss. */
function lossSentences(lead, losses, linkTo) {
  return [...new Set(losses.map(({ rival }) => rival.number))].slice(0, 3).map((number) => {
    const own = losses.filter(({ rival }) => rival.number === number);
    const size = `, by ${own.length > 1 ? "up to " : ""}${decimal(-own[0].difference)}.`;
    return [`${called(lead)} is surely worse than ${called(own[0].rival)} in `, ...joined(own.map(linkTo)), size];
  });
}

const rivalsInWords = ({ baseline, lead, ranked }) =>
  (baseline || ranked.length === 2 ? called(baseline ?? ranked.find((model) => model !== lead)) : "any other model");

function lowestSlice() {
  const { lead } = contest;
  const scored = [...slices.keys()].filter((i) => lead.slices[i].auc !== null);
  const large = scored.filter((i) => lead.slices[i].rows >= FEW_ROWS);
  if (!large.length) return "";
  const slice = large.reduce((a, b) => (lead.slices[b].auc < lead.slices[a].auc ? b : a));
  const { auc, interval } = lead.slices[slice];
  return [
    `${large.length < scored.length ? `Of the slices with ${FEW_ROWS} rows or more, the` : "The"} lowest AUC of ${called(lead)} is in `,
    link(quoted(slices[slice].name), "slices-card", { slice }),
    `: ${decimal(auc)}${inBrackets(intervalWords(interval))}.`,
  ];
}

function answerForSlices() {
  const { lead } = contest;
  const linkTo = ({ slice, rival }) => link(quoted(slices[slice].name), "slices-card", { slice, rival: rival.number });
  const lost = lossSentences(lead, contest.losses(lead), linkTo);
  const isTested = (rival) => slices.some((_, slice) => contest.testOf(lead, rival, slice)?.p != null);
  const rivals = contest.rivalsOf(lead);
  const isClear = !lost.length && !data.unscored.some(Boolean) && rivals.length > 0 && rivals.every(isTested) && !data.search?.found.length;
  return [...lost, lowestSlice(), isClear && `No slice shows ${called(lead)} to be surely worse than ${rivalsInWords(contest)}${isCautious() ? ", by a test that misses smaller losses" : ""}.`];
}

/** Losses in the mean of a slice, in a class, and in a class within a slice. */
function answerForClasses(mean) {
  const inClasses = pages.map((each) => new Contest(each)).flatMap((own, page) =>
    own.losses(own.lead, [null, ...own.slices.keys()]).map((loss) => ({ ...loss, page })));
  // A class that is worse on all rows is not named again for each slice.
  const isNews = ({ page, slice, rival }) => slice === null
    || !inClasses.some((other) => other.slice === null && other.page === page && other.rival === rival);
  const losses = [...mean.losses(mean.lead), ...inClasses.filter(isNews)].sort((a, b) => a.difference - b.difference);
  const lost = lossSentences(mean.lead, losses, ({ page, slice, rival }) => {
    const names = [page !== undefined && `the class ${quoted(pages[page].class)}`, slice !== null && quoted(slices[slice].name)];
    const choices = { ...(page !== undefined && { page }), ...(slice !== null && { slice, rival: rival.number }) };
    return link(names.filter(Boolean).join(" within "), slice === null ? "classes-card" : "slices-card", choices);
  });
  if (lost.length || !mean.tests.length || data.unscored.some(Boolean)) return lost;
  return [`No class${slices.length ? " or slice" : ""} shows ${called(mean.lead)} to be surely worse than ${rivalsInWords(mean)}.`];
}

function searchAnswer() {
  if (!data.search) return "";
  const { found } = data.search;
  if (!found.length) return ["A ", link("search", "search-card"), " found no slice that is surely worse."];
  const worst = found.find(({ model }) => model === contest.lead.name) ?? found[0];
  return [
    `A search found that ${called(modelNamed(worst.model))} is surely worse than ${contest.baseline ? called(contest.baseline) : "on all rows"} in `,
    link(quoted(worst.slice), "search-card"),
    `, by ${decimal(-worst.difference)}.${found.length > 1 ? ` It has ${found.length} findings in all.` : ""}`,
  ];
}

/** Every model counts here: the one that is in use may not be the best. */
function trendAnswers() {
  if (!data.trend) return [];
  const { periods, alerts, lines } = data.trend;
  const when = `the last period, ${periods.at(-1)}`;
  const latestOf = (model) => alerts.filter((alert) => alert.period === periods.length - 1 && alert.model === model.name);
  const alerted = contest.ranked.filter((model) => latestOf(model).length);
  const unjudged = models.filter(({ name }) => !lines.some((line) => line.model === name && line.isLastJudged));
  const earlier = alerts.at(-1);
  const quiet = ["The ", link("trend", "trend-card"), ` has no alert in ${when}.`];
  return [
    ...alerted.slice(0, 3).map((model) => [
      `In ${when}, ${called(model)} has surely become worse in `,
      ...joined(latestOf(model).map(({ slice }) => trendLink(slice, { model: model.number }))), ".",
    ]),
    alerted.length > 3 && `So have ${listed(alerted.slice(3).map(shortName))}.`,
    !alerted.length && unjudged.length < models.length && quiet,
    !alerted.length && earlier && [
      `The latest alert is from ${periods[earlier.period]}, in `, trendLink(earlier.slice, { model: modelNamed(earlier.model).number }), ".",
    ],
    unjudged.length > 0 && ["The ", link("trend", "trend-card"), ` of ${listed(unjudged.map(shortName))} could not be judged in ${when}.`],
  ];
}
