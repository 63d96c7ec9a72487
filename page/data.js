// The report as pmactl wrote it into the page. lib/page writes it, and has chosen all its words and names.

/**
 * A `Value` is an index into `values`. A `Span` is a start and an end, in the axis' steps.
 * @typedef {number} Value
 * @typedef {[since: number, until: number]} Span
 *
 * @typedef {object} Report
 * @property {string} mark
 * @property {string} headline
 * @property {string[]} summary
 * @property {string} origin
 * @property {boolean} isOfAJob
 * @property {Axis} [axis] unless the report is of one moment
 * @property {NodeRow[]} nodes
 * @property {string[]} counters the names of a port's totals
 * @property {string[]} phyHeadings
 * @property {PortRow[]} ports
 * @property {string} countsHeading
 * @property {CableRow[]} cables
 * @property {FindingRow[]} findings
 * @property {any[]} values
 *
 * @typedef {object} Axis
 * @property {number} steps
 * @property {[position: number, label: string][]} ticks
 * @property {string[]} binEdges the times between the bins of a plot
 * @property {Span[]} gaps
 *
 * The label is empty where it is the name. `keys` are other ways to write the name.
 * @typedef {[name: string, label: string, guid: string, type: string, hosts: string, isThere: number,
 *            keys: string[]]} NodeRow
 *
 * Commas separate the totals, which are in base 36. Zero is empty, an absent counter is "-", and a saturated one ends with "!".
 * In `phy`, commas separate the rows, and spaces the Values of their Cells, in base 36. An empty row is as at the
 * port before.
 * @typedef {[node: number, number: number, link: Value, lid: number, totals: string,
 *            more?: {guid?: string, error?: Value, phy?: string, traffic?: Value[], agent?: Value}]} PortRow
 * @typedef {string | [text: string, percentOfAlarmRange: number]} Cell
 *
 * The second port is -1 if there is none. The verdict is a mark and its words. Ends that were judged have an EndRow.
 * @typedef {[first: number, second: number, isCurrent: number, verdict: Value, ...ends: Value[]]} CableRow
 * @typedef {[serials: Value, counted: Value, series: [counter: Value, total: string, bars?: number[]][]]} EndRow
 * @typedef {[time: string, wordForNone: string, spans: Span[]]} Counted
 *
 * The members of a group follow it.
 * @typedef {[sort: Value, title: Value, state: Value, nodes: number[], cables: number[], parts: PartRow[],
 *            members: number]} FindingRow
 * @typedef {[kind: string, mark: string, place: string, key: string, advice: [kind: string, text: string][]]} Sort
 * @typedef {[heading: Value, lines: [text: Value, when: Value, mark: number, span?: Span][], span?: Span]} PartRow
 */

/** @type {Report} */
const report = JSON.parse(byId("report").textContent || "");
const { values } = report;
