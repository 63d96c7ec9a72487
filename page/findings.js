// The verdict and the list of findings.

/** @param {Port} port */
function linkTo(port) {
  return button("link", () => showCable(port), nameOfPort(port));
}

/** @param {Port[]} ends */
function drawEnds([near, far]) {
  return [linkTo(near), ...(far ? [h("span.between", "↔"), linkTo(far)] : [])];
}

/** @param {Finding} finding */
function drawFinding(finding) {
  const mark = markOfFinding(finding);
  const { cables } = finding;
  const title = finding.subject || cables.length === 0 ? h("b", finding.subject) : drawEnds(cables[0]);
  const listed = (finding.subject ? cables : cables.slice(1)).map((ends) => h("li", drawEnds(ends)));
  return h(`li.finding.${mark.name}`,
           h("div.kind", signOf(mark), finding.kind),
           h("div.body", h("div.ends", title), h("div.causes", finding.causes.join(" · ")),
             listed.length > 0 && h("details", h("summary", counted(listed.length, "cable")), h("ul", listed)),
             finding.advice !== "" && h("div.advice", h("b", "Next: "), finding.advice)));
}

/**
 * Notes are folded away by kind, and drawn when they are opened.
 * @param {string} kind
 * @param {Finding[]} notes
 */
function drawNotes(kind, notes) {
  const list = h("ul.findings");
  const folder = h("details.notes",
                   h("summary", signOf(markOfFinding(notes[0])), kind, h("span.quiet", ` ${notes.length.toLocaleString("en")}`)), list);
  folder.addEventListener("toggle", () => fillInSteps(list, notes, 20, drawFinding), { once: true });
  return folder;
}

function drawFindings() {
  const isSerious = (/** @type {Finding} */ finding) => ["fault", "unknown"].includes(finding.severity);
  const faults = findings.filter((finding) => finding.severity === "fault");
  const doubts = findings.filter((finding) => finding.severity === "unknown");
  const notes = findings.filter((finding) => !isSerious(finding));
  const kinds = (/** @type {Finding[]} */ some) =>
    h("div.kinds", [...groupBy(some, (finding) => finding.kind)].map(([kind, group]) => drawNotes(kind, group)));
  const section = byId("findings");
  section.hidden = findings.length === 0;
  if (faults.length > 0) section.append(h("h2", "Faults"), fillInSteps(h("ul.findings"), faults, 50, drawFinding));
  if (doubts.length > 0) section.append(h("h2", "Cannot be judged"), fillInSteps(h("ul.findings"), doubts, 3, drawFinding));
  if (notes.length > 0) section.append(h("h2", "Notes, which are no faults"), kinds(notes));
}

function drawVerdict() {
  const sign = { fault: "✕", unknown: "?", ok: "✓" }[report.verdict];
  const headline = { fault: counted(report.faults, "fault"), unknown: "No fault found, but not everything is known",
                     ok: "No fault" }[report.verdict];
  document.title = `${headline} - pmad`;
  byId("verdict").replaceChildren(h(`span.sign.${report.verdict}`, sign),
                                  h("div", h("h1", headline), report.summary.map((line) => h("p.quiet", line))));
  byId("origin").append(report.origin);
}
