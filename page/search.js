// The search box, and the page's keys.

const MOST_MATCHES = 12;

/** @typedef {{text: string, kind: string, address: Address}} Match */

/**
 * @param {Target} target
 * @returns {Match}
 */
function matchFor(target) {
  if ("node" in target && !target.port) {
    const { node } = target;
    return { text: node.name, kind: node.type === "switch" ? "switch" : "host", address: { node: node.id } };
  }
  // A port that is gone is known by the cable that it had.
  const ofPort = (/** @type {Port} */ port) => (port.node.isThere || port.peer ? cableAt(port) : port.cables[port.cables.length - 1]);
  const cable = "cable" in target ? target.cable : ofPort(/** @type {Port} */ (target.port));
  return { text: labelOfCable(cable), kind: cable.ends.length > 1 ? "cable" : "port", address: { cable: cable.id } };
}

/** @param {string} typed */
function matchesOf(typed) {
  const byAddress = groupBy(lookUp(typed).map(matchFor), ({ address }) => address.cable || address.node);
  return [...byAddress.values()].map(([match]) => match);
}

function setUpSearch() {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  const list = byId("matches");
  const drawMatch = (/** @type {Match} */ match) => h("li", button("match", () => {
    input.focus();
    list.replaceChildren();
    reveal(match.address);
  }, h("span", match.text), h("span.quiet", match.kind)));
  const showMatches = () => {
    if (input.value.trim() === "") return list.replaceChildren();
    const matches = matchesOf(input.value);
    const rest = matches.length - MOST_MATCHES;
    list.replaceChildren(...matches.slice(0, MOST_MATCHES).map(drawMatch));
    if (rest > 0 || matches.length === 0) list.append(h("li.quiet", rest > 0 ? `and ${rest} more` : "Nothing matches."));
  };

  input.addEventListener("input", showMatches);
  byId("search-box").addEventListener("keydown", (event) => {
    const isEnter = event.key === "Enter" && event.target === input;
    if (isEnter && list.children.length === 0) showMatches();
    const stops = [input, ...list.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isEnter && stops.length > 1) stops[1].click();
    if (!step) return;
    event.preventDefault();
    (stops[stops.findIndex((stop) => stop === event.target) + step] || input).focus();
  });
}

function closeTopmost() {
  if (byId("matches").children.length > 0) {
    byId("matches").replaceChildren();
    byId("search").focus();
  } else if (!byId("inspector").hidden) {
    closeDetails();
  } else if (!byId("bundle").hidden) {
    closeBundle();
  }
}

function setUpKeys() {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      closeTopmost();
    } else if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      input.scrollIntoView();
      input.focus();
      input.select();
    }
  });
}
