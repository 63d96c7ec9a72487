// The side panel, which shows one switch, host or cable.

/** @type {HTMLElement | null} */
let inspectorOpener = null;

function closeInspector() {
  byId("inspector").hidden = true;
  if (inspectorOpener) inspectorOpener.focus();
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} parts
 */
function inspect(title, ...parts) {
  const panel = byId("inspector");
  if (!panel.contains(document.activeElement)) inspectorOpener = /** @type {HTMLElement} */ (document.activeElement);
  panel.replaceChildren(h("div.heading", h("h2", title), button("close", closeInspector, "Close")), h("div", ...parts));
  panel.hidden = false;
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
}

/**
 * A switch's ports as on its front: odd numbers above even ones.
 * @param {FabricNode} node
 */
function drawPanel(node, isSmall = false) {
  const drawPort = (/** @type {Port} */ port) => {
    const mark = markOf([port], !isSmall);
    const use = !port.peer ? "empty" : port.peer.node.type === "switch" ? "uplink" : "host";
    const words = `Port ${port.number}: ${port.peer ? nameOfPort(port.peer) : "empty"}${mark ? `, ${mark.words}` : ""}`;
    const jack = button(`jack.${use}.${mark ? mark.name : ""}.${jobClass([port])}`, () => showCable(port),
                        !isSmall && String(port.number), mark ? h("b", mark.sign) : null);
    if (isSmall) jack.tabIndex = -1;
    return labelled(jack, words);
  };
  const front = node.ports.filter((port) => port.number > 0 && !(port.peer && port.peer.node.type === "internal"));
  const jacks = front.sort((a, b) => a.number - b.number).map(drawPort);
  const columns = Array.from({ length: Math.ceil(jacks.length / 2) }, (_, pair) => h("div", jacks.slice(2 * pair, 2 * pair + 2)));
  return h(`div.panel.${isSmall ? "small" : ""}`, columns);
}

/** @param {Port[]} some */
function findingsOn(some) {
  const found = [...new Set(some.flatMap((port) => port.findings))];
  found.sort((a, b) => MARKS.indexOf(markOfFinding(a)) - MARKS.indexOf(markOfFinding(b)));
  return found.length > 0 && fillInSteps(h("ul.findings"), found, 5, drawFinding);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
function table(headings, rows) {
  return h("table", h("thead", h("tr", headings.map((heading) => h("th", heading)))),
           h("tbody", rows.map((row) => h("tr", row.map((cell) => h("td", cell))))));
}

/**
 * A switch, or the host that an adapter belongs to.
 * @param {FabricNode} node
 */
function showNode(node) {
  if (node.type === "listed") return showCable(node.ports[0]);
  const isSwitch = node.type === "switch";
  const parts = node.type === "adapter" && node.hosts !== ""
    ? nodes.filter((other) => other.type === "adapter" && other.hosts === node.hosts).sort(byName) : [node];
  const all = parts.flatMap((part) => part.ports);
  const row = (/** @type {Port} */ port) => [
    h("span", signOf(markOf([port], true)),
      button("link", () => showCable(port), isSwitch ? String(port.number) : nameOfPort(port))),
    port.peer ? nameOfPort(port.peer) : "",
    port.rate || port.state,
  ];
  inspect(parts.length > 1 ? node.hosts : node.name,
          parts.length === 1 && node.guid !== "" && h("p.quiet", `GUID ${node.guid}${all[0].lid ? ` · LID ${all[0].lid}` : ""}`),
          isSwitch && drawPanel(node),
          isSwitch && h("p.quiet", "Square ports lead to switches, round ones to hosts, and dashed ones are empty."),
          isSwitch && node.hosts !== "" && h("p", h("b", "Hosts: "), node.hosts),
          findingsOn(all), table(["Port", "Cabled to", "Link"], all.filter((port) => port.peer).map(row)));
}

/**
 * @param {Port} port
 * @param {number} counter
 */
function countText(port, counter) {
  if (!port.counts) return "not read";
  const at = port.counts.findIndex((value, index) => index % 2 === 0 && value === counter);
  const value = at < 0 ? 0 : port.counts[at + 1];
  if (value < 0) return "absent";
  if (!report.counters[counter].endsWith("Data")) return value.toLocaleString("en");
  // Data is counted in words of four bytes.
  const power = Math.min(6, Math.floor(Math.log10(Math.max(1, 4 * value)) / 3));
  return `${Number(((4 * value) / 1000 ** power).toPrecision(3))} ${["", "k", "M", "G", "T", "P", "E"][power]}B`;
}

/**
 * "rx_power_dbm" becomes "Rx power (dBm)".
 * @param {string} heading as in the CSV
 */
function opticsLabel(heading) {
  const words = heading.replace(/_m$/, " (m)").replace(/_dbm$/, " (dBm)").replace(/_c(elsius)?$/, " (°C)")
    .replace(/_/g, " ").replace(/\b(ber|fec)\b/g, (name) => name.toUpperCase());
  return words[0].toUpperCase() + words.slice(1);
}

/** @param {Port} port */
function showCable(port) {
  const ends = endsOf(port);
  /** @type {(label: string, cell: (end: Port) => Child) => Child[]} */
  const row = (label, cell) => [label, ...ends.map(cell)];
  const facts = [
    row("Node", (end) => (end.node.type === "listed" ? end.node.name : button("link", () => showNode(end.node), end.node.name))),
    row("Port", (end) => (end.node.type === "listed" ? "" : String(end.number))),
    row("GUID", (end) => end.guid),
    row("LID", (end) => (end.lid ? String(end.lid) : "")),
    row("Link", (end) => (end.state === "unknown" ? "" : [end.state, end.rate].filter(Boolean).join(", "))),
    row("Not read", (end) => end.error),
  ].filter((cells) => cells.slice(1).some(Boolean));
  const optics = report.optics.map((label, index) => row(opticsLabel(label), (end) => end.optics[index] || ""))
    .filter((cells) => cells.slice(1).some(Boolean));
  const counters = report.counters.map((name, index) => row(name, (end) => {
    const text = countText(end, index);
    return h(/^[1-9]/.test(text) ? "b" : "span.quiet", text);
  }));
  const sides = ends.length > 1 ? ["This end", "Far end"] : [""];
  inspect(port.peer ? "Cable" : nameOfPort(port), findingsOn([port]), table(["", ...sides], facts),
          optics.length > 0 && table(["Optics and error rates", ...sides], optics),
          table([report.countersHeading, ...sides], counters));
}
