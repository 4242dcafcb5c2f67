// The two charts along the score. Places on their axis run from 0 to 1, whatever the scores are.

const LANES = [["negative", -1], ["positive", 1]];

class ScoreChart extends Chart {
  constructor(id, label) {
    super(id, label);
    this.shade = this.add("shade");
    this.grip = element("span", "grip");
    this.line = this.add("line", this.grip);
  }

  scoreAxis({ title, ticks }) {
    return { title, range: [-0.04, 1.04], ticks: ticks.map((text, i) => [i / (ticks.length - 1), text.replace(/^-/, "−")]) };
  }

  cutAt({ view, axis }, x) {
    return nearestCut(view, (i) => Math.abs(this.across(axis.place[i]) - x));
  }

  showCut({ view, axis, cut, text }) {
    const at = 100 * this.across(placeOf(view, axis, cut, text));
    this.line.style.left = `${at}%`;
    styled(this.shade, view.higher ? { left: `${at}%`, right: 0 } : { left: 0, right: `${100 - at}%` });
    this.grip.textContent = view.higher ? "selected ▸" : "◂ selected";
    this.grip.style.transform = `translateX(${-Math.min(90, Math.max(50, 50 + 4 * (at - 88)))}%)`;
    return at;
  }
}

/** Stair steps over equal ranges of the axis. */
const stairs = (heights) => heights.flatMap((height, i) => [[i / heights.length, height], [(i + 1) / heights.length, height]]);
const closed = (points) => [[0, 0], ...points.map(([x, y]) => [x, y || 0]), [1, 0]];

/** Each dot's level in its pile, from 0, so that those on one level are `gap` apart. */
function piled(places, gap) {
  const [levels, lastOnLevel] = [[], []];
  for (const row of [...places.keys()].sort((a, b) => places[a] - places[b])) {
    const free = lastOnLevel.findIndex((last) => places[row] - last >= gap);
    levels[row] = free < 0 ? lastOnLevel.length : free;
    lastOnLevel[levels[row]] = places[row];
  }
  return levels;
}

class ClassChart extends ScoreChart {
  constructor() {
    super("scores", "Scores by class");
    this.lanes = LANES.map(([role]) => this.add(`dots ${role}`));
    this.names = LANES.map(([role]) => this.add(`lane ${role}`));
  }

  show({ view, axis }) {
    this.names.forEach((name, side) => { name.textContent = `${"●◆"[side]} ${view.classes[side]}`; });
    const title = view.hasDots ? "One dot per row" : "Share of the class";
    this.setAxes(this.scoreAxis(axis), { title, range: [-1.3, 1.3], ticks: [] });
    this.drawing.replaceChildren(this.path("guide", [[-0.04, 0], [1.04, 0]]), ...(view.hasDots ? [] : this.bars(view, axis)));
    this.firstCuts = view.hasDots ? dotsOf(view) : [[], []];
    this.placeDots(axis);
  }

  /** Dots that are there already are moved, so that each glides to its new place. */
  placeDots(axis) {
    const { clientWidth: width, clientHeight: height } = this.area;
    const size = Math.min(9, Math.max(5, Math.sqrt((width * height) / (this.firstCuts.flat().length || 1)) / 3));
    this.area.style.setProperty("--dot", `${size}px`);
    const places = this.firstCuts.map((cuts) => cuts.map((i) => axis.place[i]));
    const levels = places.map((own) => piled(own, (1.25 * size) / width));
    // One scale for all piles of both classes, so that their heights compare.
    const highest = Math.max((0.35 * height) / (1.1 * size), ...levels.flat());
    this.lanes.forEach((lane, side) => {
      if (lane.children.length !== places[side].length) lane.replaceChildren(...places[side].map(() => element("i", "dot")));
      levels[side].forEach((level, row) => {
        const top = this.down(LANES[side][1] * (0.1 + (0.9 * level) / highest));
        styled(lane.children[row], { left: percentage(this.across(places[side][row])), top: percentage(top) });
      });
    });
  }

  bars(view, axis) {
    const shares = massesBetween(view, axis.bars).map((masses) => {
      const total = masses.reduce((sum, mass) => sum + mass);
      return masses.map((mass) => mass / total || 0);
    });
    const highest = Math.max(...shares.flat());
    return LANES.map(([role, sign], side) =>
      this.path(`shape ${role}`, closed(stairs(shares[side].map((share) => (sign * share) / highest)))));
  }

  showCut(state) {
    const at = super.showCut(state);
    // A name that the line would cross moves to the wider side of it.
    for (const name of this.names) {
      const moves = at < 50 && name.scrollWidth + 4 > (at / 100) * this.area.clientWidth;
      name.classList.toggle("moved", moves);
      name.style.maxWidth = `calc(${moves ? 100 - at : at}% - 3px)`;
    }
    this.lanes.forEach((lane, side) => {
      this.firstCuts[side].forEach((first, row) => lane.children[row].classList.toggle("faded", first > state.cut));
    });
  }
}

class ValidationChart extends ScoreChart {
  constructor() {
    super("validation", "Share of positives by score");
  }

  show({ view, axis }) {
    const [negatives, positives] = massesBetween(view, axis.ranges);
    const shares = positives.map((mass, i) => mass / (mass + negatives[i]));
    const top = Math.min(1, Math.max(...shares.map((share) => share || 0), axis.ideal?.at(-1) ?? 0)) || 1;
    this.setAxes(this.scoreAxis(axis), { title: "Share positive", range: [-0.04 * top, 1.06 * top], ticks: percentTicks(top, 4) });
    const ideal = axis.ideal?.map((share, i) => [i / (axis.ideal.length - 1), share]) ?? [];
    this.drawing.replaceChildren(
      this.path("tint positive", closed(stairs(shares))),
      this.path("steps positive", stairs(shares)),
      this.path("ideal", ideal),
    );
  }
}
