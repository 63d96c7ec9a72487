// One cable's details, with a column for each end.

/** @typedef {(Child | Child[])[]} Row a label, and a cell for each end */

/** @param {string | bigint} count */
const exactCount = (count) => BigInt(count).toLocaleString("en");

/**
 * Rows that are empty at both ends are left out, and so is a table without rows.
 * @param {Cable} cable
 * @param {string} heading
 * @param {Row[]} rows
 */
function drawEndsTable(cable, heading, rows) {
  const filled = rows.filter((row) => row.slice(1).some(Boolean));
  return filled.length > 0 &&
    table([heading, ...cable.ends.map(labelOfPort)], filled.map((row) => row.map((cell) => cell || h("span.quiet", "-"))));
}

/**
 * A port's present values are left out for a cable that is no longer plugged into it.
 * @param {Cable} cable
 * @returns {Row[]}
 */
function factRows(cable) {
  /** @type {(label: string, cell: (end: Port, side: number) => Child) => Row} */
  const row = (label, cell) => [label, ...cable.ends.map(cell)];
  const hasReadSerial = cable.isCurrent && cable.ends.some((end) => phyCells(end, SERIAL_ROW).length > 0);
  const rows = [
    row("Node", (end) => end.node.type !== "listed" && link("link", { node: end.node.id }, end.node.label)),
    row("GUID", (end) => end.guid),
    row("Serial number", (_, side) => !hasReadSerial && serialsAt(cable, side)),
  ];
  const peerNow = (/** @type {Port} */ end) =>
    (end.peer ? link("link", { cable: cableAt(end).id }, labelOfPort(end.peer)) : end.node.isThere ? "nothing" : "it is gone");
  if (!cable.isCurrent) return [...rows, row("Now cabled to", peerNow)];
  return [
    ...rows,
    row("LID", (end) => end.lid > 0 && String(end.lid)),
    row("Link", (end) => end.link),
    row("Traffic", (end) => end.traffic.join(", ")),
    row("Read through", (end) => end.agent),
    row("Not read", (end) => end.error && h("span", signOf(markNamed("unknown")), end.error)),
  ];
}

/**
 * A value with alarms has a gauge from the low alarm to the high one.
 * @param {Cell | undefined} cell
 */
function drawPhyCell(cell) {
  if (!cell || typeof cell === "string") return cell;
  const [text, percent] = cell;
  const beyond = percent < 0 ? "below the alarm" : percent > 100 ? "above the alarm" : "";
  const needle = h("span");
  needle.style.left = `${Math.max(-8, Math.min(108, percent))}%`;
  return h(`div.${beyond ? "fault.beyond" : ""}`, beyond ? h("b", `${text}, ${beyond}`) : text, h("div.gauge", needle));
}

/**
 * @param {Cable} cable
 * @returns {Row[]}
 */
function phyRows(cable) {
  return report.phyHeadings.flatMap((heading, row) => {
    const cells = cable.ends.map((end) => phyCells(end, row));
    const lanes = Math.max(...cells.map((own) => own.length));
    return Array.from({ length: lanes }, (_, lane) =>
      [lanes > 1 ? `${heading}, lane ${lane}` : heading, ...cells.map((own) => drawPhyCell(own[lane]))]);
  });
}

/**
 * @param {Cable} cable
 * @returns {Row[]}
 */
function countRows({ details }) {
  const times = details.map(([, counted]) => /** @type {Counted} */ (values[counted]));
  const none = times.map(([, word]) => h("span.quiet", word));
  const counters = [...new Set(details.flatMap(([, , series]) => series.map(([counter]) => counter)))];
  const cellsOf = (/** @type {Value} */ counter) => details.map(([, , series], side) => {
    const found = series.find(([own]) => own === counter);
    return found ? h("b", `+${exactCount(found[1])}`) : none[side].cloneNode(true);
  });
  return [
    ["Time counted", ...times.map(([time]) => time)],
    ...counters.map((counter) => [values[counter], ...cellsOf(counter)]),
    [counters.length > 0 ? "Other errors" : "Errors", ...none],
  ];
}

/**
 * Data is counted in words of four bytes.
 * @param {bigint} words
 */
function bytesText(words) {
  const bytes = 4 * Number(words);
  const power = Math.min(6, Math.floor(Math.log10(bytes) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["", "k", "M", "G", "T", "P", "E"][power]}B`;
}

/**
 * @param {Cable} cable
 * @returns {Row[]}
 */
function totalRows({ ends }) {
  if (ends.every((end) => !end.totals)) return [];
  return report.counters.map((counter, index) => [counter, ...ends.map((end) => {
    const total = end.totals.split(",")[index];
    if (!end.totals || total === "-" || total === "") return h("span.quiet", !end.totals ? "not read" : total ? "absent" : "0");
    const count = [...total.replace("!", "")].reduce((sum, digit) => sum * 36n + BigInt(parseInt(digit, 36)), 0n);
    return [h("b", exactCount(count)), total.endsWith("!") && " (saturated)",
            counter.endsWith("Data") && h("span.quiet", ` (${bytesText(count)})`)];
  })]);
}

/**
 * @param {Cable} cable
 * @returns {Child[]}
 */
function drawCableDetails(cable) {
  const others = [...new Set(cable.ends.flatMap((end) => end.cables))].filter((other) => other !== cable && !other.isCurrent);
  return [
    !cable.isCurrent && h("p", h("b", "This is not how these ports are cabled now.")),
    drawEndsTable(cable, "", factRows(cable)),
    drawEndsTable(cable, report.countsHeading, countRows(cable)),
    drawPlot(cable),
    cable.isCurrent && drawEndsTable(cable, "Optics and error rates", phyRows(cable)),
    cable.isCurrent && drawEndsTable(cable, "Since the last reset", totalRows(cable)),
    others.length > 0 && h("div.others", h("h3", "Other cables of these ports"),
                           h("ul", others.map((other) => h("li", signOf(markOfCables([other])), linkToCable(other))))),
  ];
}

/**
 * @param {Cable} cable
 * @returns {[string, ...Child[]]}
 */
function drawCablePanel(cable) {
  const [mark, words] = cable.verdict;
  const isExplained = cable.findings.some((finding) => isSerious(finding.mark));
  return [labelOfCable(cable), !isExplained && h("p.verdict", signOf(markNamed(mark)), words),
          drawFindingsOfAPanel(cable.findings), ...drawCableDetails(cable)];
}
