// Between a rules file's blocks and Blockly's. A place is as the daemon gives it, such as "/3/6/0".
import { slotsOf, stackFrom, topRules } from "./language.js";

/**
 * A slot for any value shows what is typed in it as a number, if it is one.
 * @param {string} text
 */
const isNumber = (text) => /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(text) && isFinite(Number(text));

/** @param {string} type @param {unknown} value */
export const constant = (type, value) => ({ type: `${type} constant`, fields: { value } });

/**
 * A slot's shadow is what it shows until a block is dropped on it.
 * @param {Slot} slot @param {any} value @param {string | undefined} place
 */
function inputState(slot, value, place) {
  const shadowOf = (/** @type {unknown} */ shown) =>
    slot.shape === "entity"
      ? { type: "var", fields: { 1: shown ?? "" } }
      : slot.shape === "flag"
        ? undefined
        : constant(slot.shape ?? "", String(shown));
  const shadow = shadowOf(slot.preset);
  if (value === undefined || value === null) return { shadow };
  if (Array.isArray(value)) return { shadow, block: blockState(/** @type {Rule} */ (value), place) };
  if (typeof value === "boolean") return { shadow, block: constant("flag", String(value)) };
  const looksLikeNumber = slot.shape === "any" && typeof value === "string" && isNumber(value);
  return looksLikeNumber ? { shadow, block: constant("text", value) } : { shadow: shadowOf(value) };
}

/**
 * Arguments that are left out get their slots' presets.
 * @param {Rule} rule @param {string} [place] Which becomes its id.
 * @returns {any}
 */
export function blockState([type, ...values], place) {
  /** @type {Record<string, unknown>[]} */
  const [fields, inputs] = [{}, {}];
  slotsOf(type).forEach((slot, i) => {
    const inner = place && `${place}/${slot.key}`;
    if (slot.class === "value") inputs[slot.key] = inputState(slot, values[i], inner);
    else if (slot.class === "list") inputs[slot.key] = stackState(values[i] ?? [], inner) ?? {};
    else if (values[i] !== undefined) fields[slot.key] = values[i];
  });
  return { type, id: place, fields, inputs };
}

/** @param {Rule[]} list @param {string | undefined} place */
const stackState = (list, place) =>
  list.reduceRight(
    (next, rule, i) => ({ block: { ...blockState(rule, place && `${place}/${i}`), next } }),
    /** @type {object | undefined} */ (undefined),
  );

/** @param {Rule[]} rules */
export const workspaceState = (rules) => ({
  blocks: { blocks: rules.map((rule, i) => ({ ...blockState(rule, `/${i}`), x: 0, y: 10 * i })) },
});

/** @typedef {Record<string, string>} Ids Each block's id, by its place. */

/** @param {Block | null} block @param {Slot} slot @param {string} place @param {Ids} ids */
function readValue(block, slot, place, ids) {
  if (!block) return null;
  if (block.type === "var" && slot.shape === "entity") return block.getFieldValue("1");
  if (!block.type.endsWith(" constant")) return readBlock(block, place, ids);
  const value = block.getFieldValue("value");
  if (block.type === "flag constant") return value === "true";
  return block.type === "any constant" && isNumber(value) ? Number(value) : value;
}

/** @param {Block} block @param {string} place @param {Ids} ids @returns {Rule} */
function readBlock(block, place, ids) {
  ids[place] = block.id;
  const values = slotsOf(block.type).map((slot) => {
    const inner = `${place}/${slot.key}`;
    if (slot.class !== "value" && slot.class !== "list") return block.getFieldValue(slot.key);
    const target = block.getInputTargetBlock(slot.key);
    return slot.class === "value"
      ? readValue(target, slot, inner, ids)
      : stackFrom(target).map((each, i) => readBlock(each, `${inner}/${i}`, ids));
  });
  return [block.type, ...values];
}

/**
 * Rules run in their order from the top of the page down.
 * @param {Workspace} workspace
 */
export function readRules(workspace) {
  /** @type {Ids} */
  const ids = {};
  return { rules: topRules(workspace).map((block, i) => readBlock(block, `/${i}`, ids)), ids };
}

/**
 * The block at a place, or else the nearest around it.
 * @param {Ids} ids @param {string} [place] @returns {string | undefined}
 */
export const idAt = (ids, place = "") =>
  place ? (ids[place] ?? idAt(ids, place.slice(0, place.lastIndexOf("/")))) : undefined;
