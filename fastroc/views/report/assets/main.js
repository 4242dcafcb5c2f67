// The page's state is a model and one of its cuts, with the text that stands for it. All else follows.

const content = JSON.parse(byId("data").textContent);
const { models } = content;
const charts = [
  new ClassChart(),
  new ValidationChart(),
  new CurveChart("roc", "ROC curve", models, ROC),
  new CurveChart("pr", "Precision and recall", models, PRECISION_RECALL),
];
const [field, slider] = [byId("cut"), byId("slider")];

let model = models[0];
let cut = startingCut(model);
let text = model.cuts.text[cut];
// The reader's last choice, kept so that going through the models and back does not move it.
let chosen = { model, cut, text };

/** To the right is a higher score, on the slider as on the charts. This is its own inverse. */
const mirrored = (i) => (model.higher ? lastCut(model) - i : i);

function showCut() {
  const rule = `score ${signOf(model, cut)} ${text}`;
  Object.assign(field, { value: text, title: text, ariaInvalid: false });
  Object.assign(slider, { max: lastCut(model), value: mirrored(cut), ariaValueText: rule });
  say("message", "");
  say("copy", "Copy");
  tellCut(model, cut, text);
  for (const chart of charts) {
    chart.showCut(model, cut, text);
    Object.assign(chart.box, { ariaValueMax: lastCut(model), ariaValueNow: mirrored(cut), ariaValueText: rule });
  }
}

function showModel() {
  buttons.forEach((button, i) => { button.ariaPressed = models[i] === model; });
  // Room for its longest cut, so that no chart moves during a drag.
  field.style.setProperty("--length", Math.max(...model.cuts.text.map((each) => each.length)));
  tellModel(model);
  tellRanking(content, model);
  for (const chart of charts) chart.show(model, cut);
  showCut();
}

function moveCut(to) {
  cut = Math.min(Math.max(to, 0), lastCut(model));
  text = model.cuts.text[cut];
  chosen = { model, cut, text };
  showCut();
}

function takeTyped() {
  const typed = field.value.trim();
  if (typed === text) return showCut();
  const score = parseScore(model, typed);
  if (score === null) {
    field.ariaInvalid = true;
    return say("message", `Type a number, such as ${model.cuts.text[Math.max(cut, 1)]}. The cut has not moved.`);
  }
  const choice = choiceAt(model, score);
  ({ cut, text } = choice);
  chosen = { model, cut, text: typed };
  showCut();
  if (!choice.same) say("message", `${typed} snapped to ${text}, the next cut in this page.`);
  else if (cut === 0) say("message", `No score reaches ${typed}.`);
}

/** `forward` is whether the right arrow selects more rows, as it does along a curve. */
function onKeys(target, forward, keys) {
  target.addEventListener("keydown", (event) => {
    const page = Math.ceil(lastCut(model) / 20);
    const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: page, PageDown: -page, End: Infinity, Home: -Infinity };
    if (!(event.key in steps) || (keys && !keys.includes(event.key)) || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    moveCut(cut + steps[event.key] * (event.shiftKey ? 10 : 1) * (forward() ? 1 : -1));
  });
}

const buttons = models.map((each) => {
  const button = Object.assign(element("button", "", each.name), { type: "button", title: each.name });
  button.addEventListener("click", () => {
    model = each;
    ({ cut, text } = carriedChoice(chosen, each));
    showModel();
  });
  return button;
});
byId("models").append(...buttons);

for (const chart of charts) {
  chart.onPoint((across, down) => moveCut(chart.cutAt(model, across, down)));
  onKeys(chart.box, () => chart instanceof CurveChart || !model.higher);
}
onKeys(slider, () => !model.higher);
onKeys(field, () => !model.higher, ["ArrowUp", "ArrowDown"]);
slider.addEventListener("input", () => moveCut(mirrored(slider.valueAsNumber)));
field.addEventListener("change", takeTyped);
byId("copy").addEventListener("click", async () => {
  showCut();
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    say("copy", "Copied");
    if (isStrict(model, cut)) say("message", "Use it with --strict, since some scores are infinite.");
  } catch {
    say("message", "The browser does not allow copying. The cut is selected: copy it by hand.");
  }
});

let width = document.body.clientWidth;
// A phone also fires this when its keyboard opens, and redrawing then would undo the typing.
new ResizeObserver(() => {
  if (width !== document.body.clientWidth) requestAnimationFrame(showModel);
  width = document.body.clientWidth;
}).observe(document.body);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showModel);
showModel();
