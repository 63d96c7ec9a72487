// Making elements. Text only ever becomes a text node, so a name from the fabric cannot become markup.

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * @param {string} spec a tag and its classes, such as "span.badge.fault"
 * @param {...(Child | Child[])} children
 */
function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {string} classes
 * @param {() => void} action
 * @param {...(Child | Child[])} children
 */
function button(classes, action, ...children) {
  const element = h(`button.${classes}`, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * Gives an element the words that its tooltip shows and a screen reader says.
 * @param {HTMLElement} element
 * @param {string} words
 */
function labelled(element, words) {
  element.title = words;
  element.setAttribute("aria-label", words);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string[]} headings
 * @param {(Child | Child[])[][]} rows
 */
function table(headings, rows) {
  return h("table", h("thead", h("tr", headings.map((heading) => h("th", heading)))),
           h("tbody", rows.map((row) => h("tr", row.map((cell) => h("td", cell))))));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
