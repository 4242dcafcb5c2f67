// The chosen model's AUC over time: a line for each slice, with the monitor's alerts.

const ALL_ROWS = "all"; // as the monitor names that slice
const LATEST_ALERTS = 10;
const TIME_TICKS = 6;

function trendLink(name, choices = {}) {
  const slice = slices.findIndex((each) => each.name === name);
  return link(name === ALL_ROWS ? "all rows" : quoted(name), "trend-card", { ...choices, ...(slice >= 0 && { slice }) });
}

class TrendChart extends Chart {
  constructor() {
    super("trend", "AUC over time");
  }

  show({ model, slice }) {
    const { lines, places, steps, alerts } = data.trend;
    const name = slice === null ? ALL_ROWS : slices[slice].name;
    const own = lines.filter((line) => line.model === model.name);
    const pointsOf = (values) => values.map((value, i) => [places[i], value === null ? NaN : value / steps]);
    const [values, lows, highs] = own.find((line) => line.slice === name)?.points.map(pointsOf) ?? [[], [], []];
    const others = own.filter((line) => line.slice !== name).map((line) => pointsOf(line.points[0]));
    const marked = alerts.filter((alert) => alert.model === model.name);
    // A small slice's swings would flatten the rest, so only the chosen line and the alerts must fit.
    this.setAxes(this.timeAxis(), this.valueAxis([...[...values, ...lows, ...highs].map(([, y]) => y), ...marked.map(({ value }) => value)]));
    const spotsOf = (some) => some.map(({ period, value }) => [places[period], value]);
    this.drawing.replaceChildren(
      ...others.map((points) => this.path("other-line", points)),
      ...[lows, highs].map((points) => this.path("bound", points)),
      this.path("curve", values, lineStyle(model, true)),
      this.spots("lone", values),
      this.spots("alert faint", spotsOf(marked.filter((alert) => alert.slice !== name))),
      this.spots("alert", spotsOf(marked.filter((alert) => alert.slice === name))),
    );
    tellAlerts(model, marked, own.find((line) => line.slice === name));
  }

  /** Each point is a line of no length, which its round ends turn into a spot. */
  spots(className, points) {
    return this.path(className, points.flatMap((point) => [point, point, [NaN, NaN]]));
  }

  timeAxis() {
    const { time, periods, places } = data.trend;
    const every = Math.ceil(periods.length / TIME_TICKS);
    return { title: time, range: [-0.04, 1.02], ticks: periods.map((text, i) => [places[i], text]).filter((_, i) => i % every === 0) };
  }

  valueAxis(all) {
    const values = all.filter(Number.isFinite);
    const [least, most] = values.length ? [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b))) : [0, 1];
    const step = roundStep(most - least || 0.1, 5);
    const [first, last] = [Math.floor(least / step), Math.ceil(most / step)];
    const ticks = Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(10)));
    return { title: "AUC", range: [(first - 0.2) * step, (last + 0.2) * step], ticks: ticks.map((tick) => [tick, String(tick)]) };
  }
}

/** `line` is that of the chosen rows, if the model has any. */
function tellAlerts(model, alerts, line) {
  const { periods, window, margin } = data.trend;
  const latest = alerts.slice(-LATEST_ALERTS).reverse();
  byId("alerts").hidden = !latest.length;
  fillTable("alerts", ["Alert", "AUC", LEVEL, "Usual AUC"], latest.map(({ period, slice, value, interval, reference }) => tableRow(
    false, {}, element("span", "", `${periods[period]}, `, trendLink(slice, { model: model.number })),
    decimal(value), between(interval.includes(null) ? null : interval), decimal(reference),
  )));
  say("trend-reading",
    `Each point is the AUC of the window of ${/^\d+$/.test(window) ? counted(Number(window), "period") : window} that ends there.`,
    `The thick line is that of the chosen rows, between the dashed ends of its ${LEVEL}.`,
    slices.length > 0 && "The thin lines are the other slices.",
    `A spot marks an alert: a window that is surely worse than those rows usually are${margin ? `, by more than ${margin}` : ""}.`,
    `For the chosen rows, ${line?.judged ?? 0} of ${counted(periods.length, "period")} could be judged${line?.judged && !line.isLastJudged ? ", but not the last" : ""}.`,
    alerts.length > latest.length && `These are the latest ${latest.length} of ${alerts.length} alerts.`);
}
