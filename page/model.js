// The report that pmactl wrote into the page, as linked objects. lib/render/page.cpp writes it.

/**
 * @typedef {object} Report
 * @property {"fault" | "unknown" | "ok"} verdict
 * @property {number} faults
 * @property {string[]} summary
 * @property {string} origin
 * @property {number} zone the seconds by which local time was ahead of UTC
 * @property {string} countersHeading
 * @property {string[]} counters
 * @property {string[]} optics the labels of a port's `optics`
 * @property {string[]} texts where the fields below have a number in place of a text, it is an index into these
 * @property {[name: string, guid: string, type: string, hosts: string][]} nodes
 * @property {[node: number, number: number, peer: number, state: number, rate: number, lid: number,
 *             counts: number[] | null, more?: {guid?: string, error?: number, optics?: number[]}][]} ports
 * @property {[kind: string, severity: string, subject: string, cables: number[][], causes: number[], advice: number,
 *             periods: number[][]][]} findings
 * @property {number[]} [job] the ports of the links that a job may use
 * @property {{window: number[], gaps: number[][]}} [timeline]
 *
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} severity "fault", "unknown", "warning" or "note"
 * @property {string} subject what it is about, if that is not its first cable
 * @property {Port[][]} cables the ends that each had at the time, and first the one that is worse off
 * @property {string[]} causes
 * @property {string} advice
 * @property {number[][]} periods
 *
 * @typedef {object} FabricNode
 * @property {string} name
 * @property {string} guid
 * @property {string} type "switch", "adapter", "listed" or "internal"
 * @property {string} hosts of a switch, as a host list; of an adapter, its host
 * @property {Port[]} ports
 *
 * @typedef {object} Port
 * @property {FabricNode} node
 * @property {number} number
 * @property {Port | undefined} peer
 * @property {string} state
 * @property {string} rate
 * @property {number} lid
 * @property {string} guid
 * @property {string} error why it was not read
 * @property {string[]} optics
 * @property {number[] | null} counts pairs of a counter's index and its value; the others are zero
 * @property {Finding[]} findings
 * @property {boolean} inJob
 */

/** @type {Report} */
const report = JSON.parse(byId("report").textContent || "");

/** @type {FabricNode[]} */
const nodes = report.nodes.map(([name, guid, type, hosts]) => ({ name: name || guid, guid, type, hosts, ports: [] }));

const STATES = ["unknown", "down", "init", "armed", "active"];

/** @type {Port[]} */
const ports = report.ports.map(([node, number, , state, rate, lid, counts, more = {}]) => ({
  node: nodes[node], number, peer: undefined, state: STATES[state], rate: report.texts[rate], lid, counts,
  guid: more.guid || nodes[node].guid, error: more.error === undefined ? "" : report.texts[more.error],
  optics: (more.optics || []).map((text) => report.texts[text]), findings: [], inJob: false,
}));

/** @type {Finding[]} */
const findings = report.findings.map(([kind, severity, subject, cables, causes, advice, periods]) => ({
  kind, severity, subject, cables: cables.map((ends) => ends.map((port) => ports[port])),
  causes: causes.map((text) => report.texts[text]), advice: report.texts[advice], periods,
}));

/** @param {Port} port */
const serialOf = (port) => port.optics[report.optics.indexOf("serial")] || "";

ports.forEach((port, index) => {
  port.peer = ports[report.ports[index][2]];
  port.node.ports.push(port);
});

/** @param {Port} port */
const endsOf = (port) => (port.peer ? [port, port.peer] : [port]);

for (const finding of findings) {
  for (const end of new Set(finding.cables.flat())) end.findings.push(finding);
}
for (const index of report.job || []) for (const end of endsOf(ports[index])) end.inJob = true;

/** Worst first. Each has a sign as well as a colour. */
const MARKS = [
  { name: "fault", sign: "✕", words: "fault" },
  { name: "unknown", sign: "?", words: "cannot be judged" },
  { name: "warning", sign: "!", words: "warning" },
  { name: "congested", sign: "≈", words: "congested" },
  { name: "note", sign: "i", words: "note" },
];
/** @typedef {typeof MARKS[0]} Mark */

/** @param {Finding} finding */
function markOfFinding(finding) {
  const name = finding.kind === "congested" && finding.severity === "note" ? "congested" : finding.severity;
  return /** @type {Mark} */ (MARKS.find((mark) => mark.name === name));
}

/**
 * The worst that is found on these ports. A map leaves notes out.
 * @param {Port[]} some
 * @returns {Mark | undefined}
 */
function markOf(some, withNotes = false) {
  let worst = withNotes ? MARKS.length : MARKS.length - 1;
  for (const port of some) {
    if (port.error && port.state !== "down") worst = Math.min(worst, 1);
    for (const finding of port.findings) worst = Math.min(worst, MARKS.indexOf(markOfFinding(finding)));
  }
  return withNotes || worst < MARKS.length - 1 ? MARKS[worst] : undefined;
}

/** @param {Mark | undefined} mark */
function signOf(mark) {
  return mark ? labelled(h(`span.sign.${mark.name}`, mark.sign), mark.words) : null;
}

/** @param {Port} port */
function nameOfPort(port) {
  return port.node.type === "listed" ? port.node.name : `${port.node.name} port ${port.number}`;
}

/**
 * A managed switch calls itself "MF0;leaf3:MQM8700/U1".
 * @param {FabricNode} node
 */
function shortNameOf(node) {
  return node.name.replace(/^MF0;([^:]+):.*$/, "$1");
}

const collator = new Intl.Collator("en", { numeric: true });
/** @type {(a: FabricNode, b: FabricNode) => number} */
const byName = (a, b) => collator.compare(a.name, b.name) || collator.compare(a.guid, b.guid);

/**
 * The ports of a node whose cables lead to nodes of this type.
 * @param {FabricNode} node
 * @param {string} type
 */
function portsTowards(node, type) {
  return node.ports.filter((port) => port.peer && port.peer.node.type === type);
}

/**
 * "03-01 03:09:12", in the time zone where the report was written.
 * @param {number} seconds since the Unix epoch
 */
function timeText(seconds) {
  return new Date((seconds + report.zone) * 1000).toISOString().slice(5, 19).replace("T", " ");
}
