// A view is a model on all rows or on one slice. A model's views share its cuts and axes, and each
// has its own counts and figures.

const data = JSON.parse(document.getElementById("data").textContent);
// A page is of one binary label: the only one, or one class against the rest.
const pages = data.classes?.pages ?? [data];
let content, models, slices, contest, sliceViews;

function openPage(number) {
  content = pages[number];
  ({ models, slices } = content);
  contest = new Contest(content);
  sliceViews = new Map(models.map((model) => [model, []]));
}
openPage(0);

/** `slice` is a slice's number, or null for all rows. */
function viewOf(model, slice) {
  if (slice === null) return model;
  return (sliceViews.get(model)[slice] ??= sliceView(model, model.slices[slice]));
}

function sliceView(model, { counts, ...figures }) {
  const [tp, fp] = counts.map(model.weighted ? unpackedWeights : unpackedCounts);
  return { ...model, ...figures, dots: null, cuts: { ...model.cuts, tp, fp, tn: null, fn: null } };
}

function tableAt({ cuts }, i) {
  const [tp, fp] = [cuts.tp[i], cuts.fp[i]];
  const [tn, fn] = cuts.tn ? [cuts.tn[i], cuts.fn[i]] : [cuts.fp.at(-1) - fp, cuts.tp.at(-1) - tp];
  return {
    tp, fp, tn, fn,
    tpr: tp / (tp + fn),
    fpr: fp / (fp + tn),
    precision: tp / (tp + fp),
    wrong: fp / (tp + fp),
    selected: (tp + fp) / (tp + fp + tn + fn),
  };
}

/** The negative and the positive mass between neighbouring cuts of this list. */
function massesBetween({ cuts }, edges) {
  return [cuts.fp, cuts.tp].map((totals) => edges.slice(1).map((edge, i) => Math.abs(totals[edge] - totals[edges[i]])));
}

/** For each negative row, then for each positive, the first cut that selects it. */
function dotsOf({ dots, cuts }) {
  return dots ?? [cuts.fp, cuts.tp].map((totals) => totals.flatMap((total, i) => Array(i && total - totals[i - 1]).fill(i)));
}
