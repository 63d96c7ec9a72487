// When each cause showed, in the order of time.

// Until the user asks for all, this many lanes are drawn for each kind of note, and for worse findings.
const LANES_OF_A_NOTE = 5;
const SERIOUS_LANES = 100;

/**
 * @param {HTMLElement} element
 * @param {Span} span
 */
function placed(element, [since, until], steps = /** @type {Axis} */ (report.axis).steps) {
  element.style.setProperty("--since", `${(100 * since) / steps}%`);
  element.style.setProperty("--length", `${(100 * (until - since)) / steps}%`);
  return element;
}

/** @param {Axis} axis */
const drawTicks = (axis) => h("div.axis.quiet", axis.ticks.map(([at, label]) => placed(h("span", label), [at, at])));

/**
 * Lines of one time share a bar. The worst are drawn last, and so on top.
 * @param {Finding} finding
 */
function drawBars(finding) {
  const lines = finding.parts.flatMap(({ heading, lines: own }) => own.map((line) => ({ ...line, when: line.when || heading })));
  const bars = [...groupBy(lines.filter((line) => line.span), (line) => String(line.span)).values()]
    .map((some) => some.sort((a, b) => rankOf(a.mark) - rankOf(b.mark)))
    .sort(([a], [b]) => rankOf(b.mark) - rankOf(a.mark));
  const faults = finding.parts.flatMap(({ span }) => (span ? [placed(h(`span.extent.${finding.mark.name}`), span)] : []));
  return faults.concat(bars.map((some) => {
    const { when, span, mark: own } = some[0];
    const mark = own.name === "fault" ? finding.mark : own;
    const words = `${when}: ${some.slice(0, 5).map((line) => line.text).join(", ")}`;
    return labelled(placed(link(`bar.${mark.name}`, { finding: finding.id }, mark.sign), /** @type {Span} */ (span)), words);
  }));
}

/** @param {Finding} finding */
function startOf(finding) {
  const spans = finding.parts.flatMap((part) => [part, ...part.lines]).map(({ span }) => (span ? span[0] : Infinity));
  return spans.reduce((a, b) => Math.min(a, b), Infinity);
}

function drawTimeline() {
  const { axis } = report;
  const dated = findings.filter((finding) => finding.place === "lane" && startOf(finding) < Infinity);
  if (!axis || dated.length === 0) return;
  const drawLane = (/** @type {Finding} */ finding) =>
    h("li.lane", h("span.name", h(`b.${finding.mark.name}`, finding.kind), " ", link("link", subjectOf(finding), labelOfFinding(finding))),
      h("div.track", axis.gaps.slice(0, 100).map((gap) => placed(h("span.gap"), gap)), drawBars(finding)));
  const drawLanes = (/** @type {Finding[]} */ some) =>
    h("ul", some.map((finding) => ({ finding, start: startOf(finding) })).sort((a, b) => a.start - b.start)
      .map(({ finding }) => drawLane(finding)));

  const first = [...groupBy(dated, (finding) => isSerious(finding.mark) || finding.kind)]
    .flatMap(([kind, some]) => some.slice(0, kind === true ? SERIOUS_LANES : LANES_OF_A_NOTE));
  const lanes = drawLanes(first);
  const more = h("p.more", button("link", () => unfold(more), `Show all ${dated.length.toLocaleString("en")} lanes`));
  folded(more, () => {
    more.remove();
    lanes.replaceWith(drawLanes(dated));
  });
  byId("timeline").append(h("h2", "Time line"), h("div.lane", h("span.name"), drawTicks(axis)), lanes, first.length < dated.length ? more : "");
  byId("timeline").hidden = false;
}
