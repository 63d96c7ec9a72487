// A bundle stands for many switches of one tier.

/** In the order of their names. One that another has replaced is left out. */
const switches = nodes.filter((node) => node.type === "switch" && (node.isThere || node.ports.some((port) => port.peer))).sort(byName);
const switchRanks = new Map(switches.map((node, rank) => [node, rank]));
const tierRows = arrangeSwitches(switches);

/**
 * A range stands for all the switches between two names, so a bundle may need several.
 * @param {FabricNode[]} members
 */
function rangesOf(members) {
  const ranks = members.map((node) => Number(switchRanks.get(node))).sort((a, b) => a - b);
  const runs = groupBy(ranks.entries(), ([index, rank]) => rank - index);
  return [...runs.values()].map((run) => {
    const [first, last] = [run[0], run[run.length - 1]].map(([, rank]) => switches[rank].label);
    return { size: run.length, text: run.length === 1 ? first : `${first} … ${last}` };
  });
}

/** @param {FabricNode[]} members */
function nameOfBundle(members) {
  const [first, ...rest] = rangesOf(members).sort((a, b) => b.size - a.size);
  return rest.length === 0 ? first.text : `${first.text} and ${members.length - first.size} more`;
}

/**
 * @param {FabricNode} member
 * @returns {[string, ...Child[]]}
 */
function drawBundleOf(member) {
  const members = /** @type {FabricNode[]} */ (tierRows.flat().find((bundle) => bundle.includes(member)));
  const card = (/** @type {FabricNode} */ node) =>
    h("li.card", h("div", signOf(worstMark(findingsAround(node))), linkToNode(node)), drawFront(node, true), h("div.quiet", node.hosts));
  return [counted(members.length, "switch", "switches"), h("p.quiet", rangesOf(members).map((range) => range.text).join(", ")),
          fillInSteps(h("ul.cards"), [...members].sort(byName), 60, card)];
}
