// The address names what is open, so that reload, Back and a pasted link work.

/**
 * Each is an id. At most one of the first three is set. A bundle is named by a switch in it.
 * @typedef {{cable?: string, node?: string, finding?: string, bundle?: string}} Address
 */

/** @returns {Address} */
const currentAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @param {Address} address */
function hashOf(address) {
  const entries = /** @type {string[][]} */ (Object.entries(address).filter(([, id]) => id));
  return `#${new URLSearchParams(entries)}`;
}

/** @type {Address} */
let shownAddress = {};

/** @param {Address} address */
function navigate(address) {
  if (hashOf(address) !== hashOf(currentAddress())) history.pushState(null, "", hashOf(address));
  showAddress();
}

/**
 * Opens a bundle or the details, and leaves the other of the two open.
 * @param {Address} target
 */
function reveal(target) {
  const { bundle, ...details } = currentAddress();
  navigate(target.bundle ? { ...details, ...target } : { ...target, bundle });
  byId(target.bundle ? "bundle" : "inspector").focus({ preventScroll: !target.bundle });
}

/**
 * @param {string} classes
 * @param {Address} target
 * @param {...(Child | Child[])} children
 */
function link(classes, target, ...children) {
  const element = h(`a.${classes}`, ...children);
  element.setAttribute("href", hashOf(target));
  element.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    reveal(target);
  });
  return element;
}

/** @type {WeakMap<HTMLElement, Element | null>} */
const openers = new WeakMap();

/**
 * Shows a section with a title and a button to close it, or hides it. The focus returns to where it came from.
 * @param {string} id
 * @param {[title: string, ...parts: Child[]] | undefined} content
 * @param {() => void} close
 */
function showSection(id, content, close) {
  const section = byId(id);
  const hasFocus = section.contains(document.activeElement);
  section.hidden = !content;
  if (!content) {
    const opener = openers.get(section);
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: !hasFocus });
    return section.replaceChildren();
  }
  const [title, ...parts] = content;
  if (!hasFocus) openers.set(section, document.activeElement);
  section.replaceChildren(h("div.heading", h("h2", title), button("close", close, "Close")), h("div", parts));
  section.scrollTop = 0;
  section.focus({ preventScroll: id !== "bundle" });
}

const closeDetails = () => navigate({ bundle: currentAddress().bundle });
const closeBundle = () => navigate({ ...currentAddress(), bundle: undefined });

/**
 * @template {{id: string}} Item
 * @param {Item[]} items
 * @param {string} id
 * @param {(item: Item) => [string, ...Child[]]} draw
 * @returns {[string, ...Child[]]}
 */
function drawWithId(items, id, draw) {
  const item = items.find((one) => one.id === id);
  return item ? draw(item) : ["Not in this report", h("p", `The address names ${id}, which this report does not have.`)];
}

/** @param {Address} address */
function detailsAt({ cable, node, finding }) {
  if (cable) return drawWithId(cables, cable, drawCablePanel);
  if (node) return drawWithId(nodes, node, drawNodePanel);
  return finding ? drawWithId(findings, finding, drawFindingPanel) : undefined;
}

function showAddress() {
  const { bundle, ...details } = currentAddress();
  const { bundle: shownBundle, ...shownDetails } = shownAddress;
  shownAddress = { bundle, ...details };
  if (bundle !== shownBundle)
    showSection("bundle", bundle ? drawWithId(switches, bundle, drawBundleOf) : undefined, closeBundle);
  if (hashOf(details) !== hashOf(shownDetails)) showSection("inspector", detailsAt(details), closeDetails);
}
