// The verdict and the list of findings.

const FAULTS_SHOWN_OF_A_SUBJECT = 3;

/** @param {Cable} cable */
function linkToCable(cable) {
  const [first, second] = cable.ends.map(nameOfPort);
  return link("link", { cable: cable.id }, first, second && [h("span.between", " ↔ "), second]);
}

/** @param {FabricNode} node */
const linkToNode = (node) => link("link", { node: node.id }, node.name);

/**
 * The one cable or node that a finding is about, or else the finding itself.
 * @param {Finding} finding
 * @returns {Address}
 */
function subjectOf(finding) {
  if (finding.nodes.length === 1) return { node: finding.nodes[0].id };
  return finding.nodes.length === 0 && finding.cables.length === 1 ? { cable: finding.cables[0].id } : { finding: finding.id };
}

/** @param {Finding["parts"][0]} part */
function drawPart({ heading, lines }) {
  const drawLine = (/** @type {Line} */ { when, text }) => h("li", when !== "" && h("span.when", `${when} `), text);
  return h("li.part", heading !== "" && h("div.when", heading), fillInSteps(h("ul.lines"), lines, 8, drawLine));
}

/** @param {Finding} finding */
function drawParts({ parts }) {
  const faults = parts.filter((part) => part.lines.some((line) => line.mark.name === "fault"));
  const earlier = parts.slice(0, Math.max(0, faults.length - FAULTS_SHOWN_OF_A_SUBJECT));
  return [
    earlier.length > 0 && folder("", [counted(earlier.length, "earlier fault")], () => h("ul", earlier.map(drawPart))),
    h("ul", parts.slice(earlier.length).map(drawPart)),
  ];
}

/** @param {Finding} finding */
function drawSubjects(finding) {
  /** @type {<Item>(items: Item[], noun: string, draw: (item: Item) => HTMLElement) => Child} */
  const list = (items, noun, draw) =>
    folder("", [counted(items.length, noun)], () => fillInSteps(h("ul"), items, 100, (item) => h("li", draw(item))));
  const subject = subjectOf(finding);
  return [
    finding.members.length > 0 && folder("", [counted(finding.members.length, "host")], () => drawFindings(finding.members, 20)),
    finding.nodes.length > 1 && list(finding.nodes, "node", linkToNode),
    finding.cables.length > 0 && !subject.cable && list(finding.cables, "cable", linkToCable),
  ];
}

/**
 * @param {Finding} finding
 * @returns {HTMLElement}
 */
function drawFinding(finding) {
  const { mark, title, state, advice } = finding;
  return h(`li.finding.${mark.name}`,
           labelled(link("kind", { finding: finding.id }, signOf(mark), finding.kind), `${finding.kind}: ${labelOfFinding(finding)}`),
           h("div.body",
             h("div.ends", title ? link("link", subjectOf(finding), title) : linkToCable(finding.cables[0]),
               state !== "" && [" ", h("span.state", state)]),
             drawParts(finding), drawSubjects(finding),
             advice.map(([kind, text]) => h("div.advice", h("b", kind === finding.kind ? "Next: " : `For ${kind}: `), text))));
}

/**
 * @param {Finding[]} some
 * @param {number} step
 */
const drawFindings = (some, step) => fillInSteps(h("ul.findings"), some, step, drawFinding);

/** @param {Finding[]} notes */
function drawNotes(notes) {
  const kinds = groupBy(notes, (note) => (note.place === "restarts" ? "part of a restart or an outage" : note.kind));
  return h("div.kinds", [...kinds].map(([kind, some]) =>
    folder("notes", [signOf(some[0].mark), kind, h("span.quiet", ` ${some.length.toLocaleString("en")}`)], () => drawFindings(some, 20))));
}

function drawFindingsSection() {
  const listed = findings.filter((finding) => finding.place !== "group");
  const section = byId("findings");
  section.hidden = listed.length === 0;
  /** @type {[mark: string, heading: string, step: number][]} */
  const lists = [["fault", "Faults", 50], ["known", "Known faults", 10], ["unknown", "Cannot be judged", 10], ["warning", "Warnings", 10]];
  for (const [mark, heading, step] of lists) {
    const some = listed.filter((finding) => finding.mark.name === mark);
    if (some.length > 0) section.append(h("h2", heading), drawFindings(some, step));
  }
  const notes = listed.filter((finding) => !isSerious(finding.mark));
  if (notes.length > 0) section.append(h("h2", "Notes, which are no faults"), drawNotes(notes));
}

function drawVerdict() {
  document.title = `${report.headline} - pmad`;
  byId("verdict").replaceChildren(h(`span.sign.${report.mark}`, markNamed(report.mark).sign),
                                  h("div", h("h1", report.headline), report.summary.map((line) => h("p.quiet", line))));
  byId("origin").append(report.origin);
}

/**
 * Those of a panel, worst first.
 * @param {Finding[]} some
 */
function drawFindingsOfAPanel(some) {
  return some.length > 0 && drawFindings([...new Set(some)].sort((a, b) => rankOf(a.mark) - rankOf(b.mark)), 5);
}

/**
 * A finding, and below it the details of its subject.
 * @param {Finding} finding
 * @returns {[string, ...Child[]]}
 */
function drawFindingPanel(finding) {
  const subject = subjectOf(finding);
  const others = (/** @type {Finding[]} */ some) => some.filter((other) => other !== finding);
  const [node] = finding.nodes;
  const [cable] = finding.cables;
  return [`${finding.kind}: ${labelOfFinding(finding)}`, drawFindings([finding], 1),
          ...(subject.node ? drawNodeDetails(node, others) : []),
          ...(subject.cable ? [drawFindingsOfAPanel(others(cable.findings)), ...drawCableDetails(cable)] : [])];
}
