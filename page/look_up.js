// Finds the nodes and cables that a name, or a pasted line, speaks of. The report gives the forms of each name.

/** @typedef {{node: FabricNode, port?: Port} | {cable: Cable}} Target */

const MOST_LISTED_HOSTS = 5000;

/**
 * A GUID as the report has it, from any form that stock programs print: with or without 0x or leading zeros,
 * with colons, as the end of a GID, or after ibnetdiscover's "S-" or "H-".
 * @param {string} word
 */
function guidIn(word) {
  const plain = /^(?:0x|[sh]-)?([0-9a-f]{6,16})$/.exec(word);
  if (plain) return `0x${plain[1].padStart(16, "0")}`;
  const groups = word.replace(/^.*::/, "").split(":");
  if (!/^[0-9a-f:]+$/.test(word) || (groups.length < 4 && !word.includes("::"))) return undefined;
  const digits = /^(..:){7}..$/.test(word) ? groups : groups.slice(-4).map((group) => group.padStart(4, "0"));
  return `0x${digits.join("").padStart(16, "0")}`;
}

/**
 * Names and questions are cut into words alike. "leaf1/21" gives the words of "leaf1 port 21".
 * @param {string} text
 */
function wordsOf(text) {
  const words = text.toLowerCase().replace(/"\[(\d+)\]/g, " port $1").match(/(?:\[[\d,-]+\]|[^\s,="'(){}])+/g) || [];
  return words.map((word) => word.replace(/[:;]$/, "")).flatMap((word) =>
    (guidIn(word) || word.replace(/^([^.]+)\.[a-z].*/, "$1").replace(/^([^:]+)[/:](\d+)$/, "$1 port $2")).split(" ")).filter(Boolean);
}

/**
 * @param {string} word such as "gpu[017-032,040]"
 * @returns {string[]}
 */
function hostsIn(word) {
  const parts = /^([^[]*)\[([\d,-]+)\](.*)$/.exec(word);
  if (!parts) return [word];
  return parts[2].split(",").flatMap((range) => {
    const [first, last = first] = range.split("-");
    const length = Math.min(MOST_LISTED_HOSTS, Number(last) - Number(first) + 1);
    return Array.from({ length }, (_, step) => parts[1] + String(Number(first) + step).padStart(first.length, "0") + parts[3]);
  });
}

/** @param {FabricNode} node */
const namesOf = (node) => [node.name, node.label, node.type === "adapter" ? node.hosts : "", ...node.keys];

/** @param {Cable} cable */
const serialsOf = (cable) => [...new Set(cable.ends.flatMap((_, side) => serialsAt(cable, side).split(", ")))].filter(Boolean);

/** What each run of words stands for. */
function makeWordIndex() {
  /** @type {Map<string, Target[]>} */
  const index = new Map();
  /** @type {(texts: string[], target: Target) => void} */
  const add = (texts, target) => {
    for (const key of new Set(texts.map((text) => wordsOf(text).join(" ")).filter(Boolean))) {
      const known = index.get(key);
      if (known) known.push(target);
      else index.set(key, [target]);
    }
  };
  const lidOf = (/** @type {Port} */ port) => (port.lid > 0 ? [`lid ${port.lid}`, `lid 0x${port.lid.toString(16)}`] : []);
  for (const node of [...nodes].sort((a, b) => Number(b.isThere) - Number(a.isThere) || byName(a, b))) {
    const isSwitch = node.type === "switch";
    add([...namesOf(node), node.guid, ...(isSwitch ? node.ports.slice(0, 1).flatMap(lidOf) : [])], { node });
    for (const port of isSwitch ? [] : node.ports) add([port.guid === node.guid ? "" : port.guid, ...lidOf(port)], { node, port });
  }
  for (const cable of cables) add(serialsOf(cable), { cable });
  return index;
}

/** @type {Map<string, Target[]> | undefined} */
let wordIndex;

/**
 * The longest run of words from `start` on that stands for something.
 * @param {string[]} words
 * @param {number} start
 */
function runAt(words, start) {
  const index = wordIndex || (wordIndex = makeWordIndex());
  for (let end = Math.min(words.length, start + 8); end > start + 1; --end) {
    const targets = index.get(words.slice(start, end).join(" "));
    if (targets) return { targets, end };
  }
  return { targets: index.get(words[start]) || hostsIn(words[start] || "").flatMap((host) => index.get(host) || []), end: start + 1 };
}

/**
 * Finds the exact matches. A port ranks before a node, and a unique name before a shared one.
 * @param {string[]} words
 */
function exactTargets(words) {
  /** @type {Target[][]} */
  const mentions = [];
  for (let start = 0; start < words.length;) {
    const { targets, end } = runAt(words, start);
    // A number alone is a port unless other words follow it, as in "leaf1: 19 uplinks".
    const isBare = end + 1 === words.length || runAt(words, end + 1).targets.length > 0;
    const number = words[end] === "port" ? words[end + 1] : isBare ? words[end] : undefined;
    const atPort = targets.flatMap((target) => ("node" in target ? target.node.ports : []))
      .filter((port) => String(port.number) === number).map((port) => ({ node: port.node, port }));
    mentions.push(atPort.length > 0 ? atPort : targets);
    start = end;
  }
  const isWholeNode = (/** @type {Target[]} */ [first]) => Number("node" in first && !first.port);
  const found = mentions.filter((some) => some.length > 0).sort((a, b) => isWholeNode(a) - isWholeNode(b) || a.length - b.length).flat();
  // Two ends name their cable, though it may have been moved since.
  const named = new Set(found.map((target) => "node" in target && target.port));
  const between = cables.filter(({ ends }) => ends.length > 1 && ends.every((end) => named.has(end)));
  return [...between.map((cable) => ({ cable })), ...found];
}

/**
 * What has the text within a name, a GUID or a serial number.
 * @param {string} text
 * @returns {Target[]}
 */
function partialTargets(text) {
  const wanted = text.toLowerCase().replace(/\.\.\.$/, "");
  const digits = wanted.replace(/^0x|:/g, "");
  const inText = (/** @type {string} */ name) => name.toLowerCase().includes(wanted);
  const inGuid = (/** @type {string} */ guid) => digits.length >= 4 && guid.includes(digits);
  return [
    ...nodes.filter((node) => namesOf(node).some(inText) || inGuid(node.guid)).sort(byName).map((node) => ({ node })),
    ...ports.filter((port) => port.guid !== port.node.guid && inGuid(port.guid)).map((port) => ({ node: port.node, port })),
    ...cables.filter((cable) => serialsOf(cable).some(inText)).map((cable) => ({ cable })),
  ];
}

/**
 * The best first. A number alone is a LID, as on the command line.
 * @param {string} typed
 */
function lookUp(typed) {
  const text = typed.trim().slice(0, 2000);
  const isLid = /^([1-9]\d{0,4}|0x[0-9a-f]{1,4})$/i.test(text);
  return [...exactTargets(wordsOf(text)), ...(isLid ? exactTargets(["lid", String(Number(text))]) : []), ...partialTargets(text)];
}
