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
    notify(`Type a ${model.categories ? "category" : "number"}, such as ${example}. The cut has not moved.`);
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
    if (isStrict(state.model, state.cut)) notify("Use it with --strict, since some scores are infinite.");
  } catch {
    field.select();
    notify("The browser does not allow copying. The cut is selected: copy it by hand.");
  }
}

function findTarget() {
  const [rate, typed] = [byId("target-rate").value, byId("target").value];
  const limit = parseLimit(rate, typed);
  if (limit === null && (typed.trim() || !state.target)) {
    byId("target").setAttribute("aria-invalid", true);
    return notify(`Type a percentage from 0 to 100, such as ${rate === "fpr" ? 0.1 : 95}. The cut has not moved.`);
  }
  setTarget(limit === null ? null : { rate, limit, slice: state.slice });
  showCut();
}

/** A click on a class, a model, a slice or a heading, wherever it is listed. */
function choose({ page, model, slice, sort }) {
  const before = { view: state.view, cut: state.cut };
  if (page && pages[page] !== content) setPage(Number(page));
  if (model) setModel(models[model]);
  if (slice) state.slice = state.slice === Number(slice) ? null : Number(slice);
  if (sort) Object.assign(state, { sort, descending: state.sort === sort && !state.descending });
  if (slice) showAll(`The charts now show ${state.slice === null ? "all rows" : slices[slice].name}.`);
  else showAll(model && changeWords(before, state));
}

/** Show what a link names, for the model that the answer is about, and go there. */
function follow({ link: card, page, model, slice, rival }) {
  if (page && pages[page] !== content) setPage(Number(page));
  const before = { view: viewOf(state.model, slice ? Number(slice) : null), cut: state.cut };
  setModel(models[model] ?? contest.lead);
  Object.assign(state, { slice: slice ? Number(slice) : null, differences: Boolean(rival), against: rival ? Number(rival) : null });
  showAll(changeWords(before, state));
  const row = byId(card).querySelector("tr.current");
  (row ?? byId(card)).scrollIntoView({ block: row ? "center" : "start" });
  row?.querySelector("button").focus({ preventScroll: true });
}

function change(changes) {
  Object.assign(state, changes);
  showAll();
}

function connectControls() {
  const on = (id, type, act) => byId(id).addEventListener(type, act);
  for (const chart of charts) {
    chart.actAsSlider();
    onPoint(chart, (across, down) => moveCut(chart.cutAt(state, across, down)));
    // Along a curve, to the right selects more rows.
    onKeys(chart.box, chart instanceof CurveChart ? (steps) => moveCut(state.cut + steps) : stepScore);
    undoOnScroll(chart.box);
  }
  panWhileZoomed();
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
  on("class", "change", ({ target: { value } }) => choose({ page: value }));
  on("rival", "change", ({ target: { value } }) => change({ against: Number(value), differences: true }));
  on("save", "click", () => takeTyped() && saveCopy());
  on("copy-link", "click", () => takeTyped() && copyLink());
  on("close-message", "click", () => notify());
  addEventListener("keydown", ({ key }) => key === "Escape" && notify());
  on("all-slices", "click", () => change({ allSlices: !state.allSlices }));
  for (const [name, id] of Object.entries(SWITCHES)) on(id, "change", ({ target }) => change({ [name]: target.checked }));
  document.addEventListener("click", ({ target }) => {
    const choice = target.closest("[data-link], [data-page], [data-model], [data-slice], [data-sort]");
    if (choice) (choice.dataset.link ? follow : choose)(choice.dataset);
  });
}
