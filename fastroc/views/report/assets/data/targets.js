// The best cut for a limit on one rate, by the rules of `Roc.threshold_for`.

const WEIGHTED_SLACK = 1e-15;

const TARGET_RATES = { fpr: ["FPR", "at most"], tpr: ["recall", "at least"], precision: ["precision", "at least"] };

/** A share from a typed percentage, or null. The decimal point moves in the text, so 0.1 is 0.001.
 * Nobody wants a recall or a precision of 0.95%, so up to 1 those are shares, unless "%" is typed. */
function parseLimit(rate, typed) {
  const parts = /^(\d+\.?\d*|\.\d+)(?:e([+-]?\d+))?\s*(%?)$/i.exec(typed.trim().replace(",", "."));
  if (!parts) return null;
  const [asShare, asPercent] = [0, 2].map((places) => Number(`${parts[1]}e${(parts[2] ?? 0) - places}`));
  if (rate !== "fpr" && !parts[3] && asShare <= 1) return asShare;
  return asPercent <= 1 ? asPercent : null;
}

/** A limit in percent, without the digits that multiplying adds. */
const percentOf = (limit) => Number((100 * limit).toPrecision(14));

/** The most recall within the limit or, for a limit on recall, the fewest false positives. */
function bestCutFor(view, rate, limit) {
  const slack = view.weighted ? limit * WEIGHTED_SLACK : 0;
  const meets = (value) => (rate === "fpr" ? value <= limit + slack : value >= limit - (limit < 1 ? slack : 0));
  const merits = ({ tp, fp }) => (rate === "tpr" ? [-fp, tp] : [tp, -fp]);
  let [best, most] = [null, [-Infinity, -Infinity]];
  for (let i = 0; i <= lastCut(view); i++) {
    const table = tableAt(view, i);
    const [first, second] = merits(table);
    if (meets(table[rate]) && (first > most[0] || (first === most[0] && second > most[1]))) [best, most] = [i, [first, second]];
  }
  return best;
}

/** Whether no threshold outside the page could do better. */
function holdsBestFor(view, rate, limit) {
  const everyScore = view.cuts.next.every((next) => next === null);
  return view.exact && (everyScore || (models.includes(view) && content.targets[rate].includes(limit)));
}
