// Sorts a fabric's switches into tiers, and the switches of a large tier into bundles.

const MOST_BOXES_IN_A_TIER = 12;

/** @param {FabricNode} node */
function neighboursOf(node) {
  return [...new Set(portsTowards(node, "switch").map((port) => /** @type {Port} */ (port.peer).node))];
}

/**
 * The connected parts of a set of switches.
 * @param {FabricNode[]} switches
 */
function componentsOf(switches) {
  const left = new Set(switches);
  /** @type {Map<FabricNode, number>} */
  const components = new Map();
  switches.forEach((start, number) => {
    if (!left.delete(start)) return;
    const queue = [start];
    for (const node of queue) {
      components.set(node, number);
      queue.push(...neighboursOf(node).filter((next) => left.delete(next)));
    }
  });
  return components;
}

/**
 * The hops from each switch to the nearest leaf. A spine with a few hosts is no leaf.
 * @param {FabricNode[]} switches
 */
function hopsToLeaves(switches) {
  const hostsOn = (/** @type {FabricNode} */ node) => portsTowards(node, "adapter").length;
  const most = switches.reduce((sofar, node) => Math.max(sofar, hostsOn(node)), 0);
  const queue = switches.filter((node) => hostsOn(node) * 4 >= most);
  const hops = new Map(queue.map((node) => [node, 0]));
  for (const node of queue) {
    for (const next of neighboursOf(node)) {
      if (hops.has(next)) continue;
      hops.set(next, Number(hops.get(node)) + 1);
      queue.push(next);
    }
  }
  return hops;
}

/**
 * Tier 0 is the leaves, 1 the spines and 2 the cores.
 * @param {FabricNode[]} switches
 */
function tiersOf(switches) {
  const hops = hopsToLeaves(switches);
  // Beyond the cores, the way leads down again, into a pod that has no hosts.
  const tiers = new Map(switches.map((node) => [node, 2 - Math.abs(((hops.get(node) || 0) % 4) - 2)]));
  // A core joins several pods. A switch above one pod alone is a leaf without hosts.
  const pods = componentsOf(switches.filter((node) => tiers.get(node) !== 2));
  for (const node of switches.filter((other) => tiers.get(other) === 2)) {
    const below = new Set(neighboursOf(node).map((next) => pods.get(next)));
    if (below.size === 1 && !below.has(undefined)) tiers.set(node, 0);
  }
  return tiers;
}

/**
 * Cuts a list into `count` runs of nearly equal length.
 * @template Item
 * @param {Item[]} items
 * @param {number} count
 */
function inRuns(items, count) {
  const edge = (/** @type {number} */ run) => Math.round((run * items.length) / count);
  return Array.from({ length: count }, (_, run) => items.slice(edge(run), edge(run + 1))).filter((run) => run.length);
}

/**
 * A bundle is a pod where there are about enough pods, and else a run of pods or of names.
 * @param {FabricNode[][]} pods
 */
function bundlesOf(pods) {
  const count = pods.flat().length;
  if (count <= MOST_BOXES_IN_A_TIER) return pods.flat().map((node) => [node]);
  if (pods.length > MOST_BOXES_IN_A_TIER)
    return inRuns(pods, Math.ceil(pods.length / Math.ceil(pods.length / MOST_BOXES_IN_A_TIER))).map((run) => run.flat());
  const share = Math.floor(MOST_BOXES_IN_A_TIER / pods.length);
  return pods.flatMap((pod) => inRuns(pod, Math.min(share, Math.ceil(pod.length / 6))));
}

/**
 * The rows of the map, leaves first. Each is a list of bundles, and a bundle may be one switch.
 * @param {FabricNode[]} switches in the order of their names
 * @returns {FabricNode[][][]}
 */
function arrangeSwitches(switches) {
  const tiers = tiersOf(switches);
  const pods = componentsOf(switches.filter((node) => tiers.get(node) !== 2));
  const podOf = (/** @type {FabricNode} */ node) => pods.get(node) || 0;
  return [0, 1, 2]
    .map((tier) => switches.filter((node) => tiers.get(node) === tier).sort((a, b) => podOf(a) - podOf(b)))
    .filter((row) => row.length > 0)
    .map((row) => bundlesOf([...groupBy(row, podOf).values()]));
}
