// What the page says of a target, and of a cut that means something else for another model.

const LARGE_CHANGE = 0.1; // of recall or FPR

const rowsInWords = (slice) => (slice === null ? "all rows" : quoted(slices[slice].name));

function targetWords({ model, slice, cut, shownText, target }) {
  const { rate, limit } = target;
  const view = viewOf(model, target.slice);
  const [name, side] = TARGET_RATES[rate];
  const [goal, where] = [`${name} ${side} ${percentOf(limit)}%`, holdsBestFor(view, rate, limit) ? "" : " in this page"];
  const rateOn = (rows) => `On ${rowsInWords(rows)}, the ${name} is ${rateAt(viewOf(model, rows), cut, rate)}.`;
  const others = [...new Set([null, slice])].filter((rows) => rows !== target.slice).map(rateOn);
  if (bestCutFor(view, rate, limit) === null) {
    return [`No cut of ${called(model)}${where} meets the target, ${goal}.`, rateOn(target.slice), ...others];
  }
  return [
    `The best cut${where} is ${shownText}, for ${goal}: recall ${rateAt(view, cut, "tpr")},`,
    `FPR ${rateAt(view, cut, "fpr")}, precision ${rateAt(view, cut, "precision")}.`,
    where && "One between this and the next may be a little better.",
    target.slice !== null && `The target is met for ${rowsInWords(target.slice)} alone.`,
    ...others,
  ];
}

function tellTarget(state) {
  const [note, typed] = [byId("target-note"), byId("target")];
  const hadTarget = note.classList.contains("active");
  if (state.target) {
    const { rate, limit } = state.target;
    byId("target-rate").value = rate;
    typed.value = percentOf(limit) + (rate !== "fpr" && limit <= 0.01 ? "%" : "");
    typed.setAttribute("aria-invalid", false);
    note.style.minHeight = "";
    say("target-note", ...targetWords(state));
  } else if (hadTarget) {
    typed.value = "";
    // It keeps its room, so that no chart moves under the pointer.
    note.style.minHeight = `${note.getBoundingClientRect().height}px`;
    say("target-note", "There is no target now.");
  }
  note.classList.toggle("active", Boolean(state.target));
}

/** `before` is the view and the cut that the last model had. */
function changeWords(before, { view, cut, target }) {
  const [old, now] = [tableAt(before.view, before.cut), tableAt(view, cut)];
  const isLarge = (rate) => Math.abs(now[rate] - old[rate]) > LARGE_CHANGE;
  const hasHalved = now.tpr < old.tpr / 2;
  if (target || !(hasHalved || isLarge("tpr") || isLarge("fpr"))) return "";
  const rates = (table) => `recall ${rateText(table, "tpr")} and FPR ${rateText(table, "fpr")}`;
  return `This cut means something else for ${called(view)}: ${rates(now)}, where ${called(before.view)} had ${rates(old)}. `
    + "To compare the models at one rate, find the best cut for a target.";
}
