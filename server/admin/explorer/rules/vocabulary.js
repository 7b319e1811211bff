// The names that blocks can use: the game's own, and those that the blocks on the page declare.
import { slotsOf, stackFrom, topRules } from "./language.js";

/**
 * There is no block for an array or a rotation.
 * @param {Field[]} fields @returns {string[]}
 */
const pathsOf = (fields) =>
  fields
    .filter((field) => field.length === 1 && !field.list && field.type !== "quat")
    .flatMap(({ name, fields: inner }) =>
      inner ? pathsOf(inner).map((path) => `${name}.${path}`) : [name],
    );

/**
 * @param {Schema} schema @param {RuleReports} reports
 * @param {Rule[]} running What these declare is gone once their blocks are.
 * @param {Rule[]} edited
 * @returns {Vocabulary}
 */
export function vocabularyOf(schema, reports, running, edited) {
  /** @param {{ name: string, fields: Field[] }[]} games @param {string[]} declarers */
  function catalog(games, declarers) {
    const declared = (/** @type {Rule[]} */ rules) =>
      rules.filter(([type]) => declarers.includes(type));
    const hidden = ["RuleTimer", "RuleVariables", ...declared(running).map(([, name]) => name)];
    /** @type {Catalog} */
    const all = new Map();
    for (const { name, fields } of games) if (!hidden.includes(name)) all.set(name, pathsOf(fields));
    for (const rule of declared(edited))
      all.set(
        rule[1],
        rule[rule.length - 1].map((/** @type {Rule} */ field) => field[1]),
      );
    const rank = (/** @type {string} */ name) => `${Number(name.startsWith("tw_"))}${name}`;
    return new Map([...all].sort(([a], [b]) => rank(a).localeCompare(rank(b))));
  }
  return {
    components: catalog(schema.components, ["component", "input"]),
    sent: catalog(reports.server_events, ["event"]),
    received: catalog(schema.events, ["event"]),
    lasting: edited.filter(([type]) => type === "variable").map(([, name]) => name),
  };
}

/** @param {Catalog} catalog */
export const fieldsOf = (catalog) =>
  [...catalog].flatMap(([name, paths]) => paths.map((path) => `${name}.${path}`));

/**
 * What a reference of this kind may name.
 * @param {Vocabulary} known @param {string} kind
 */
export function namesFor({ components, sent, received }, kind) {
  if (kind === "field") return fieldsOf(components);
  if (kind === "event field") return fieldsOf(new Map([...sent, ...received]));
  if (kind.endsWith("event")) return [...(kind === "sent event" ? sent : received).keys()];
  return [...(kind === "optional component" ? [""] : []), ...components.keys()];
}

/** @param {Block} block @param {(slot: Slot) => boolean} test @returns {string[]} */
const wordsIn = (block, test) =>
  slotsOf(block.type)
    .filter(test)
    .map((slot) => block.getFieldValue(slot.key));

/**
 * The entities of the loops and the rule around a block, innermost first.
 * @param {Block} block
 */
export function entitiesAround(block) {
  const names = [];
  for (let inner = block, outer; (outer = inner.getSurroundParent()); inner = outer) {
    const lists = slotsOf(outer.type).filter((slot) => slot.class === "list");
    const holder = outer;
    if (lists.some(({ key }) => stackFrom(holder.getInputTargetBlock(key)).includes(inner)))
      names.push(...wordsIn(outer, (slot) => slot.class === "binding"));
  }
  return names;
}

/** @param {Vocabulary} known @param {Block} block */
export function variablesFor(known, block) {
  const assigned = block
    .getRootBlock()
    .getDescendants(true)
    .flatMap((each) => wordsIn(each, (slot) => slot.kind === "new variable"));
  return [...new Set([...entitiesAround(block), ...assigned, ...known.lasting])];
}

/** @param {Vocabulary} known @param {Workspace} workspace @returns {Problem[]} */
export function findMissingNames(known, workspace) {
  /** @type {Record<string, Set<string>>} */
  const names = {};
  const blocks = topRules(workspace).flatMap((rule) => rule.getDescendants(true));
  return blocks.flatMap((block) =>
    slotsOf(block.type).flatMap(({ class: slotClass, kind, key }) => {
      const name = slotClass === "reference" && block.getFieldValue(key);
      if (!name || (names[kind] ??= new Set(namesFor(known, kind))).has(name)) return [];
      const noun = kind.replace("optional ", "").replace(/^(sent|received) event$/, "such event as");
      return [{ blockId: block.id, text: `the game has no ${noun} ${name}` }];
    }),
  );
}
