// The details of one switch or host.

/** @param {Port} port */
function drawJack(port, isSmall = false) {
  const cable = cableAt(port);
  const mark = markOfCables([cable], !isSmall);
  const isEmpty = !port.peer && !/^(active|armed|init)/.test(port.link);
  const use = isEmpty ? "empty" : port.peer && port.peer.node.type !== "switch" ? "host" : "uplink";
  const far = port.peer ? labelOfPort(port.peer) : isEmpty ? "empty" : "the far end is not known";
  const jack = link(`jack.${use}.${classOf(mark && mark.name !== "note" ? mark : undefined)}.${jobClass([cable])}`, { cable: cable.id },
                    !isSmall && String(port.number), mark && h("b", mark.sign));
  if (isSmall) jack.tabIndex = -1;
  return labelled(jack, `Port ${port.number}: ${far}${mark ? `, ${mark.words}` : ""}`);
}

/**
 * A switch's ports as on its front: odd numbers above even ones. A port of which nothing is known keeps its place.
 * @param {FabricNode} node
 */
function drawFront(node, isSmall = false) {
  const front = new Map(node.ports.filter((port) => !port.peer || port.peer.node.type !== "internal").map((port) => [port.number, port]));
  const last = Math.max(0, ...front.keys());
  const drawPlace = (/** @type {number} */ number) => {
    const port = front.get(number);
    if (port) return drawJack(port, isSmall);
    return number <= last && labelled(h("span.jack.unseen", !isSmall && String(number)), `Port ${number}: not seen`);
  };
  return h(`div.panel.${isSmall ? "small" : ""}`,
           Array.from({ length: Math.ceil(last / 2) }, (_, pair) => h("div", drawPlace(2 * pair + 1), drawPlace(2 * pair + 2))));
}

/**
 * An adapter stands for its whole host.
 * @param {FabricNode} node
 */
function partsOf(node) {
  if (node.type !== "adapter" || node.hosts === "") return [node];
  return nodes.filter((other) => other.type === "adapter" && other.hosts === node.hosts).sort(byName);
}

/**
 * @param {FabricNode} node
 * @param {(some: Finding[]) => Finding[]} chosen
 * @returns {Child[]}
 */
function drawNodeDetails(node, chosen) {
  const isSwitch = node.type === "switch";
  const parts = partsOf(node);
  const identity = (/** @type {FabricNode} */ part) => {
    const lids = [...new Set(part.ports.map((port) => port.lid).filter(Boolean))].join(", ");
    const facts = [parts.length > 1 && part.name, part.guid && `GUID ${part.guid}`, lids && `LID ${lids}`, !part.isThere && "not reached"];
    return h("p.quiet", facts.filter(Boolean).join(" · "));
  };
  const rowsOf = (/** @type {Port} */ port) => port.cables.filter((cable) => !isSwitch || cable.ends.length > 1).map((cable) => {
    const far = cable.ends.find((end) => end !== port);
    const name = link("link", { cable: cable.id }, isSwitch ? String(port.number) : labelOfPort(port));
    return [[signOf(markOfCables([cable], true)), name], far ? labelOfPort(far) : "", cable.isCurrent ? port.link : "no longer"];
  });
  const rows = parts.flatMap((part) => [...part.ports].sort((a, b) => a.number - b.number)).flatMap(rowsOf);
  return [
    ...parts.map(identity),
    isSwitch && drawFront(node),
    isSwitch && h("p.quiet", "Square ports lead to switches, round ones to hosts, and dashed ones are empty."),
    isSwitch && node.hosts !== "" && h("p", h("b", "Hosts: "), node.hosts),
    drawFindingsOfAPanel(chosen(parts.flatMap(findingsAround))),
    rows.length > 0 && h(`div.${isSwitch ? "numbered" : ""}`, table(["Port", "Cabled to", "Link"], rows)),
  ];
}

/**
 * @param {FabricNode} node
 * @returns {[string, ...Child[]]}
 */
function drawNodePanel(node) {
  if (node.type === "listed") return drawCablePanel(cableAt(node.ports[0]));
  return [partsOf(node).length > 1 ? node.hosts : node.name, ...drawNodeDetails(node, (some) => some)];
}
