// The map: tiers of switches with the links between them, or the hosts where there is no switch.

/**
 * @typedef {{members: FabricNode[], tier: number, x: number}} Box
 * @typedef {{from: Box, to: Box, ports: Port[]}} Line each port stands for one cable
 */

/** @param {Port[]} some */
const jobClass = (some) => (!report.job ? "" : some.some((port) => port.inJob) ? "job" : "outside");

/** @param {FabricNode[]} members */
function nameOfBundle(members) {
  const [first, last] = [members[0], members[members.length - 1]].map(shortNameOf);
  return members.length === 1 ? first : `${first} … ${last}`;
}

/** @param {FabricNode} node */
function dotOf(node) {
  const mark = markOf(node.ports);
  return h(`span.dot.${mark ? mark.name : ""}.${jobClass(node.ports)}`, mark ? mark.sign : "");
}

/** @param {Box} box */
function drawBox({ members, tier }) {
  const all = members.flatMap((node) => node.ports);
  const mark = markOf(all);
  const classes = `box.${mark ? mark.name : ""}.${jobClass(all)}`;
  const words = (/** @type {string} */ name) => (mark ? `${name}: ${mark.words}` : name);
  if (members.length === 1) {
    const box = button(classes, () => showNode(members[0]), signOf(mark),
                       h("span.name", shortNameOf(members[0])), tier > 0 && h("span.own-hosts", members[0].hosts));
    return labelled(box, words(members[0].name));
  }
  const size = counted(members.length, "switch", "switches");
  const box = button(`${classes}.bundle`, () => openBundle(members), h("b", size),
                     h("span.name", nameOfBundle(members).replace(" … ", " …\n")), h("span.dots", members.map(dotOf)));
  return labelled(box, words(`${size}, ${nameOfBundle(members)}`));
}

/** @param {Box} box */
function drawHostsUnder({ members }) {
  const towardsHosts = members.flatMap((node) => portsTowards(node, "adapter"));
  if (towardsHosts.length === 0) return null;
  const hosts = new Set(towardsHosts.map((port) => /** @type {Port} */ (port.peer).node).map((node) => node.hosts || node));
  const mark = markOf(towardsHosts);
  const open = () => (members.length === 1 ? showNode(members[0]) : openBundle(members));
  return button(`hosts.${mark ? mark.name : ""}.${jobClass(towardsHosts)}`, open, signOf(mark),
                h("b", counted(hosts.size, "host")), members.length === 1 && h("span.name", members[0].hosts));
}

/** @param {Box[]} boxes */
function linesBetween(boxes) {
  const numberOf = new Map(boxes.flatMap((box, number) => box.members.map((node) => [node, number])));
  const endsAt = (/** @type {Port} */ port) => endsOf(port).map((end) => Number(numberOf.get(end.node)));
  const upwards = boxes.flatMap((box) => box.members).flatMap((node) => portsTowards(node, "switch"))
    .filter((port) => endsAt(port)[0] < endsAt(port)[1]);
  return [...groupBy(upwards, (port) => endsAt(port).join()).values()]
    .map((some) => ({ from: boxes[endsAt(some[0])[0]], to: boxes[endsAt(some[0])[1]], ports: some }));
}

/**
 * The strip above a tier holds its links to the next tier, and as arcs those within it.
 * @param {Line[]} lines
 */
function drawStrip(lines) {
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
  const strip = h("div.strip", drawing);
  const marked = lines.map((line) => ({ ...line, mark: markOf(line.ports) }));
  for (const { from, to, ports: cables, mark } of marked.sort((a, b) => Number(!!a.mark) - Number(!!b.mark))) {
    const isArc = from.tier === to.tier;
    const top = 100 - 50 - 1.5 * Math.abs(from.x - to.x);
    const d = isArc ? `M${from.x} 100Q${(from.x + to.x) / 2} ${top} ${to.x} 100` : `M${from.x} 100L${to.x} 0`;
    const width = lines.length > 30 ? 0.7 : Math.min(4, 1 + Math.log2(cables.length) / 3);
    drawing.append(svg("path", { d, class: `${mark ? mark.name : ""} ${jobClass(cables)}`, "stroke-width": `${width}` }));
    if (!mark) continue;
    const worst = /** @type {Port} */ (cables.find((port) => markOf([port]) === mark));
    const sign = button(`sign.${mark.name}`, () => showCable(worst), mark.sign);
    sign.style.left = `${isArc ? (from.x + to.x) / 2 : 0.65 * from.x + 0.35 * to.x}%`;
    sign.style.top = `${isArc ? (100 + top) / 2 : 65}%`;
    strip.append(labelled(sign, `${nameOfPort(worst)}: ${mark.words}`));
  }
  return strip;
}

function drawTiers() {
  const rows = arrangeSwitches().map((row, tier) =>
    row.map((members, slot) => ({ members, tier, x: (100 * (slot + 0.5)) / row.length })));
  const lines = linesBetween(rows.flat());
  const canvas = h("div.canvas");
  canvas.style.minWidth = `${Math.max(...rows.map((row) => row.length)) * 4.2}rem`;
  /** @type {(name: string, row: Box[], draw: (box: Box) => Child) => HTMLElement} */
  const drawRow = (name, row, draw) => h("div.tier", h("span.tier-name", name), row.map((box) => h("div.slot", draw(box))));
  rows.forEach((row, tier) => {
    const above = lines.filter((line) => line.from.tier === tier);
    canvas.prepend(drawRow(rows.length > 1 ? ["Leaves", "Spines", "Cores"][tier] : "Switches", row, drawBox));
    if (above.length > 0) canvas.prepend(drawStrip(above));
  });
  canvas.append(drawRow("Hosts", rows[0], drawHostsUnder));
  return h("div.scroller", canvas);
}

/** Hosts that are cabled back to back, or that a file lists. */
function drawWithoutSwitches() {
  const rank = (/** @type {Port} */ port) => MARKS.concat().reverse().findIndex((mark) => mark === markOf([port]));
  const cables = ports.filter((port) => !port.peer || byName(port.node, port.peer.node) <= 0)
    .sort((a, b) => rank(b) - rank(a) || byName(a.node, b.node));
  return fillInSteps(h("ul.tiles"), cables, 600, (port) => {
    const mark = markOf([port]);
    const far = port.peer && [h("span.wire", port.rate || port.state), h("span", nameOfPort(port.peer))];
    return h("li", button(`box.${mark ? mark.name : ""}`, () => showCable(port),
                          signOf(mark) || h("span.sign.ok", "✓"), h("span", nameOfPort(port)), far || null));
  });
}

/** @param {FabricNode[]} members */
function openBundle(members) {
  const section = byId("bundle");
  const opener = /** @type {HTMLElement} */ (document.activeElement);
  const close = () => {
    section.hidden = true;
    opener.focus();
  };
  const card = (/** @type {FabricNode} */ node) =>
    h("li.card", h("div", signOf(markOf(node.ports)), button("link", () => showNode(node), node.name)),
      drawPanel(node, true), h("div.quiet", node.hosts));
  section.replaceChildren(
    h("div.heading", h("h2", `${counted(members.length, "switch", "switches")}: ${nameOfBundle(members)}`),
      button("close", close, "Close")),
    fillInSteps(h("ul.cards"), members, 60, card));
  section.hidden = false;
  section.focus();
}

function drawMap() {
  const count = (/** @type {string} */ type) => nodes.filter((node) => node.type === type).length;
  const cables = ports.filter((port) => port.peer && port.peer.node.type !== "internal" && port.node.type !== "internal");
  const facts = [
    count("switch") > 0 && counted(count("switch"), "switch", "switches"),
    count("adapter") > 0 && counted(count("adapter"), "adapter"),
    count("listed") > 0 && counted(count("listed"), "host"),
    cables.length > 0 && counted(Math.ceil(cables.length / 2), "cable"),
  ];
  const legend = MARKS.slice(0, -1).map((mark) => h("span", signOf(mark), mark.words));
  if (report.job) legend.push(h("span", h("span.job-line"), "the job's links"));
  byId("map").append(
    h("div.heading", h("h2", "Map"), h("span.quiet", facts.filter(Boolean).join(" · ")), h("span.legend", legend)),
    count("switch") > 0 ? drawTiers() : drawWithoutSwitches());
}
