// The models in order of merit, and the tests between them: for one label, or a mean over classes.

class Contest {
  constructor({ models, slices, tests }) {
    Object.assign(this, { slices, tests });
    this.ranked = [...models].sort((one, other) => other.auc - one.auc);
    this.lead = models[data.lead]; // the model that the answer is about
    this.baseline = models[data.baseline] ?? null;
  }

  /** The models that this one is tested against in slices, best first. */
  rivalsOf(model) {
    const hub = this.baseline ?? this.lead;
    return model === hub ? this.ranked.filter((other) => other !== hub) : [hub];
  }

  /** The test of `one` less `other`, on all rows or on a slice. */
  testOf(one, other, slice = null) {
    const [i, j] = [one.number, other.number];
    const tests = slice === null ? this.tests : this.slices[slice].tests;
    const found = tests.find(([a, b]) => (a === i && b === j) || (a === j && b === i));
    if (!found || found[2] === null) return null;
    const [first, , difference, low, high, p, name] = found;
    const interval = low === null || high === null ? null : first === i ? [low, high] : [-high, -low];
    const sure = p !== null && p < 1 - data.level;
    return { difference: first === i ? difference : -difference, interval, p, sure, name, rival: other, slice };
  }

  /** A model's sure differences from its rivals in these slices, the greatest loss first. */
  sureTests(model, slices = [...this.slices.keys()]) {
    const tests = this.rivalsOf(model).flatMap((rival) => slices.map((slice) => this.testOf(model, rival, slice)));
    return tests.filter((test) => test?.sure).sort((a, b) => a.difference - b.difference);
  }

  losses(model, slices) {
    return this.sureTests(model, slices).filter(({ difference }) => difference < 0);
  }

  /** The rival that tells the most: the one to which the model loses most in a slice, else the best. */
  mainRivalOf(model) {
    return this.losses(model)[0]?.rival ?? this.rivalsOf(model)[0];
  }
}
