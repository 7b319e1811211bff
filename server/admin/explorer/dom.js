// DOM helpers. Strings always become text nodes, so a player's name cannot become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string is the class.
 * @param {(Node | string)[]} children
 */
export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
  node.append(...children);
  return node;
}

/** @template T @param {string} id @param {new () => T} type */
export function byId(id, type) {
  const node = document.getElementById(id);
  if (node instanceof type) return node;
  throw new Error(`the page lacks #${id}`);
}

/** @param {string} label @param {string} title @param {() => unknown} onclick */
export const button = (label, title, onclick) => el("button", { title, onclick }, label);

/**
 * Does not touch unchanged text, so that the user's selection survives a refresh.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Returns a function that makes the parent's children match a list. An item keeps its node while
 * its key is in the list, so a refresh does not lose the focus or a click in progress.
 * @template T
 * @param {Element} parent
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => ListItem<T>} create
 */
export function liveList(parent, keyOf, create) {
  /** @type {Map<string, ListItem<T>>} */
  const parts = new Map();
  return (/** @type {T[]} */ items) => {
    const wanted = new Map(items.map((item) => [keyOf(item), item]));
    for (const [key, part] of parts) {
      if (wanted.has(key)) continue;
      part.node.remove();
      parts.delete(key);
    }
    let next = parent.firstElementChild;
    for (const [key, item] of wanted) {
      const part = parts.get(key) ?? create(item);
      parts.set(key, part);
      part.show(item);
      if (part.node === next) next = next.nextElementSibling;
      else parent.insertBefore(part.node, next);
    }
  };
}

/**
 * Returns a function that sets the options of a <select> and its value.
 * @param {HTMLSelectElement} select
 */
export function liveOptions(select) {
  const showAll = liveList(
    select,
    (/** @type {SelectOption} */ [value]) => value,
    ([value]) => {
      const node = el("option", { value });
      return { node, show: ([, label]) => setText(node, label) };
    },
  );
  return (/** @type {SelectOption[]} */ choices, /** @type {string} */ chosen) => {
    showAll(choices);
    if (select.value !== chosen) select.value = chosen;
  };
}

/**
 * Resizes a canvas to its CSS box and clears it. Returns a context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function resetCanvas(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  context.font = "11px system-ui, sans-serif";
  return context;
}

/**
 * One of the style sheet's colours, for a canvas.
 * @param {string} name
 */
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
