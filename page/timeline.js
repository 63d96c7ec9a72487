// When each finding of a record happened, and which time was not recorded.

function drawTimeline() {
  if (!report.timeline) return;
  const { window: [since, until], gaps } = report.timeline;
  const percentAt = (/** @type {number} */ time) => Math.max(0, Math.min(100, (100 * (time - since)) / Math.max(1, until - since)));
  /** @type {(bar: HTMLElement, period: number[], words: string) => HTMLElement} */
  const place = (bar, [from, to], words) => {
    bar.style.left = `min(${percentAt(from)}%, 100% - 1.1rem)`;
    bar.style.width = `${percentAt(to) - percentAt(from)}%`;
    return labelled(bar, `${words}, ${timeText(from)} to ${timeText(to)}`);
  };
  const drawLane = (/** @type {Finding} */ finding) => {
    const mark = markOfFinding(finding);
    const [port] = finding.cables[0] || [];
    const bars = finding.periods.map((period) => place(h(`span.bar.${mark.name}`, mark.sign), period, finding.kind));
    return h("li.lane", h("span.name", port && !finding.subject ? linkTo(port) : finding.subject || finding.kind), h("div.track", bars));
  };
  const coverage = gaps.map((gap) => place(h("span.bar.gap", "?"), gap, "not recorded"));
  const dated = findings.filter((finding) => finding.periods.length > 0);
  const ticks = [since, (since + until) / 2, until].map((time) => h("span", timeText(time)));
  byId("timeline").append(
    h("h2", "Time line"),
    h("div.lane", h("span.name", gaps.length > 0 ? "Recorded, with gaps" : "All recorded"), h("div.track.recorded", coverage)),
    fillInSteps(h("ul"), dated, 12, drawLane),
    h("div.lane", h("span.name"), h("div.axis.quiet", ticks)));
  byId("timeline").hidden = false;
}
