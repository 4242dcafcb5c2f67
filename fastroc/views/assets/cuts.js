// A model's cuts are numbered from 0, which selects no row, to the last, which selects all.

const lastCut = (model) => model.cuts.text.length - 1;
const isStrict = (model, i) => i === 0 && model.cuts.strictOrigin;

function tableAt({ cuts }, i) {
  const [tp, fp, tn, fn] = [cuts.tp[i], cuts.fp[i], cuts.tn[i], cuts.fn[i]];
  return {
    tp, fp, tn, fn,
    tpr: tp / (tp + fn),
    fpr: fp / (fp + tn),
    precision: tp / (tp + fp),
    wrong: fp / (tp + fp),
    selected: (tp + fp) / (tp + fp + tn + fn),
  };
}

/** The cut with the least `distance`. Of equals, the one that selects the most. */
function nearestCut(model, distance) {
  let best = 0;
  let least = Infinity;
  for (let i = 0; i <= lastCut(model); i++) {
    const here = distance(i);
    if (here <= least) [best, least] = [i, here];
  }
  return best;
}

function startingCut(model) {
  const best = nearestCut(model, (i) => tableAt(model, i).fpr - tableAt(model, i).tpr);
  // A model no better than chance has its best cut at an end, where there is nothing to see.
  return best === 0 || best === lastCut(model) ? cutSelecting(model, 0.5) : best;
}

const cutSelecting = (model, share) => nearestCut(model, (i) => Math.abs(tableAt(model, i).selected - share));

/** A number, or null. Whole scores are read as BigInt, since they may be past 2**53. */
function parseScore(model, typed) {
  const text = typed.trim().replace("−", "-");
  if (model.cuts.whole && /^[+-]?\d+$/.test(text)) return BigInt(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  // A comma is a decimal mark, except where it could as well mark thousands.
  const plain = /^[+-]?[1-9]\d{0,2},\d{3}$/.test(text) ? text : text.replace(",", ".");
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : null;
}

/** The cut that selects the most rows without reaching past this score. */
function cutAtScore(model, score) {
  const past = (text) => (model.higher ? parseScore(model, text) < score : parseScore(model, text) > score);
  const first = model.cuts.text.findIndex((text, i) => i > 0 && past(text));
  return first < 0 ? lastCut(model) : first - 1;
}

/** What a choice on one model means for another: the same score if that is comparable. */
function carriedCut({ model, cut, text }, other) {
  if (model === other) return cut;
  const alike = model.higher === other.higher && String(model.axis.ends) === String(other.axis.ends);
  if (alike && !isStrict(model, cut)) return cutAtScore(other, parseScore(other, text));
  return cutSelecting(other, tableAt(model, cut).selected);
}
