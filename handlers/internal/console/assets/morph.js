// @ts-check

/**
 * Makes an element like its newer rendering by changing only what differs, so
 * that scroll, focus, selections and half-typed text all stay.
 * @param {Element} shown
 * @param {Element} next
 */
export function morph(shown, next) {
  const focused = document.activeElement?.id;
  update(shown, next);
  // A card that has changed lanes is a new element with the same id.
  if (focused && document.activeElement === document.body) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

/** These are the reader's, or the script's, and not the server's. */
const ownAttributes = new Set(["open", "aria-busy", "aria-disabled", "data-unanswered"]);

/**
 * @param {Node} shown
 * @param {Node} next
 */
function update(shown, next) {
  if (!(shown instanceof Element && next instanceof Element)) {
    if (shown.nodeValue !== next.nodeValue) shown.nodeValue = next.nodeValue;
    return;
  }
  if (shown.hasAttribute("data-keep") || shown.isEqualNode(next)) return;
  for (const name of new Set([...shown.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (ownAttributes.has(name) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  updateChildren(shown, next);
}

/**
 * @param {Element} shown
 * @param {Element} next
 */
function updateChildren(shown, next) {
  const old = keyed(shown);
  const wanted = keyed(next);
  for (const [key, node] of old) {
    if (!wanted.has(key)) node.remove();
  }
  let place = shown.firstChild;
  for (const [key, model] of wanted) {
    const node = old.get(key) ?? model;
    if (node === place) place = node.nextSibling;
    else shown.insertBefore(node, place);
    if (node !== model) update(node, model);
  }
}

/**
 * Names each child by its id, or else by its place among its like. Text goes by
 * the element before it, so that it never has to be moved past one. A form that
 * posts elsewhere is another form, with another key.
 * @param {Element} parent
 * @returns {Map<string, ChildNode>}
 */
function keyed(parent) {
  /** @type {Map<string, ChildNode>} */
  const children = new Map();
  /** @type {Map<string, number>} */
  const seen = new Map();
  let key = "";
  for (const node of parent.childNodes) {
    const sort = node instanceof Element ? `${node.nodeName}#${node.getAttribute("id")}.${node.classList[0]} ${node.getAttribute("action")}` : `after ${key}`;
    seen.set(sort, (seen.get(sort) ?? 0) + 1);
    key = `${sort} ${seen.get(sort)}`;
    children.set(key, node);
  }
  return children;
}
