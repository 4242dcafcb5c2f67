// The ROC and precision-recall charts. Other models are grey, and told apart by their dashes.

const DASHES = ["8px,3px", "2px,3px", "9px,3px,2px,3px", "4px,5px", "15px,4px", "2px,2px,2px,7px"];
const UNIT_AXIS = { range: [-0.025, 1.025], dtick: 0.2, ...PERCENT_TICKS };

function lookOf(models, model, current) {
  if (model === current) return { color: colour("accent"), width: 2.8, dash: "solid" };
  return { color: colour("soft"), width: 1.7, dash: DASHES[models.indexOf(model) % DASHES.length] };
}

function swatch({ color, width, dash }) {
  const [picture, line] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  line.setAttribute("d", "M0 4H34");
  Object.assign(line.style, { stroke: color, strokeWidth: width, strokeDasharray: dash === "solid" ? "" : dash });
  picture.append(line);
  return picture;
}

class CurveChart extends Chart {
  constructor(id, label, models, kind) {
    super(id, label, { l: 58, r: 16, t: 8, b: 42 });
    Object.assign(this, { models, kind, legend: byId(`${id}-legend`), point: this.add("point") });
    this.curves = new Map(models.map((model) => {
      const tables = model.cuts.text.map((_, i) => tableAt(model, i));
      const [x, y] = [kind.x, kind.y].map((name) => tables.map((table) => table[name]));
      // With no row selected there is no precision: the first step starts level.
      if (Number.isNaN(y[0])) y[0] = y[1];
      return [model, { x, y }];
    }));
  }

  show(current) {
    const { shape, titles, figure, chance, shaded } = this.kind;
    const trace = (model) => {
      const { x, y } = this.curves.get(model);
      const fill = shaded && model === current ? { fill: "tozeroy", fillcolor: faded("accent") } : {};
      return lineTrace(x, y, { ...lookOf(this.models, model, current), shape }, fill);
    };
    const others = this.models.filter((model) => model !== current);
    const [xaxis, yaxis] = titles.map((title) => ({ title, ...UNIT_AXIS }));
    this.draw([guideTrace([0, 1], chance(current)), ...others.map(trace), trace(current)], xaxis, yaxis);
    this.legend.replaceChildren(...this.models.map((model) => {
      const look = swatch(lookOf(this.models, model, current));
      return element("li", model === current ? "current" : "", look, model.name + figure(model));
    }));
  }

  cutAt(model, across, down) {
    const { x, y } = this.curves.get(model);
    const { clientWidth: width, clientHeight: height } = this.overlay;
    return nearestCut(model, (i) => Math.hypot(width * (this.across(x[i]) - across), height * (this.down(y[i]) - down)));
  }

  showCut(model, i) {
    const table = tableAt(model, i);
    this.point.hidden = Number.isNaN(table[this.kind.y]);
    this.point.style.left = `${100 * this.across(table[this.kind.x])}%`;
    this.point.style.top = `${100 * this.down(table[this.kind.y])}%`;
  }
}

const ROC = {
  x: "fpr", y: "tpr", shape: "linear", shaded: true,
  titles: ["False positive rate", "True positive rate"],
  chance: () => [0, 1],
  figure: (model) => ` (AUC ${model.exact ? "" : "about "}${model.auc.toFixed(3)})`,
};
const PRECISION_RECALL = {
  x: "tpr", y: "precision", shape: "vh",
  titles: ["Recall (true positive rate)", "Precision"],
  chance: (model) => Array(2).fill(tableAt(model, lastCut(model)).precision),
  figure: () => "",
};
