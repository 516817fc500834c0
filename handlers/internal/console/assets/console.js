// @ts-check
// Sends forms and filters without leaving the page.
import { ask, read, refresh } from "./live.js";

const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
const toastLife = 6000;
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
 * A form that is refused stays open, with its text.
 * @param {HTMLFormElement} form
 */
async function act(form) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const { ok, text } = await ask(form.action, { method: "POST", body: fieldsOf(form) })
    .then(async (response) => ({ ok: response.ok, text: await response.text() }))
    .catch(() => ({ ok: false, text: "Drover does not answer. Try again." }));
  form.ariaBusy = null;
  const problem = form.querySelector(".problem");
  problem?.replaceChildren(ok ? "" : text);
  if (ok && form.popover && form.isConnected) form.togglePopover(false);
  if (ok) form.reset();
  if (ok || !problem) announce(text);
  await refresh();
  // A text that changes under the reader's eyes counts as read only once they have been told.
  if (form.dataset.revision) form.revision.value = form.dataset.revision;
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

for (const place of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-include]"))) {
  ask(place.dataset.include ?? "").then(read).then((included) => {
    const part = included.querySelector("[data-part]");
    if (part) place.replaceChildren(part);
  });
}
