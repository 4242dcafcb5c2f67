// The two charts along the score. Places on their axis run from 0 to 1, whatever the scores are.

const ALONG_SCORE = { l: 58, r: 14, t: 26, b: 42 };
const LANES = [["negative", -1, "circle"], ["positive", 1, "diamond"]];
const GLIDE_MS = 550;

class ScoreChart extends Chart {
  constructor(id, label) {
    super(id, label, ALONG_SCORE);
    this.shade = this.add("shade");
    this.grip = element("span", "grip");
    this.line = this.add("line", this.grip);
  }

  scoreAxis({ axis }) {
    const longest = Math.max(...axis.ticks.map((text) => text.length));
    const every = Math.ceil((axis.ticks.length * (7 * longest + 12)) / this.overlay.clientWidth);
    return {
      title: axis.title,
      range: [-0.04, 1.04],
      tickvals: axis.ticks.map((_, i) => i / (axis.ticks.length - 1)),
      ticktext: axis.ticks.map((text, i) => (i % every ? " " : text.replace(/^-/, "−"))),
    };
  }

  cutAt(model, x) {
    return nearestCut(model, (i) => Math.abs(this.across(model.cuts.place[i]) - x));
  }

  showCut(model, i, text) {
    const at = 100 * this.across(placeOf(model, i, text));
    this.line.style.left = `${at}%`;
    this.shade.style.left = model.higher ? `${at}%` : 0;
    this.shade.style.right = model.higher ? 0 : `${100 - at}%`;
    this.grip.textContent = model.higher ? "selected ▸" : "◂ selected";
    this.grip.style.transform = `translateX(${-Math.min(90, Math.max(50, 50 + 4 * (at - 88)))}%)`;
    return at;
  }
}

/** Stair steps over equal ranges of the axis; a null height leaves a gap. */
function stairs(heights) {
  const x = heights.flatMap((_, i) => [i / heights.length, (i + 1) / heights.length]);
  return [x, heights.flatMap((height) => [height, height])];
}

/** Heights from 0 to 1 that keep dots `gap` apart. The top of a pile too high to fit is squeezed. */
function piled(places, gap, fitting) {
  const [levels, lastOnLevel] = [[], []];
  for (const row of [...places.keys()].sort((a, b) => places[a] - places[b])) {
    const free = lastOnLevel.findIndex((last) => places[row] - last >= gap);
    levels[row] = free < 0 ? lastOnLevel.length : free;
    lastOnLevel[levels[row]] = places[row];
  }
  const [half, top] = [fitting / 2, Math.max(fitting, lastOnLevel.length - 1)];
  return levels.map((level) => (level <= half ? level / fitting : 0.5 + (0.5 * (level - half)) / (top - half)));
}

class ClassChart extends ScoreChart {
  constructor() {
    super("scores", "Scores by class");
    this.names = LANES.map(([role]) => this.add(`lane ${role}`));
  }

  show(model, cut) {
    cancelAnimationFrame(this.frame);
    this.names.forEach((name, side) => { name.textContent = `${"●◆"[side]} ${model.classes[side]}`; });
    const traces = model.dots ? this.dots(model, cut) : this.bars(model);
    const title = model.dots ? "One dot per row" : "Share of the class";
    const lanes = { range: [-1.3, 1.3], showticklabels: false, showgrid: false, title };
    const before = model.dots ? this.plot.data : null;
    const goal = traces.map(({ x, y }) => ({ x, y }));
    const sameRows = before?.every(({ x, mode }, side) => mode === "markers" && x.length === goal[side].x.length);
    const glides = sameRows && this.model !== model && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const start = glides ? before.map(({ x, y }) => ({ x, y })) : goal;
    this.model = model;
    this.draw(
      traces.map((trace, side) => ({ ...trace, ...start[side] })),
      this.scoreAxis(model),
      { ...lanes, zeroline: true, zerolinecolor: colour("other") },
    );
    if (glides) this.glide(start, goal, performance.now());
  }

  dots(model, cut) {
    const { clientWidth: width, clientHeight: height } = this.overlay;
    const size = Math.min(9, Math.max(5, Math.sqrt((width * height) / model.rows) / 3));
    return LANES.map(([role, sign, symbol], side) => {
      const x = model.dots[side].map((i) => model.cuts.place[i]);
      const heights = piled(x, (1.25 * size) / width, (0.35 * height) / (1.1 * size));
      const marker = { symbol, size, color: colour(role), opacity: this.opacities(model, cut)[side] };
      return { x, y: heights.map((h) => sign * (0.1 + 0.9 * h)), mode: "markers", marker };
    });
  }

  opacities(model, cut) {
    return model.dots.map((firstCuts) => firstCuts.map((first) => (first <= cut ? 0.95 : 0.42)));
  }

  bars(model) {
    const shares = model.bars.map((masses) => {
      const total = masses.reduce((sum, mass) => sum + mass);
      return masses.map((mass) => mass / total);
    });
    const highest = Math.max(...shares.flat());
    return LANES.map(([role, sign], side) => {
      const [x, y] = stairs(shares[side].map((share) => (sign * share) / highest));
      const fill = { fill: "toself", fillcolor: `${colour(role)}55` };
      return lineTrace([0, ...x, 1], [0, ...y, 0], { color: colour(role), width: 1.5 }, fill);
    });
  }

  glide(start, goal, began) {
    const time = Math.min(1, (performance.now() - began) / GLIDE_MS);
    const way = time * time * (3 - 2 * time);
    const now = (key) => goal.map((end, side) => end[key].map((to, i) => to * way + start[side][key][i] * (1 - way)));
    Plotly.restyle(this.plot, { x: now("x"), y: now("y") });
    if (time < 1) this.frame = requestAnimationFrame(() => this.glide(start, goal, began));
  }

  showCut(model, i, text) {
    const at = super.showCut(model, i, text);
    // A name that the line would cross moves to the wider side of it.
    for (const name of this.names) {
      const moves = at < 50 && name.scrollWidth + 4 > (at / 100) * this.overlay.clientWidth;
      name.classList.toggle("moved", moves);
      name.style.maxWidth = `calc(${moves ? 100 - at : at}% - 3px)`;
    }
    if (model.dots) Plotly.restyle(this.plot, { "marker.opacity": this.opacities(model, i) });
  }
}

class ValidationChart extends ScoreChart {
  constructor() {
    super("validation", "Share of positives by score");
  }

  show(model) {
    const [negatives, positives] = model.ranges;
    const shares = positives.map((mass, i) => (mass + negatives[i] > 0 ? mass / (mass + negatives[i]) : null));
    const [x, y] = stairs(shares);
    const top = Math.min(1, Math.max(...shares, model.ideal?.at(-1) ?? 0));
    const traces = [
      lineTrace([0, ...x, 1], [0, ...y.map((share) => share ?? 0), 0], { width: 0 }, { fill: "toself", fillcolor: faded("positive") }),
      lineTrace(x, y, { color: colour("positive"), width: 2.5 }),
    ];
    if (model.ideal) {
      const places = model.ideal.map((_, i) => i / (model.ideal.length - 1));
      traces.push(lineTrace(places, model.ideal, { color: colour("ink"), width: 1.2, dash: "5px,4px" }));
    }
    const range = [-0.04 * top, 1.06 * top];
    this.draw(traces, this.scoreAxis(model), { title: "Share positive", range, ...PERCENT_TICKS });
  }
}
