// @ts-check
// Keeps what a person has typed and not yet sent, when a change to the page takes its form away.

const unsent = /** @type {HTMLElement} */ (document.getElementById("unsent"));
const unsentFrame = /** @type {HTMLTemplateElement} */ (document.getElementById("unsent-frame"));
/** What is set aside waits in the tab's storage, until the same person is back on the same page. */
const storageKey = `unsent ${document.getElementById("viewer")?.textContent} ${location.pathname}`;

/** @param {HTMLElement} parent */
function textFields(parent) {
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (parent.querySelectorAll("textarea, input"));
  return [...fields].filter((field) => field.selectionStart !== null);
}

/** @param {HTMLFormElement} form */
function hasDraft(form) {
  return textFields(form).some((field) => field.value.trim() && field.value !== field.defaultValue);
}

/**
 * Makes a change to the page, through which drafts keep their text and dialogs stay open.
 * @param {() => void} change
 */
export function keepingDrafts(change) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const open = document.querySelector("form:popover-open");
  const forms = /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("#page form[method=post]"));
  const inUse = [...forms].filter((form) => form === open || hasDraft(form));
  change();
  for (const form of inUse) {
    if (!form.isConnected) rescue(form);
    if (!form.isConnected) continue;
    // An element that is moved loses both of these.
    if (form === open && form.popover) form.togglePopover(true);
    if (form.contains(focused)) focused?.focus({ preventScroll: true });
  }
}

/**
 * Puts a form where its row has gone. If the page has no place for it, a draft is set aside.
 * @param {HTMLFormElement} form
 */
function rescue(form) {
  const successor = document.getElementById(form.getAttribute("id") ?? "");
  if (successor) {
    successor.replaceWith(form);
  } else if (hasDraft(form)) {
    const frame = /** @type {Element} */ (unsentFrame.content.firstElementChild?.cloneNode(true));
    form.removeAttribute("id");
    form.removeAttribute("popover");
    frame.append(form);
    unsent.append(frame);
  }
}

/**
 * Empties a form whose text has been taken.
 * @param {HTMLFormElement} form
 */
export function clear(form) {
  if (form.popover && form.isConnected) form.togglePopover(false);
  form.reset();
  form.closest(".unsent")?.remove();
}

unsent.addEventListener("click", ({ target, defaultPrevented }) => {
  if (!defaultPrevented) /** @type {Element} */ (target).closest(".discard")?.closest(".unsent")?.remove();
});

// This is the last event that a page surely gets, whether it is left or the browser discards it.
document.addEventListener("visibilitychange", () => {
  // Only a field's default is part of its markup.
  for (const field of textFields(unsent)) field.defaultValue = field.value;
  sessionStorage.setItem(storageKey, unsent.innerHTML);
});

unsent.innerHTML = sessionStorage.getItem(storageKey) ?? "";
for (const form of unsent.querySelectorAll("form")) form.ariaBusy = null;
