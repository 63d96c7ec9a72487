// The report's rows as linked objects.

/**
 * @typedef {object} FabricNode
 * @property {string} id
 * @property {string} name as the text prints it
 * @property {string} label a switch's short name
 * @property {string} guid
 * @property {string} type "switch", "adapter", "listed" or "internal"
 * @property {string} hosts of a switch, as a host list; of an adapter, its host
 * @property {boolean} isThere
 * @property {string[]} keys
 * @property {Port[]} ports
 * @property {Finding[]} findings
 *
 * @typedef {object} Port
 * @property {FabricNode} node
 * @property {number} number
 * @property {string} link
 * @property {number} lid
 * @property {string} guid
 * @property {string} totals
 * @property {string} error why it was not read
 * @property {string[]} phy its rows, as in PortRow
 * @property {string[]} traffic
 * @property {string} agent
 * @property {Cable[]} cables the one that it has now comes first
 * @property {Port} [peer] at the end of that one
 *
 * @typedef {object} Cable also a port that leads nowhere
 * @property {string} id
 * @property {Port[]} ends
 * @property {boolean} isCurrent
 * @property {[mark: string, words: string]} verdict
 * @property {EndRow[]} details
 * @property {Finding[]} findings
 *
 * @typedef {object} Finding
 * @property {string} id
 * @property {string} kind
 * @property {Mark} mark
 * @property {string} place "list", "lane", "group" or "restarts"
 * @property {string} title empty if it is about its first cable
 * @property {string} state
 * @property {Sort[4]} advice
 * @property {FabricNode[]} nodes
 * @property {Cable[]} cables
 * @property {{heading: string, lines: Line[], span?: Span}[]} parts
 * @property {Finding[]} members
 *
 * @typedef {{text: string, when: string, mark: Mark, span?: Span}} Line
 */

/** @type {FabricNode[]} */
const nodes = report.nodes.map(([name, label, guid, type, hosts, isThere, keys]) => ({
  id: guid || name, name, label: label || name, guid, type, hosts, isThere: isThere > 0, keys, ports: [], findings: [],
}));

function readPorts() {
  /** @type {string[]} */
  let lastPhy = [];
  return report.ports.map(([node, number, link, lid, totals, more = {}]) => {
    if (more.phy) lastPhy = more.phy.split(",").map((row, index) => row || lastPhy[index]);
    /** @type {Port} */
    const port = {
      node: nodes[node], number, link: values[link], lid, totals, guid: more.guid || nodes[node].guid,
      error: more.error === undefined ? "" : values[more.error], phy: more.phy ? lastPhy : [],
      traffic: (more.traffic || []).map((text) => values[text]),
      agent: more.agent === undefined ? "" : values[more.agent], cables: [],
    };
    port.node.ports.push(port);
    return port;
  });
}
const ports = readPorts();

const cables = report.cables.map(([first, second, isCurrent, verdict, ...details]) => {
  const ends = second < 0 ? [ports[first]] : [ports[first], ports[second]];
  /** @type {Cable} */
  const cable = {
    id: ends.map((end) => `${end.node.id}.${end.number}`).join("-"), ends, isCurrent: isCurrent > 0,
    verdict: values[verdict], details: details.map((end) => values[end]), findings: [],
  };
  ends.forEach((end, side) => {
    end.cables.splice(isCurrent ? 0 : end.cables.length, 0, cable);
    if (isCurrent) end.peer = ends[1 - side];
  });
  return cable;
});

function readFindings() {
  /** @type {Map<string, number>} */
  const namesakes = new Map();
  const all = report.findings.map(([sort, title, state, ownNodes, ownCables, parts]) => {
    const [kind, mark, place, key, advice] = /** @type {Sort} */ (values[sort]);
    const subject = nodes[ownNodes[0]] || cables[ownCables[0]] || { id: values[title] };
    const id = `${key}-${subject.id}`;
    const earlier = namesakes.get(id) || 0;
    namesakes.set(id, earlier + 1);
    /** @type {Finding} */
    const finding = {
      id: earlier > 0 ? `${id}-${earlier + 1}` : id, kind, mark: markNamed(mark), place, title: values[title],
      state: values[state], advice, nodes: ownNodes.map((node) => nodes[node]),
      cables: ownCables.map((cable) => cables[cable]), members: [],
      parts: parts.map(([heading, lines, span]) => ({
        heading: values[heading], span,
        lines: lines.map(([text, when, rank, at]) => ({ text: values[text], when: values[when], mark: MARKS[rank], span: at })),
      })),
    };
    for (const about of [...finding.nodes, ...finding.cables]) about.findings.push(finding);
    return finding;
  });
  report.findings.forEach((row, index) => (all[index].members = all.slice(index + 1, index + 1 + row[6])));
  return all;
}
const findings = readFindings();

/** @param {Port} port */
function nameOfPort(port) {
  return port.node.type === "listed" ? port.node.name : `${port.node.name} port ${port.number}`;
}

/** @param {Port} port */
const labelOfPort = (port) => (port.node.type === "switch" ? `${port.node.label} port ${port.number}` : nameOfPort(port));

/** @param {Cable} cable */
const labelOfCable = (cable) => cable.ends.map(labelOfPort).join(" ↔ ");

/** @param {Finding} finding */
function labelOfFinding({ title, nodes: [node], cables: [cable] }) {
  return node && node.name === title ? node.label : title || labelOfCable(cable);
}

/** @param {Port} port */
const cableAt = (port) => port.cables[0];

/**
 * The findings on a node itself, and on every cable that it has or had.
 * @param {FabricNode} node
 */
const findingsAround = (node) => node.findings.concat(node.ports.flatMap((port) => port.cables).flatMap((cable) => cable.findings));

/**
 * @param {Port} port
 * @param {number} row
 * @returns {Cell[]} one for each lane, or just one
 */
const phyCells = (port, row) => (port.phy[row] || "").split(" ").filter(Boolean).map((cell) => values[parseInt(cell, 36)]).filter(Boolean);

const SERIAL_ROW = report.phyHeadings.indexOf("Serial number");

/**
 * @param {Cable} cable
 * @param {number} side
 * @returns {string} a list, if the cable was replaced in the window
 */
function serialsAt(cable, side) {
  const read = cable.isCurrent && phyCells(cable.ends[side], SERIAL_ROW)[0];
  return read || (cable.details[side] ? values[cable.details[side][0]] : "");
}

const collator = new Intl.Collator("en", { numeric: true });
/** @type {(a: FabricNode, b: FabricNode) => number} */
const byName = (a, b) => collator.compare(a.label, b.label) || collator.compare(a.guid, b.guid);

/**
 * The ports of a node whose cables lead to nodes of this type.
 * @param {FabricNode} node
 * @param {string} type
 */
function portsTowards(node, type) {
  return node.ports.filter((port) => port.peer && port.peer.node.type === type);
}
