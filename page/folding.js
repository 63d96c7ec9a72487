// Long lists are drawn on demand, and in full for print.

/**
 * Maps each placeholder element to the function that draws its content.
 * @type {WeakMap<Element, () => void>}
 */
const unfolders = new WeakMap();

/**
 * @param {HTMLElement} element
 * @param {() => void} drawRest
 */
function folded(element, drawRest) {
  element.classList.add("folded");
  unfolders.set(element, drawRest);
  return element;
}

/** @param {Element} element */
function unfold(element) {
  const drawRest = unfolders.get(element);
  unfolders.delete(element);
  element.classList.remove("folded");
  if (drawRest) drawRest();
}

/**
 * Fills a list with the first `step` items, and a button for the next.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {number} step
 * @param {(item: Item) => HTMLElement} draw
 */
function fillInSteps(list, items, step, draw) {
  for (const item of items.slice(0, step)) list.append(draw(item));
  const rest = items.slice(step);
  if (rest.length === 0) return list;
  const goOn = (/** @type {number} */ nextStep) => {
    more.remove();
    fillInSteps(list, rest, nextStep, draw);
  };
  const showMore = () => {
    const shown = list.children.length - 1;
    goOn(Math.max(step, 50));
    const first = list.children[shown].querySelector("a");
    if (first) first.focus();
  };
  const more = folded(h("li.more", button("link", showMore, `Show more (${rest.length} left)`)), () => goOn(Infinity));
  list.append(more);
  return list;
}

/**
 * A details element whose content is drawn when it is first opened.
 * @param {string} classes
 * @param {Child[]} summary
 * @param {() => HTMLElement} draw
 */
function folder(classes, summary, draw) {
  const details = h(`details.${classes}`, h("summary", summary));
  details.addEventListener("toggle", () => unfold(details));
  return folded(details, () => details.append(draw()));
}

function setUpPrint() {
  /** @type {HTMLDetailsElement[]} */
  let opened = [];
  addEventListener("beforeprint", () => {
    while (document.querySelector(".folded")) document.querySelectorAll(".folded").forEach(unfold);
    opened = [...document.querySelectorAll("details")].filter((details) => !details.open);
    for (const details of opened) details.open = true;
  });
  addEventListener("afterprint", () => opened.forEach((details) => (details.open = false)));
}
