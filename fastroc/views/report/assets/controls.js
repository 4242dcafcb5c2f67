// What each control does to the state.

function moveCut(to) {
  setCut(to);
  showCut();
}

/** Take what is typed in the field, and say whether it is a threshold. */
function takeTyped() {
  const { model, cut, shownText } = state;
  const typed = field.value.trim();
  if (typedCut(model, typed) === null) {
    field.setAttribute("aria-invalid", true);
    say("copy", "Copy");
    const example = shownCut(model, model.cuts.text[Math.max(cut, 1)]);
    say("message", `Type a ${model.categories ? "category" : "number"}, such as ${example}. The cut has not moved.`);
    return false;
  }
  if (typed !== shownText) showCut(setThreshold(typed));
  else if (field.getAttribute("aria-invalid") === "true") showCut();
  return true;
}

const stepScore = (steps) => moveCut(state.cut + (state.model.higher ? -steps : steps));
const stepFromTyped = (steps) => takeTyped() && stepScore(steps);

async function copyCut() {
  if (!takeTyped()) return;
  try {
    await navigator.clipboard.writeText(state.shownText);
    say("copy", "Copied");
    if (isStrict(state.model, state.cut)) say("message", "Use it with --strict, since some scores are infinite.");
  } catch {
    field.select();
    say("message", "The browser does not allow copying. The cut is selected: copy it by hand.");
  }
}

function findTarget() {
  const { view } = state;
  const [rate, limit] = [byId("target-rate").value, parsePercent(byId("target").value)];
  byId("target").setAttribute("aria-invalid", limit === null);
  if (limit === null) return say("message", "Type a percentage from 0 to 100, such as 0.1. The cut has not moved.");
  const [cut, sure] = [bestCutFor(view, rate, limit), holdsBestFor(view, rate, limit)];
  if (cut === null) return say("message", `No cut${sure ? "" : " in this page"} meets that. The cut has not moved.`);
  moveCut(cut);
  say("message",
    `The best cut${sure ? "" : " in this page"} is ${state.shownText}: recall ${rateAt(view, cut, "tpr")},`,
    `FPR ${rateAt(view, cut, "fpr")}, precision ${rateAt(view, cut, "precision")}.`,
    !sure && "One between this and the next may be a little better.");
}

/** A click on a model, a slice or a heading, wherever it is listed. */
function choose({ model, slice, sort }) {
  if (model) setModel(models[model]);
  if (slice) state.slice = state.slice === Number(slice) ? null : Number(slice);
  if (sort) Object.assign(state, { sort, descending: state.sort === sort && !state.descending });
  showAll(slice && `The charts now show ${state.slice === null ? "all rows" : slices[slice].name}.`);
}

function change(changes) {
  Object.assign(state, changes);
  showAll();
}

function connectControls() {
  const on = (id, type, act) => byId(id).addEventListener(type, act);
  for (const chart of charts) {
    onPoint(chart, (across, down) => moveCut(chart.cutAt(state, across, down)));
    // Along a curve, to the right selects more rows.
    onKeys(chart.box, chart instanceof CurveChart ? (steps) => moveCut(state.cut + steps) : stepScore);
    undoOnScroll(chart.box);
  }
  onKeys(slider, stepScore);
  undoOnScroll(slider);
  onKeys(field, stepFromTyped, ["ArrowUp", "ArrowDown"]);
  on("slider", "input", () => moveCut(mirrored(state.model, slider.valueAsNumber)));
  on("cut", "change", takeTyped);
  on("cut", "input", () => say("copy", "Copy"));
  on("step-down", "click", () => stepFromTyped(-1));
  on("step-up", "click", () => stepFromTyped(1));
  on("copy", "click", copyCut);
  on("find", "click", findTarget);
  on("target", "keydown", ({ key }) => key === "Enter" && findTarget());
  on("slice", "change", ({ target: { value } }) => change({ slice: value ? Number(value) : null }));
  on("all-slices", "click", () => change({ allSlices: !state.allSlices }));
  for (const [name, id] of Object.entries(SWITCHES)) on(id, "change", ({ target }) => change({ [name]: target.checked }));
  document.addEventListener("click", ({ target }) => {
    const choice = target.closest("[data-model], [data-slice], [data-sort]");
    if (choice) choose(choice.dataset);
  });
}
