// The palette: a category for each kind of block, and one for each of the game's components.
import { COLOURS } from "./blocks.js";
import { blockState, constant } from "./convert.js";
import { kinds } from "./language.js";
import { fieldsOf, namesFor } from "./vocabulary.js";

/** @param {string} name @param {string} colour @param {object[]} blocks */
const category = (name, colour, blocks) => ({
  kind: "category",
  name,
  colour,
  contents: blocks.map((block) => ({ kind: "block", gap: 10, ...block })),
});

/** @param {string} name @param {string[]} paths @returns {Rule[]} */
const blocksOfComponent = (name, paths) => [
  ["each tick for", undefined, undefined, name],
  ["for each near", undefined, name],
  ["for each", undefined, name],
  ["has", undefined, name],
  ["add", name],
  ["remove", name],
  ["with", name],
  ["count", name],
  ...fieldsOf(new Map([[name, paths]])).flatMap((field) =>
    ["get", "set", "change", "with value"].map((type) => /** @type {Rule} */ ([type, field])),
  ),
];

/** @type {Record<string, object[]>} */
const CONSTANTS = {
  Numbers: [constant("number", 0)],
  Logic: [constant("flag", "true"), constant("text", "hello")],
};

/** @param {Vocabulary} known */
export function paletteOf(known) {
  const general = Object.entries(COLOURS).map(([name, colour]) => {
    const blocks = [...kinds.values()]
      .filter((kind) => kind.category === name)
      .map(({ name: type, slots }) => {
        const first = (/** @type {Slot} */ slot) =>
          slot.class === "reference" ? namesFor(known, slot.kind)[0] : undefined;
        return blockState([type, ...slots.map(first)]);
      });
    return category(name, colour, [...(CONSTANTS[name] ?? []), ...blocks]);
  });
  const own = [...known.components].map(([name, paths]) =>
    category(
      name,
      COLOURS.Components,
      blocksOfComponent(name, paths).map((rule) => blockState(rule)),
    ),
  );
  const isBuiltIn = (/** @type {{ name: string }} */ { name }) => name.startsWith("tw_");
  const contents = [
    ...general.filter(({ name }) => name !== "Components"),
    { kind: "sep" },
    ...own.filter((each) => !isBuiltIn(each)),
    { ...category("Built in", COLOURS.Components, []), contents: own.filter(isBuiltIn) },
  ];
  return { kind: "categoryToolbox", contents };
}
