// @ts-check
// Sends forms and filters without leaving the page.
import { clear } from "./drafts.js";
import "./include.js";
import { ask, refresh } from "./live.js";

const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
const toastLife = 6000;
const longestSend = 40_000;
const typingPause = 150;
let toastTimer = 0;
let typingTimer = 0;

/** @param {string} text */
function announce(text) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), toastLife);
}

/**
 * @param {HTMLFormElement} form
 * @returns {URLSearchParams} its fields that are filled in
 */
function fieldsOf(form) {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]));
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} fields
 * @returns {Promise<{ok: boolean, text: string} | null>} the answer, or null if nobody can say whether it was done
 */
async function post(form, fields) {
  try {
    const response = await ask(form.getAttribute("action") ?? "", { method: "POST", body: fields, signal: AbortSignal.timeout(longestSend) });
    return response.status >= 500 ? null : { ok: response.ok, text: await response.text() };
  } catch {
    return null;
  }
}

/**
 * A form that is refused stays open, with its text. One that gets no answer keeps
 * its key too, by which the service knows it when it is sent again.
 * @param {HTMLFormElement} form
 */
async function act(form) {
  if (form.ariaBusy) return;
  // A page stays open for long, and another tab may have used the key that it came with.
  if (!form.hasAttribute("data-unanswered")) form.once.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  form.toggleAttribute("data-unanswered", true);
  const sent = fieldsOf(form);
  form.ariaBusy = "true";
  const answer = await post(form, sent);
  form.ariaBusy = null;
  const { ok, text } = answer ?? { ok: false, text: "Drover did not answer. Try again: it will not be done twice." };
  const typedOn = String(fieldsOf(form)) !== String(sent);
  if (ok && !typedOn) clear(form);
  if (answer) form.removeAttribute("data-unanswered");
  const problem = form.querySelector(".problem");
  problem?.replaceChildren(ok ? "" : text);
  if (ok || !problem?.checkVisibility()) announce(text);
  await refresh();
  // A text that changes under the reader's eyes counts as read only once they have been told.
  if (answer && form.dataset.revision) form.revision.value = form.dataset.revision;
}

/** @param {HTMLFormElement} form */
function filter(form) {
  const address = new URL(form.action);
  address.search = fieldsOf(form).toString();
  history.replaceState(null, "", address);
  refresh();
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const send = form.id === "filter" ? filter : "act" in form.dataset ? act : null;
  if (!send) return;
  event.preventDefault();
  send(form);
});

document.addEventListener("input", (event) => {
  const { form, name } = /** @type {HTMLInputElement} */ (event.target);
  if (form?.id !== "filter") return;
  if (name === "account") form.repo.value = "";
  clearTimeout(typingTimer);
  typingTimer = setTimeout(filter, typingPause, form);
});

document.addEventListener("keydown", (event) => {
  const search = document.getElementById("text");
  if (event.key !== "/" || !search || /** @type {Element} */ (event.target).matches("input, textarea, select")) return;
  event.preventDefault();
  search.focus();
});

document.addEventListener("mouseover", ({ target }) => {
  if (target instanceof HTMLTimeElement) target.title = new Date(target.dateTime).toLocaleString();
});
