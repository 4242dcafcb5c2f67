// What a pointer or a key means. A finger may only be passing by to scroll the page.

const DRAG_PIXELS = 10; // that a finger moves sideways before it counts as a drag

const isZoomed = () => visualViewport.scale > 1.01;

/** While the reader has zoomed in, a finger that moves in any direction pans the page. */
function panWhileZoomed() {
  const update = () => document.body.classList.toggle("zoomed", isZoomed());
  visualViewport.addEventListener("resize", update);
  update();
}

/** Call `move` with shares of the chart's area on a click or a tap, and all through a drag. */
function onPoint({ box, area }, move) {
  const point = (event) => {
    const { left, top, width, height } = area.getBoundingClientRect();
    move((event.clientX - left) / width, (event.clientY - top) / height);
  };
  let [start, dragging] = [null, false];
  box.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    box.setPointerCapture(event.pointerId);
    [start, dragging] = [event, event.pointerType === "mouse"];
    if (dragging) point(event);
  });
  box.addEventListener("pointermove", (event) => {
    if (start?.pointerId !== event.pointerId) return;
    const [sideways, upright] = [Math.abs(event.clientX - start.clientX), Math.abs(event.clientY - start.clientY)];
    dragging ||= sideways >= DRAG_PIXELS && sideways > upright && !isZoomed();
    if (dragging) point(event);
  });
  box.addEventListener("pointerup", (event) => {
    if (start?.pointerId === event.pointerId && dragging) point(event);
  });
  box.addEventListener("lostpointercapture", () => { start = null; });
  // Only the browser knows a tap from a finger that stops a scroll, for which it makes no click.
  box.addEventListener("click", (event) => !dragging && event.detail > 0 && point(event));
}

/** When the browser takes a touch over to scroll or zoom, put back the cut that it began with. */
function undoOnScroll(target) {
  let before = null;
  const restore = () => {
    if (!before || before.chosen === state.chosen) return;
    Object.assign(state, before);
    showCut();
  };
  target.addEventListener("pointerdown", ({ isPrimary }) => {
    if (isPrimary) before = { cut: state.cut, text: state.text, chosen: state.chosen, target: state.target };
  });
  target.addEventListener("pointercancel", restore);
}

/** Call `move` with a number of steps to the right. */
function onKeys(target, move, keys) {
  target.addEventListener("keydown", (event) => {
    const page = Math.ceil(lastCut(state.model) / 20);
    const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: page, PageDown: -page, End: Infinity, Home: -Infinity };
    if (!(event.key in steps) || (keys && !keys.includes(event.key)) || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    move(steps[event.key] * (event.shiftKey ? 10 : 1));
  });
}
