// A cable's counts over the window, with one strip for each counter of each end.

/**
 * A bar's height is its count for each bin, against the highest of its strip.
 * @param {Axis} axis
 * @param {number[]} bars three numbers for each: its first bin, its last bin and its count
 */
function drawCountBars(axis, bars) {
  const all = Array.from({ length: bars.length / 3 }, (_, bar) => bars.slice(3 * bar, 3 * bar + 3))
    .map(([first, last, count]) => ({ first, end: last + 1, count, height: count / (last + 1 - first) }));
  const highest = Math.max(...all.map((bar) => bar.height));
  return all.map(({ first, end, count, height }) => {
    const bar = placed(h("span.count"), [first, end], axis.binEdges.length - 1);
    bar.style.height = `${(100 * height) / highest}%`;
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
  return strips.length > 0 && h("div.plot", strips, drawTicks(axis), h("p.quiet", "Hatched time was not counted."));
}
