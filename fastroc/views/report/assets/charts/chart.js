// A chart's frame. All that it holds is placed in shares of its area, never in pixels, so it fits
// any width, paper included, without being drawn again. Moving the cut redraws no line.

const GRID = 10000; // units of the drawing along each side
const PRINTED_WIDTH = 260; // the least that a chart's area takes on paper, in pixels

class Chart {
  constructor(id, label) {
    this.label = label;
    this.box = byId(id);
    this.drawing = svgElement("svg", { viewBox: `0 0 ${GRID} ${GRID}`, preserveAspectRatio: "none" });
    this.axes = element("div", "axes");
    this.area = element("div", "area", this.axes, this.drawing);
    this.box.append(this.area);
  }

  /** For the keyboard, and for screen readers. */
  actAsSlider() {
    this.box.tabIndex = 0;
    for (const [name, value] of [["role", "slider"], ["aria-label", `${this.label}: move the cut`], ["aria-valuemin", 0]]) {
      this.box.setAttribute(name, value);
    }
  }

  add(className, ...children) {
    return this.area.appendChild(element("div", className, ...children));
  }

  /** Each axis has a `title`, a `range`, and `ticks` as pairs of a value and its text. */
  setAxes(x, y) {
    [this.xRange, this.yRange] = [x.range, y.range];
    const room = 7 * Math.max(...x.ticks.map(([, text]) => text.length)) + 8;
    const [onScreen, onPaper] = [this.area.clientWidth, PRINTED_WIDTH].map((width) => Math.ceil((x.ticks.length * room) / width));
    this.axes.replaceChildren(
      ...x.ticks.map(([value, text], i) => {
        const label = element("span", `${i % onScreen ? "off-screen" : ""} ${i % onPaper ? "off-paper" : ""}`, text);
        return styled(element("div", "x-tick", label), { left: percentage(this.across(value)) });
      }),
      ...y.ticks.map(([value, text]) => styled(element("div", "y-tick", element("span", "", text)), { top: percentage(this.down(value)) })),
      element("div", "x-title", x.title),
      element("div", "y-title", y.title),
    );
  }

  /** Shares of the area, from its left and from its top. */
  across(x) { return (x - this.xRange[0]) / (this.xRange[1] - this.xRange[0]); }
  down(y) { return (this.yRange[1] - y) / (this.yRange[1] - this.yRange[0]); }

  /** A line through points [x, y]. One that is not a number leaves a gap. */
  path(className, points, style = {}) {
    const steps = points.map(([x, y], i) => {
      if (Number.isNaN(x + y)) return "";
      const joined = i > 0 && !Number.isNaN(points[i - 1][0] + points[i - 1][1]);
      return `${joined ? "L" : "M"}${Math.round(GRID * this.across(x))} ${Math.round(GRID * this.down(y))}`;
    });
    return styled(svgElement("path", { class: className, d: steps.join("") }), style);
  }
}

/** A round step that cuts this length into at most `most` parts. */
function roundStep(length, most) {
  const power = 10 ** Math.floor(Math.log10(length / most));
  return power * [1, 2, 5, 10].find((times) => length / (times * power) <= most + 1e-9);
}

const percentTick = (share) => `${(100 * share).toLocaleString("en-US", { maximumSignificantDigits: 4 })}%`;

function percentTicks(top, most = 5) {
  const step = roundStep(top, most);
  return Array.from({ length: Math.floor(top / step + 1e-9) + 1 }, (_, i) => [i * step, percentTick(i * step)]);
}
