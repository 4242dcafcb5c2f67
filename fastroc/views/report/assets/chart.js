// Plotly draws what depends on the model. The cut lies over it as plain elements, so moving the
// cut redraws nothing; fixed margins keep the two aligned.

class Chart {
  constructor(id, label, margin) {
    this.box = byId(id);
    this.margin = { ...margin, pad: 0, autoexpand: false };
    this.plot = element("div", "plot");
    this.overlay = element("div", "overlay");
    this.overlay.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
    this.box.append(this.plot, this.overlay);
    Object.assign(this.box, { tabIndex: 0, role: "slider", ariaLabel: `${label}: move the cut`, ariaValueMin: 0 });
  }

  add(className, ...children) {
    return this.overlay.appendChild(element("div", className, ...children));
  }

  draw(traces, xaxis, yaxis) {
    const axis = ({ title, ...rest }) => ({
      type: "linear", zeroline: false, gridcolor: colour("rule"), ticklabelstandoff: 4, tickangle: 0,
      title: { text: title, standoff: 6 }, ...rest,
    });
    [this.xRange, this.yRange] = [xaxis.range, yaxis.range];
    const layout = {
      width: this.box.clientWidth, height: this.box.clientHeight, margin: this.margin,
      paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false,
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("soft") },
      xaxis: axis(xaxis), yaxis: axis(yaxis),
    };
    Plotly.react(this.plot, traces, layout, { staticPlot: true });
  }

  /** Shares of the plotting area, from its left and from its top. */
  across(x) { return (x - this.xRange[0]) / (this.xRange[1] - this.xRange[0]); }
  down(y) { return (this.yRange[1] - y) / (this.yRange[1] - this.yRange[0]); }

  /** Call `move` with such shares on a click or a tap, and all through a drag. */
  onPoint(move) {
    const point = (event) => {
      const area = this.overlay.getBoundingClientRect();
      move((event.clientX - area.left) / area.width, (event.clientY - area.top) / area.height);
    };
    let start = null;
    this.box.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.box.setPointerCapture(event.pointerId);
      start = event;
      // A finger may only be passing by to scroll the page.
      if (event.pointerType !== "touch") point(event);
    });
    this.box.addEventListener("pointermove", (event) => {
      if (!start) return;
      const sideways = Math.abs(event.clientX - start.clientX) > Math.abs(event.clientY - start.clientY);
      if (event.pointerType !== "touch" || sideways) point(event);
    });
    this.box.addEventListener("pointerup", (event) => {
      if (start) point(event);
      start = null;
    });
    this.box.addEventListener("pointercancel", () => { start = null; });
  }
}

const lineTrace = (x, y, line, more) => ({ x, y, mode: "lines", line, ...more });
const guideTrace = (x, y) => lineTrace(x, y, { color: `${colour("other")}aa`, width: 1 });
const faded = (name) => `${colour(name)}30`;
const PERCENT_TICKS = { tickformat: "~%" };
