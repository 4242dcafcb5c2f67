// The models in order of merit, and the paired tests between them.

const ranked = [...models].sort((one, other) => other.auc - one.auc);
const [leader, runnerUp] = ranked;

/** The test of `one` less `other` on all rows or, if one of them is the leader, on a slice. */
function testOf(one, other, slice = null) {
  const [i, j] = [one, other].map((model) => models.indexOf(model));
  const tests = slice === null ? content.tests : slices[slice].tests;
  const found = tests.find(([a, b]) => (a === i && b === j) || (a === j && b === i));
  if (!found || found[2] === null) return null;
  const [first, , difference, low, high, p] = found;
  const interval = low === null || high === null ? null : first === i ? [low, high] : [-high, -low];
  const sure = p !== null && p < 1 - content.level;
  return { difference: first === i ? difference : -difference, interval, p, sure };
}
