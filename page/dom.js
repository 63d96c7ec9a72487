// Making elements. Text only ever becomes a text node, so a name from the fabric cannot become markup.

/** @typedef {Node | string | null | false} Child */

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
 * Fills a list with the first `step` items, and a button for the next.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {number} step
 * @param {(item: Item) => HTMLElement} render
 */
function fillInSteps(list, items, step, render) {
  list.append(...items.slice(0, step).map(render));
  const rest = items.slice(step);
  if (rest.length === 0) return list;
  const showMore = () => {
    const shown = list.children.length - 1;
    more.remove();
    fillInSteps(list, rest, step, render);
    const first = list.children[shown].querySelector("button");
    if (first) first.focus();
  };
  const more = h("li.more", button("link", showMore, `Show more (${rest.length} left)`));
  list.append(more);
  return list;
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
