// @ts-check
// Ignores a press that was meant for something else: the second of a double
// click, and one on a button that has only just come under the pointer or the focus.

/** Nobody sees a new button and means to press it sooner than this. */
const holdTime = 600;

let pointer = { clientX: -1, clientY: -1 };
let beganOnButton = false;

/** @returns {(HTMLButtonElement | null | undefined)[]} what a click would press, and what Enter would */
function aimedAt() {
  return [document.elementFromPoint(pointer.clientX, pointer.clientY), document.activeElement].map((element) => element?.closest("button"));
}

/**
 * @param {HTMLButtonElement | null | undefined} button
 * @returns {string} what a press on it would do
 */
function meaningOf(button) {
  const fields = button?.form?.querySelectorAll("input[type=hidden]:not([data-keep])") ?? [];
  return JSON.stringify([button?.form?.getAttribute("action"), button?.getAttribute("popovertarget"), [...fields].map((field) => field.getAttribute("value"))]);
}

/**
 * Makes a change to the page, and briefly disables any button that it puts in another's place.
 * @param {() => void} change
 */
export function guarding(change) {
  const before = aimedAt().map(meaningOf);
  change();
  aimedAt().forEach((button, i) => {
    if (!button || meaningOf(button) === before[i]) return;
    button.ariaDisabled = "true";
    setTimeout(() => button.removeAttribute("aria-disabled"), holdTime);
  });
}

document.addEventListener("pointermove", (event) => (pointer = event));
document.addEventListener("pointerdown", (event) => (pointer = event));

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  const isRepeat = event.detail > 1;
  if (!isRepeat) beganOnButton = Boolean(button);
  if (button?.ariaDisabled || (isRepeat && (button || beganOnButton))) event.preventDefault();
}, { capture: true });

// A key that is held down would press a button again and again.
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target instanceof HTMLButtonElement) event.preventDefault();
});
