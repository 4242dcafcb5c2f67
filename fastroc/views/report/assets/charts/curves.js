// The ROC and precision-recall charts: the chosen model over the others, on the same rows.

const unitAxis = (title) => ({ title, range: [-0.025, 1.025], ticks: percentTicks(1), place: (share) => share });

/** Powers of ten down to the least rate above 0, which gets a step of its own at the left. */
function logAxis(title, least) {
  const steps = 1 + Math.min(12, Math.max(1, Math.ceil(-Math.log10(least) - 1e-9)));
  const ticks = Array.from({ length: steps + 1 }, (_, i) => [i / steps, i ? percentTick(10 ** (i - steps)) : "0%"]);
  const first = 10 ** (1 - steps);
  const place = (share) => (share < first ? share / first / steps : 1 + Math.log10(share) / steps);
  return { ...unitAxis(title), ticks, place };
}

/** Points along a line's straight stretches, which a log axis bends. */
const bent = (points) => points.flatMap(([x, y], i) => {
  const [fromX, fromY] = points[i - 1] ?? [x, y];
  if (!(x > 1.05 * fromX && y > fromY)) return [[x, y]];
  const ways = Array.from({ length: 41 }, (_, step) => 0.7 ** (40 - step));
  return ways.map((way) => [fromX + way * (x - fromX), fromY + way * (y - fromY)]);
});

const pointsOf = (view, x, y) => view.cuts.tp.map((_, i) => {
  const table = tableAt(view, i);
  return [table[x], table[y]];
});

class CurveChart extends Chart {
  constructor(id, label, x, y) {
    super(id, label);
    Object.assign(this, { x, y, legend: byId(`${id}-legend`), point: this.add("point") });
  }

  /** `lineOf` gives a view's points, and `under` the paths that lie below all curves. */
  draw({ model: current, slice }, lineOf, under, caption = () => "") {
    const curve = (model) => this.path("curve", lineOf(viewOf(model, slice)), lineStyle(model, model === current));
    this.drawing.replaceChildren(...under, ...contest.ranked.filter((model) => model !== current).map(curve), curve(current));
    refill(this.legend, ...contest.ranked.map((model) => {
      const swatch = svgElement("svg", {}, styled(svgElement("path", { d: "M0 4H34" }), lineStyle(model, model === current)));
      return element("li", "", modelButton(model, current, swatch, element("span", "", shortName(model) + caption(viewOf(model, slice)))));
    }));
  }

  placeOf(view, i) {
    const table = tableAt(view, i);
    return [this.across(this.xAxis.place(table[this.x])), this.down(table[this.y])];
  }

  cutAt({ view, cut }, across, down) {
    if (view.auc === null) return cut;
    const { clientWidth: width, clientHeight: height } = this.area;
    return nearestCut(view, (i) => {
      const [x, y] = this.placeOf(view, i);
      return Math.hypot(width * (x - across), height * (y - down));
    });
  }

  showCut({ view, cut }) {
    const [x, y] = this.placeOf(view, cut);
    this.point.hidden = Number.isNaN(x + y);
    styled(this.point, { left: percentage(x), top: percentage(y) });
  }
}

class RocChart extends CurveChart {
  constructor() {
    super("roc", "ROC curve", "fpr", "tpr");
  }

  show(state) {
    const { view, logFpr } = state;
    const least = view.cuts.fp.find((fp) => fp > 0) / view.cuts.fp.at(-1) || 1;
    this.xAxis = logFpr ? logAxis("False positive rate, on a log scale", least) : unitAxis("False positive rate");
    this.setAxes(this.xAxis, unitAxis("True positive rate"));
    const placed = (points) => (logFpr ? bent(points).map(([x, y]) => [this.xAxis.place(x), y]) : points);
    const lineOf = (each) => placed(pointsOf(each, "fpr", "tpr"));
    const under = [this.path("guide", placed([[0, 0], [1, 1]]))];
    if (!logFpr && view.auc !== null) under.push(this.path("tint", [...lineOf(view), [1, 0]]));
    this.draw(state, lineOf, under, ({ exact, auc }) => ` (AUC ${exact ? "" : "about "}${decimal(auc)})`);
  }
}

class PrecisionRecallChart extends CurveChart {
  constructor() {
    super("pr", "Precision and recall", "tpr", "precision");
  }

  show(state) {
    this.xAxis = unitAxis("Recall (true positive rate)");
    this.setAxes(this.xAxis, unitAxis("Precision"));
    const chance = tableAt(state.view, lastCut(state.view)).precision;
    // Each precision holds for the recall that its cut adds.
    const steps = (view) => pointsOf(view, "tpr", "precision").flatMap(([x, y], i, all) => [[all[i - 1]?.[0], y], [x, y]]);
    this.draw(state, steps, [this.path("guide", [[0, chance], [1, chance]])]);
  }
}
