// A model's cuts are numbered from 0, which selects no row, to the last, which selects all.

const lastCut = (model) => model.cuts.text.length - 1;
const isStrict = (model, i) => i === 0 && model.cuts.strictOrigin;
const signOf = (model, i) => (isStrict(model, i) ? "<>" : "≤≥")[Number(model.higher)];
/** To the right is a higher score, on the slider as on the charts. This is its own inverse. */
const mirrored = (model, i) => (model.higher ? lastCut(model) - i : i);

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

/** A cut's text as the reader knows it. The page holds ordered categories as ranks from 1. */
const shownCut = (model, text) => model.categories?.[text - 1] ?? text;

/** The reverse of `shownCut`, or null for what is no threshold of this model. */
function typedCut(model, typed) {
  const rank = 1 + (model.categories?.findIndex((name) => name.trim() === typed.trim()) ?? -1);
  const score = parseScore(model, typed);
  if (rank) return String(rank);
  return score !== null && (!model.categories || [Infinity, -Infinity].includes(score)) ? typed.trim() : null;
}

/** A number, or null. Whole scores are read as BigInt, since they may be past 2**53. */
function parseScore(model, typed) {
  const text = typed.trim().replace("−", "-");
  if (model.cuts.whole && /^[+-]?\d+$/.test(text)) return BigInt(text);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  // A comma is a decimal mark, except where it could as well mark thousands.
  const plain = /^[+-]?[1-9]\d{0,2},\d{3}$/.test(text) ? text : text.replace(",", ".");
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : null;
}

/** A threshold in the scores' float type, as the library rounds it: a half goes to the even side. */
function rounded({ cuts: { narrow } }, value) {
  if (!narrow || !Number.isFinite(value)) return value;
  const [bits, mostExponent] = narrow;
  const step = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), 1 - mostExponent) + 1 - bits);
  const steps = Math.round(value / step);
  const near = step * (steps - value / step === 0.5 && steps % 2 ? steps - 1 : steps);
  return Math.abs(near) < 2 ** (mostExponent + 1) ? near : near * Infinity;
}

function selects(model, threshold, scoreText) {
  const [score, cut] = [parseScore(model, scoreText), threshold].map((value) => rounded(model, value));
  return model.higher ? score >= cut : score <= cut;
}

/** The cut that selects the most rows without reaching past this threshold. Its text is the
 * threshold's own if that gives the same table. */
function choiceAt(model, threshold) {
  const { score, next, text } = model.cuts;
  const first = score.findIndex((each, i) => i > 0 && !selects(model, threshold, each));
  const cut = first < 0 ? lastCut(model) : first - 1;
  const same = next[cut] === null || !selects(model, threshold, next[cut]);
  // Beside whole scores past 2**53, a float does not say which one is meant.
  const sure = typeof threshold === "bigint" || Math.abs(threshold) < (model.cuts.whole ? 2 ** 53 : Infinity);
  const kept = same && sure && !isStrict(model, cut);
  return { cut, text: kept ? String(threshold) : text[cut], same };
}

/** Where a cut's text lies on the axis: between its last score and the following cut's. */
function placeOf(model, { place }, cut, text) {
  const { score } = model.cuts;
  if (cut === 0 || cut === lastCut(model)) return place[cut];
  const values = [text, score[cut], score[cut + 1]].map((each) => parseScore(model, each));
  const [at, from, to] = values.every((value) => typeof value === "bigint") ? values : values.map(Number);
  const way = Math.min(1, Math.max(0, Number(at - from) / Number(to - from) || 0));
  return place[cut] + way * (place[cut + 1] - place[cut]);
}

/** What a choice on one model means for another: the same score if that is comparable. */
function carriedChoice({ model, cut, text, forAll }, other) {
  const [ends, otherEnds] = [model, other].map(({ axes }) => String(axes.find((axis) => !axis.log).ends));
  const sameKind = model.higher === other.higher && String(model.categories) === String(other.categories);
  const alike = sameKind && (ends === otherEnds || (model.probabilities && other.probabilities));
  if (forAll) return choiceAt(other, parseScore(other, typedCut(other, shownCut(model, text))));
  if (alike && !isStrict(model, cut)) return choiceAt(other, parseScore(other, text));
  const found = model === other ? cut : cutSelecting(other, tableAt(model, cut).selected);
  return { cut: found, text: other.cuts.text[found] };
}
