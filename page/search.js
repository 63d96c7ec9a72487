// Finds nodes by name or GUID, and cables by port GUID or serial number.

const MOST_MATCHES = 12;

/** @typedef {{text: string, kind: string, show: () => void}} Match */

/**
 * @param {string} typed
 * @returns {Match[]}
 */
function matchesOf(typed) {
  const wanted = typed.trim().toLowerCase();
  // Stock programs print a GUID with or without 0x, and with colons.
  const digits = wanted.replace(/^0x|:/g, "");
  const inText = (/** @type {string} */ text) => text.toLowerCase().includes(wanted);
  const inGuid = (/** @type {string} */ guid) => digits.length >= 4 && guid.includes(digits);
  const isExact = (/** @type {FabricNode} */ node) =>
    Number([shortNameOf(node), node.name.split(" ")[0]].some((name) => name.toLowerCase() === wanted));
  return [
    ...nodes.filter((node) => inText(node.name) || inGuid(node.guid))
      .sort((a, b) => isExact(b) - isExact(a) || byName(a, b))
      .map((node) => ({ text: node.name, kind: node.type === "switch" ? "switch" : "host", show: () => showNode(node) })),
    ...ports.filter((port) => inText(serialOf(port)) || (port.guid !== port.node.guid && inGuid(port.guid)))
      .map((port) => ({ text: nameOfPort(port), kind: serialOf(port) || "port", show: () => showCable(port) })),
  ];
}

function setUpSearch() {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  const list = byId("matches");
  const drawMatch = (/** @type {Match} */ match) => h("li", button("match", () => {
    input.focus();
    list.replaceChildren();
    match.show();
  }, h("span", match.text), h("span.quiet", match.kind)));

  input.addEventListener("input", () => {
    if (input.value.trim() === "") return list.replaceChildren();
    const matches = matchesOf(input.value);
    const rest = matches.length - MOST_MATCHES;
    list.replaceChildren(...matches.slice(0, MOST_MATCHES).map(drawMatch));
    if (rest > 0 || matches.length === 0) list.append(h("li.quiet", rest > 0 ? `and ${rest} more` : "Nothing matches."));
  });
  byId("search-box").addEventListener("keydown", (event) => {
    const stops = [input, ...list.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target === input && stops.length > 1) stops[1].click();
    if (!step) return;
    event.preventDefault();
    (stops[stops.findIndex((stop) => stop === event.target) + step] || input).focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      list.replaceChildren();
      closeInspector();
    } else if (event.key === "/" && event.target !== input) {
      event.preventDefault();
      input.select();
    }
  });
}
