// The map: tiers of switches with the links between them, or the hosts where there is no switch.

/**
 * @typedef {{members: FabricNode[], tier: number, x: number}} Box
 * @typedef {{from: Box, to: Box, cables: Cable[]}} Wire
 */

/** @param {Cable[]} some */
function jobClass(some) {
  if (!report.isOfAJob) return "";
  return some.some((cable) => cable.details.length > 0) ? "job" : "outside";
}

/** @param {FabricNode[]} members */
const cablesOf = (members) => members.flatMap((node) => node.ports).flatMap((port) => port.cables);

/** @param {FabricNode} node */
function dotOf(node) {
  const mark = markOfNodes([node]);
  return h(`span.dot.${classOf(mark)}.${jobClass(cablesOf([node]))}`, mark && mark.sign);
}

/**
 * @param {FabricNode[]} members
 * @returns {Address}
 */
const addressOfBox = (members) => (members.length === 1 ? { node: members[0].id } : { bundle: members[0].id });

/** @param {Box} box */
function drawBox({ members, tier }) {
  const mark = markOfNodes(members);
  const classes = `box.${classOf(mark)}.${jobClass(cablesOf(members))}`;
  const words = (/** @type {string} */ name) => (mark ? `${name}: ${mark.words}` : name);
  if (members.length === 1) {
    const [node] = members;
    const box = link(classes, addressOfBox(members), signOf(mark), h("span.name", node.label),
                     !node.isThere && h("span.remark", "not reached"), tier > 0 && h("span.remark", node.hosts));
    return labelled(box, words(node.name));
  }
  const size = counted(members.length, "switch", "switches");
  const name = nameOfBundle(members);
  const box = link(`${classes}.bundle`, addressOfBox(members), h("b", size), h("span.name", name.replace(" … ", " …\n")),
                   h("span.dots", members.map(dotOf)));
  return labelled(box, words(`${size}, ${name}`));
}

/** @param {Box} box */
function drawHostsUnder({ members }) {
  const some = cablesOf(members).filter((cable) => cable.ends.some((end) => end.node.type === "adapter"));
  const hosts = new Set(some.filter((cable) => cable.isCurrent).map(({ ends }) => ends[1].node.hosts || ends[1].node));
  if (some.length === 0) return null;
  const mark = markOfCables(some);
  return link(`hosts.${classOf(mark)}.${jobClass(some)}`, addressOfBox(members), signOf(mark),
              h("b", counted(hosts.size, "host")), members.length === 1 && h("span.name", members[0].hosts));
}

/**
 * @param {Box[]} boxes
 * @returns {Wire[]}
 */
function wiresBetween(boxes) {
  const numberOf = new Map(boxes.flatMap((box, number) => box.members.map((node) => [node, number])));
  const boxesAt = (/** @type {Cable} */ cable) => cable.ends.map((end) => Number(numberOf.get(end.node))).sort((a, b) => a - b);
  const between = cables.filter((cable) => cable.isCurrent && boxesAt(cable)[0] < boxesAt(cable)[1]);
  return [...groupBy(between, (cable) => boxesAt(cable).join()).values()]
    .map((some) => ({ from: boxes[boxesAt(some[0])[0]], to: boxes[boxesAt(some[0])[1]], cables: some }));
}

/**
 * The strip above a tier holds its links to the next tier, and as arcs those within it.
 * @param {Wire[]} wires
 */
function drawStrip(wires) {
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
  const strip = h("div.strip", drawing);
  const marked = wires.map((wire) => ({ ...wire, mark: markOfCables(wire.cables) }));
  const rank = (/** @type {{mark?: Mark}} */ { mark }) => (mark ? rankOf(mark) : MARKS.length);
  for (const { from, to, cables: some, mark } of marked.sort((a, b) => rank(b) - rank(a))) {
    const isArc = from.tier === to.tier;
    const top = 100 - 50 - 1.5 * Math.abs(from.x - to.x);
    const d = isArc ? `M${from.x} 100Q${(from.x + to.x) / 2} ${top} ${to.x} 100` : `M${from.x} 100L${to.x} 0`;
    const width = wires.length > 30 ? 0.7 : Math.min(4, 1 + Math.log2(some.length) / 3);
    drawing.append(svg("path", { d, class: `${classOf(mark).replace(".", " ")} ${jobClass(some)}`, "stroke-width": `${width}` }));
    if (!mark) continue;
    const worst = /** @type {Cable} */ (some.find((cable) => markOfCables([cable]) === mark));
    const sign = link(`sign.${mark.name}`, { cable: worst.id }, mark.sign);
    sign.style.left = `${isArc ? (from.x + to.x) / 2 : 0.65 * from.x + 0.35 * to.x}%`;
    sign.style.top = `${isArc ? (100 + top) / 2 : 65}%`;
    strip.append(labelled(sign, `${labelOfCable(worst)}: ${mark.words}`));
  }
  return strip;
}

function drawTiers() {
  const boxes = tierRows.map((row, tier) => row.map((members, slot) => ({ members, tier, x: (100 * (slot + 0.5)) / row.length })));
  const wires = wiresBetween(boxes.flat());
  const canvas = h("div.canvas");
  canvas.style.minWidth = `${Math.max(...tierRows.map((row) => row.length)) * 4.2}rem`;
  /** @type {(name: string, row: Box[], draw: (box: Box) => Child) => HTMLElement} */
  const drawRow = (name, row, draw) => h("div.tier", h("span.tier-name", name), row.map((box) => h("div.slot", draw(box))));
  boxes.forEach((row, tier) => {
    const above = wires.filter((wire) => wire.from.tier === tier);
    canvas.prepend(drawRow(tierRows.length > 1 ? ["Leaves", "Spines", "Cores"][tier] : "Switches", row, drawBox));
    if (above.length > 0) canvas.prepend(drawStrip(above));
  });
  canvas.append(drawRow("Hosts", boxes[0], drawHostsUnder));
  return h("div.scroller", canvas);
}

/** Hosts that are cabled back to back, or that a file lists. */
function drawWithoutSwitches() {
  const tiles = cables.filter((cable) => cable.isCurrent).map((cable) => {
    const found = markOfCables([cable]);
    const mark = found && isSerious(found) ? found : markNamed(cable.verdict[0]);
    return { cable, mark, rank: mark ? rankOf(mark) : MARKS.length };
  });
  tiles.sort((a, b) => a.rank - b.rank || byName(a.cable.ends[0].node, b.cable.ends[0].node));
  return fillInSteps(h("ul.tiles"), tiles, 600, ({ cable, mark }) => {
    const [first, second] = cable.ends;
    return h("li", link(`box.${mark && isSerious(mark) ? classOf(mark) : ""}`, { cable: cable.id }, signOf(mark),
                        h("span", labelOfPort(first)), second && [h("span.wire", first.link), h("span", labelOfPort(second))]));
  });
}

function drawMap() {
  const count = (/** @type {string} */ type) => nodes.filter((node) => node.type === type && node.isThere).length;
  const absent = nodes.filter((node) => !node.isThere && node.type !== "internal").length;
  const outer = cables.filter(({ ends, isCurrent }) => isCurrent && ends.length > 1 && ends.every((end) => end.node.type !== "internal"));
  const facts = [
    count("switch") > 0 && counted(count("switch"), "switch", "switches"),
    count("adapter") > 0 && counted(count("adapter"), "adapter"),
    count("listed") > 0 && counted(count("listed"), "host"),
    outer.length > 0 && counted(outer.length, "cable"),
    absent > 0 && `${counted(absent, "node")} not reached`,
  ];
  const shown = MARKS.filter((mark) => mark.name !== "note" && findings.some((finding) => finding.mark === mark));
  const legend = shown.map((mark) => h("span", signOf(mark), mark.words));
  if (report.isOfAJob) legend.push(h("span", h("span.job-line"), "the job's links"));
  byId("map").append(
    h("div.heading", h("h2", "Map"), h("span.quiet", facts.filter(Boolean).join(" · ")), h("span.legend", legend)),
    switches.length > 0 ? drawTiers() : drawWithoutSwitches());
}
