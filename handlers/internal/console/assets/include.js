// @ts-check
// Fills in the parts of a page that wait for GitHub, each from a page of its own.
import { ask, read } from "./live.js";

/** @type {WeakSet<HTMLElement>} */
const asked = new WeakSet();

function places() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-include]"))];
}

/** @param {HTMLElement} place */
async function fill(place) {
  asked.add(place);
  const address = place.dataset.include ?? "";
  const part = await ask(address).then(read).then((page) => page.querySelector("[data-part]"), () => null);
  place.replaceChildren(part ?? failure(address));
}

/** @param {string} address */
function failure(address) {
  const link = Object.assign(document.createElement("a"), { href: address, textContent: "Try again" });
  const line = Object.assign(document.createElement("p"), { className: "padded" });
  line.append("This could not be loaded. ", link);
  return line;
}

function fillNew() {
  places().filter((place) => !asked.has(place)).forEach(fill);
}

new MutationObserver(fillNew).observe(document.body, { childList: true, subtree: true });
// The reader may be back from mending something on GitHub, of which Drover has not heard.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) places().forEach(fill);
});
fillNew();
