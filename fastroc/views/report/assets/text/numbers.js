// Numbers as text. Nothing small reads as 0, nothing short of 1 as 1, and limits are rounded outward.

const NO_VALUE = "–";
const withMinus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const counted = (count, word) => `${count.toLocaleString("en-US")} ${word}${count === 1 ? "" : "s"}`;
const SURE_P = Number((1 - data.level).toPrecision(6));
const LEVEL = `${Number((100 * data.level).toPrecision(10))}% interval`;

/** A whole count in full, and another sum of weights to four digits or to the unit. */
function amount(value) {
  if (value < 1e15 && (value >= 1000 || Number.isInteger(value))) return WHOLE.format(value);
  return (value < 1e-4 || value >= 1e15 ? SCIENTIFIC : FOUR_DIGITS).format(value);
}
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const FOUR_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });
const SCIENTIFIC = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4, notation: "scientific" });

/** The decimals that show two digits of this distance from an end. */
const decimalsFor = (gap, least) => (gap > 0 ? Math.max(least, 1 - Math.floor(Math.log10(gap))) : least);

/** `misleads` may refuse a number of decimals, so that more are shown. */
function percent(share, misleads = () => false) {
  if (Number.isNaN(share)) return NO_VALUE;
  const gap = 100 * Math.min(share, 1 - share);
  if (gap <= 0) return `${Math.round(100 * share)}%`;
  if (gap < 1e-9) return share < 0.5 ? "almost 0%" : "almost 100%";
  const least = decimalsFor(gap, 1);
  let decimals = least;
  while (decimals < least + 6 && misleads(decimals)) decimals++;
  return `${(100 * share).toFixed(decimals)}%`;
}

/** Whether these decimals would make a rate read as a round limit, or pass the reader's own. */
function hidesLimit(share, decimals, limit) {
  const shown = (100 * share).toFixed(decimals);
  if (Math.abs(shown / (100 * share) - 1) <= 1e-12) return false;
  const isRound = /^(\d+\.0+|0\.0*\d0*|99\.9*[59]0*)$/.test(shown);
  return isRound || (limit !== undefined && Math.sign(shown - percentOf(limit)) !== Math.sign(share - limit));
}

const limitOn = (rate) => (state.target?.rate === rate ? state.target.limit : undefined);
const rateText = (table, rate) => percent(table[rate], (decimals) => hidesLimit(table[rate], decimals, limitOn(rate)));

/** A rate at a cut, in digits that tell it from the next cuts' and from a limit beside it. */
function rateAt(view, cut, rate) {
  const share = tableAt(view, cut)[rate];
  const neighbours = [-1, 1].map((step) => {
    let i = cut + step;
    while (i > 0 && i < lastCut(view) && tableAt(view, i)[rate] === share) i += step;
    return tableAt(view, i)[rate];
  });
  return percent(share, (decimals) => {
    if (hidesLimit(share, decimals, limitOn(rate))) return true;
    const shown = (value) => (100 * value).toFixed(decimals);
    // Among millions of rows, cuts one row apart differ only in digits that matter to nobody.
    const hasRoom = decimals < decimalsFor(100 * Math.min(share, 1 - share), 0) + 3;
    return hasRoom && neighbours.some((other) => other !== share && shown(other) === shown(share));
  });
}

/** Four decimals, or more where those would read as 0 or 1. */
function figureDecimals(value) {
  const gap = Math.min(Math.abs(value), Math.abs(1 - Math.abs(value)));
  return gap < 0.0001 ? Math.min(decimalsFor(gap, 4), 100) : 4;
}

const decimal = (value) => (value == null ? NO_VALUE : withMinus(value.toFixed(figureDecimals(value))));

/** `side` is -1 for a lower limit and 1 for an upper one. */
function outward(value, side, decimals) {
  const nearest = Number(value.toFixed(decimals));
  return withMinus((side * nearest < side * value ? nearest + side * 10 ** -decimals : nearest).toFixed(decimals));
}

function between(limits) {
  if (!limits) return NO_VALUE;
  const decimals = Math.min(12, Math.max(...limits.map(figureDecimals)));
  return `${outward(limits[0], -1, decimals)} to ${outward(limits[1], 1, decimals)}`;
}

const pValue = (p) => (p === null ? NO_VALUE : p < 0.0001 ? "< 0.0001" : outward(p, 1, 4));
const aucText = (view) => (view.bounds ? between(view.bounds) : decimal(view.auc));
