// An editor for each type of field, made from the schema.
import { button, el, setText } from "./dom.js";
import { navigate } from "./navigation.js";
import { messageOf, showNotice } from "./poll.js";

/** Longer arrays start folded, and cost nothing until they are opened. */
const MAX_OPEN_LENGTH = 8;
const MAX_OPEN_BOUND = 64; // of a list, which is seldom full

/**
 * @typedef {{ node: HTMLElement, show: (value: any, deadIds?: Id[]) => void }} Editor
 * @typedef {(value: unknown) => Promise<unknown>} Commit Rejects with the reason for a refusal.
 * @typedef {{ print: (value: any) => string, parse: (text: string) => unknown }} TextFormat
 */

/** @param {string} text */
function parseReal(text) {
  const value = Number(text);
  if (!text.trim() || isNaN(value)) throw new Error(`“${text}” is not a number`);
  return isFinite(value) ? value : String(value);
}

/** @param {string} text */
function parseQuaternion(text) {
  const [x, y, z, w, ...rest] = text
    .trim()
    .split(/[\s,]+/)
    .map(parseReal);
  if (w === undefined || rest.length) throw new Error("a quaternion is four numbers: x, y, z, w");
  return { x, y, z, w };
}

/**
 * A name or an entity id. Empty text means null.
 * @type {TextFormat}
 */
const OPTIONAL = { print: (value) => value ?? "", parse: (text) => text.trim() || null };

/**
 * Integers are sent as strings of digits, which keeps all 64 bits.
 * @type {TextFormat}
 */
const INTEGER = { print: String, parse: (text) => text.trim() };

/** @type {Record<string, TextFormat>} */
const TEXT_FORMATS = {
  string: { print: String, parse: String },
  f32: { print: String, parse: parseReal },
  f64: { print: String, parse: parseReal },
  quat: { print: ({ x, y, z, w }) => [x, y, z, w].join(", "), parse: parseQuaternion },
};

/**
 * @param {string} label
 * @param {string} hint
 * @param {HTMLInputElement} input
 * @param {Node[]} extras
 */
function row(label, hint, input, ...extras) {
  const problem = el("p", "problem");
  const node = el(
    "div",
    "field",
    el("label", { title: `${label}: ${hint}` }, el("span", {}, label), input),
    ...extras,
    problem,
  );
  return {
    node,
    /** @param {unknown} [error] */
    setError(error) {
      setText(problem, error ? messageOf(error) : "");
      input.setAttribute("aria-invalid", String(Boolean(error)));
      // The click that left the field may also close the inspector.
      if (error && document.activeElement !== input) showNotice(error);
    },
  };
}

/**
 * True while a click or Tab moves the focus. A field also loses it when the game removes its
 * component or the user goes back, and half a value must not be sent then.
 */
let isUserLeaving = false;

function noteLeaving() {
  isUserLeaving = true;
  setTimeout(() => (isUserLeaving = false));
}

/**
 * With one of these keys, Tab goes to another tab or window.
 * @param {KeyboardEvent} event
 */
const isPlainTab = ({ key, ctrlKey, altKey, metaKey }) =>
  key === "Tab" && !ctrlKey && !altKey && !metaKey;

addEventListener("mousedown", (event) => event.button === 0 && noteLeaving(), true);
addEventListener("keydown", (event) => isPlainTab(event) && noteLeaving(), true);

/**
 * Follows the live value, except while it is being edited. Enter, Tab or a click elsewhere commits,
 * and Escape cancels. Text that the daemon refuses stays, with the error beneath it.
 * @param {string} label @param {string} hint @param {TextFormat} format @param {Commit} commit
 * @param {Node[]} extras
 * @returns {Editor}
 */
function textEditor(label, hint, { print, parse }, commit, ...extras) {
  let live = "";
  /** @type {"live" | "typed" | "sending" | "refused"} */
  let state = "live";
  const input = el("input", { spellcheck: false, autocomplete: "off" });
  const { node, setError } = row(label, hint, input, ...extras);
  const hasFocus = () => document.activeElement === input && input.matches(":enabled");

  async function send() {
    state = "sending";
    try {
      await commit(parse(input.value));
      if (state === "sending") state = "live";
      setError();
    } catch (error) {
      if (state === "sending") state = "refused";
      setError(error);
    }
  }

  function showLive() {
    if (state !== "live") setError();
    state = "live";
    if (input.value === live) return;
    input.value = live;
    // So that typing replaces a value that keeps changing.
    if (hasFocus()) input.select();
  }

  input.oninput = () => (state = "typed");
  input.onblur = () => state === "typed" && isUserLeaving && send();
  input.onkeydown = ({ key, isComposing }) => {
    if (isComposing) return;
    if (key === "Enter" && (state === "typed" || state === "refused")) send();
    if (key === "Escape") showLive();
  };
  return {
    node,
    show(value) {
      live = print(value);
      if (state === "live" || (state === "typed" && !hasFocus())) showLive();
    },
  };
}

/** @param {string} label @param {Commit} commit */
export const nameEditor = (label, commit) =>
  textEditor(label, "unique, or empty", OPTIONAL, commit);

/** @param {string} label @param {Commit} commit @returns {Editor} */
export function entityEditor(label, commit) {
  const visit = button("→", "Inspect it", () => navigate({ entity: visit.value }));
  const dead = el("p", "problem");
  const hint = "an entity's id, or empty";
  const { node, show } = textEditor(label, hint, OPTIONAL, commit, visit, dead);
  return {
    node,
    show(id, deadIds = []) {
      show(id);
      visit.value = id ?? "";
      visit.hidden = !id || deadIds.includes(id);
      setText(dead, deadIds.includes(id) ? `There is no entity ${id}.` : "");
    },
  };
}

/** @param {string} label @param {Commit} commit @returns {Editor} */
function boolEditor(label, commit) {
  const input = el("input", { type: "checkbox" });
  const { node, setError } = row(label, "bool", input);
  input.onchange = () => commit(input.checked).then(() => setError(), setError);
  return { node, show: (value) => (input.checked = value) };
}

/** @param {Field} field */
function hintOf({ type, as, min, max, precision, max_bytes }) {
  const facts = [
    as === "angle" && "radians",
    min !== undefined && `from ${min} to ${max}`,
    precision && `sent to within ${precision}`,
    max_bytes && `up to ${max_bytes} bytes`,
  ];
  return [type, ...facts.filter(Boolean)].join(", ");
}

/** @param {string} label @param {boolean} open @param {() => Editor} create @returns {Editor} */
function folded(label, open, create) {
  /** @type {Editor | undefined} */
  let inner;
  /** @type {Parameters<Editor["show"]>} */
  let live = [undefined];
  const node = el("details", { open, ontoggle: () => show(...live) }, el("summary", {}, label));
  /** @type {Editor["show"]} */
  function show(value, deadIds) {
    live = [value, deadIds];
    if (!node.open || value === undefined) return;
    if (!inner) node.append((inner = create()).node);
    inner.show(value, deadIds);
  }
  return { node, show };
}

/**
 * Its length, and the elements that it has now.
 * @param {Field} field @param {Commit} commit @returns {Editor}
 */
function listEditor(field, commit) {
  /** @type {TextFormat} */
  const format = { print: String, parse: parseReal };
  const hint = `a list of at most ${field.length}`;
  const counter = textEditor("length", hint, format, (length) => commit({ length }));
  const node = el("div", "fields", counter.node);
  /** @type {Editor[]} */
  const elements = [];
  /** @type {Editor["show"]} */
  function show(values, deadIds) {
    counter.show(values.length);
    for (const removed of elements.splice(values.length)) removed.node.remove();
    while (elements.length < values.length) {
      const name = String(elements.length);
      const element = { ...field, name, length: 1, list: undefined };
      const added = fieldEditor(element, (value) => commit({ [name]: value }));
      elements.push(added);
      node.append(added.node);
    }
    elements.forEach((element, i) => element.show(values[i], deadIds));
  }
  return { node, show };
}

/** @param {Field} field @param {Commit} commit @returns {Editor} */
function fieldEditor(field, commit) {
  const { name, type, length, fields } = field;
  if (field.list) {
    const label = `${name} [up to ${length}]`;
    return folded(label, length <= MAX_OPEN_BOUND, () => listEditor(field, commit));
  }
  if (length > 1) {
    // The API edits single elements with an object keyed by index, just like a struct.
    const elements = () =>
      Array.from({ length }, (_, i) => ({ ...field, name: String(i), length: 1 }));
    return folded(`${name} [${length}]`, length <= MAX_OPEN_LENGTH, () =>
      structEditor(elements(), commit),
    );
  }
  if (fields) return folded(name, true, () => structEditor(fields, commit));
  if (field.as === "entity") return entityEditor(name, commit);
  if (type === "bool") return boolEditor(name, commit);
  return textEditor(name, hintOf(field), TEXT_FORMATS[type] ?? INTEGER, commit);
}

/**
 * Commits only the edited field, so that the game's changes to other fields are kept.
 * @param {Field[]} fields
 * @param {Commit} commit
 * @returns {Editor}
 */
export function structEditor(fields, commit) {
  const editors = fields.map((field) =>
    fieldEditor(field, (value) => commit({ [field.name]: value })),
  );
  return {
    node: el("div", "fields", ...editors.map(({ node }) => node)),
    show: (values, deadIds) =>
      editors.forEach(({ show }, i) => show(values[fields[i].name], deadIds)),
  };
}
