// The signs and colours of findings.

/** Worst first, as Mark in lib/page/entries.hpp. Each has a sign as well as a colour. */
const MARKS = [
  { name: "fault", sign: "✕", words: "fault" },
  { name: "known", sign: "✕", words: "known fault" },
  { name: "unknown", sign: "?", words: "cannot be judged" },
  { name: "warning", sign: "!", words: "warning" },
  { name: "congested", sign: "≈", words: "congested" },
  { name: "note", sign: "i", words: "note" },
  { name: "ok", sign: "✓", words: "no fault" },
];
/** @typedef {typeof MARKS[0]} Mark */

/** @param {string} name */
const markNamed = (name) => /** @type {Mark} */ (MARKS.find((mark) => mark.name === name));

/** @param {Mark} mark */
const rankOf = (mark) => MARKS.indexOf(mark);

/** @param {Mark} mark */
const isSerious = (mark) => rankOf(mark) < rankOf(markNamed("congested"));

/**
 * A map leaves notes out.
 * @param {Finding[]} some
 * @returns {Mark | undefined}
 */
function worstMark(some, withNotes = false) {
  const worst = MARKS[some.reduce((least, finding) => Math.min(least, rankOf(finding.mark)), Infinity)];
  return worst && (withNotes || worst.name !== "note") ? worst : undefined;
}

/** @param {Cable[]} some */
const markOfCables = (some, withNotes = false) => worstMark(some.flatMap((cable) => cable.findings), withNotes);

/**
 * The outage of a neighbour marks the link to it, and not this node.
 * @param {FabricNode[]} some
 */
function markOfNodes(some) {
  return worstMark(some.flatMap((node) =>
    findingsAround(node).filter((finding) => finding.nodes.length === 0 || finding.nodes.includes(node) || !node.isThere)));
}

/** @param {Mark | undefined} mark */
const classOf = (mark) => (mark ? `${mark.name}.marked` : "");

/** @param {Mark | undefined} mark */
function signOf(mark) {
  return mark ? labelled(h(`span.sign.${mark.name}`, mark.sign), mark.words) : null;
}
