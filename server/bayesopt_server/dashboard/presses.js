// One gesture is one action, on what it was aimed at. The server can answer between the halves of a double click,
// and then the second half finds the button ready again, or another row's button in its place.

const DOUBLE_CLICK_MS = 500; // the usual system setting, for touch screens that count no clicks
const DOUBLE_CLICK_PIXELS = 12; // how far a finger strays between two taps

export function ignoreRepeats() {
  /** @type {MouseEvent | null} */
  let lastClick = null; // if it was on a button

  /** @param {MouseEvent} event */
  function isRepeat(event) {
    if (!lastClick || event.detail === 0) return false; // a key or a script has no count
    const isSoon = event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS;
    const isNear = Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < DOUBLE_CLICK_PIXELS;
    return event.detail > 1 || (isSoon && isNear);
  }

  /** @param {MouseEvent} event */
  function onClick(event) {
    const isOnButton = event.target instanceof Element && event.target.closest("button");
    if (isRepeat(event)) swallow(event);
    else lastClick = event.detail > 0 && isOnButton ? event : null;
  }

  addEventListener("click", onClick, { capture: true });
  // The second press would also take the focus from a dialog that the first has opened.
  addEventListener("mousedown", (event) => isRepeat(event) && swallow(event), { capture: true });
  addEventListener("keydown", (event) => event.key === "Enter" && event.repeat && swallow(event), { capture: true });
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}
