// A cable's counts over the window, with one strip for each counter of each end.

/**
 * A bar's height is its count, against the highest of its strip. One that spans many rounds is spread over them.
 * @param {Axis} axis
 * @param {number[]} bars three numbers for each: its first bin, its last bin and its count
 */
function drawCountBars(axis, bars) {
  const all = Array.from({ length: bars.length / 3 }, (_, bar) => bars.slice(3 * bar, 3 * bar + 3))
    .map(([first, last, count]) => ({ first, end: last + 1, count }));
  // Rounds of one length can differ by a bin.
  const usual = 1 + all.map(({ first, end }) => end - first).sort((a, b) => a - b)[Math.floor((all.length - 1) / 2)];
  const heightOf = (/** @type {typeof all[0]} */ { first, end, count }) => count / Math.max(usual, end - first);
  const highest = Math.max(...all.map(heightOf));
  return all.map(({ first, end, count }) => {
    const bar = placed(h("span.count"), [first, end], axis.binEdges.length - 1);
    bar.style.height = `${(100 * heightOf({ first, end, count })) / highest}%`;
    return labelled(bar, `+${count.toLocaleString("en")} from ${axis.binEdges[first]} to ${axis.binEdges[end]}`);
  });
}

/** @param {Cable} cable */
function drawPlot(cable) {
  const { axis } = report;
  if (!axis) return null;
  const strips = cable.details.flatMap(([, counted, series], side) => {
    const spans = /** @type {Counted} */ (values[counted])[2];
    return series.flatMap(([counter, total, bars]) => (!bars ? [] : [
      h("div.caption", h("span", `${labelOfPort(cable.ends[side])}: ${values[counter]}`), h("b", `+${exactCount(total)}`)),
      h("div.counts", spans.map((span) => placed(h("span.counted"), span)), drawCountBars(axis, bars)),
    ]));
  });
  const isWhole = cable.details.every(([, counted]) => /** @type {Counted} */ (values[counted])[1] === "none");
  return strips.length > 0 && h("div.plot", strips, drawTicks(axis), !isWhole && h("p.quiet", "Hatched time was not counted."));
}
