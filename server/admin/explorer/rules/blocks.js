// Loads Blockly, and teaches it our blocks.
import { colour, el } from "../dom.js";
import { kinds, replaceSlots, slotsOf } from "./language.js";
import { entitiesAround, namesFor, variablesFor } from "./vocabulary.js";

/** @type {Record<string, string>} */
export const COLOURS = {
  Rules: "#b9770e",
  Declare: "#7d55c7",
  Control: "#b5562b",
  Entities: "#1f8a70",
  Components: "#2f6fc4",
  Events: "#b0407c",
  Variables: "#8a6d3b",
  Numbers: "#3f8a34",
  Logic: "#56708f",
};

const VALUES = ["number", "text", "flag", "entity"];

/** @param {string} src */
const loadScript = (src) =>
  new Promise((onload, onerror) => document.head.append(el("script", { src, onload, onerror })));

/** @type {Promise<unknown> | undefined} */
let loading;

/** Rejects if the build has no Blockly. */
export const loadBlockly = () =>
  (loading ??= loadScript("blockly/blockly_compressed.js").then(() =>
    loadScript("blockly/msg/en.js"),
  ));

/**
 * A menu that keeps a name which is no longer among its choices, so that its block can be marked.
 * @param {() => Vocabulary} known
 */
function nameFieldClass(known) {
  /** @this {any} */
  function choices() {
    /** @type {Block | null} */
    const block = this.getSourceBlock();
    const kind = this.slotKind;
    const names = !block ? [] : kind === "variable" ? variablesFor(known(), block) : namesFor(known(), kind);
    const empty = kind === "optional component" ? "–" : "?";
    return (names.length ? names : [""]).map((name) => [name || empty, name]);
  }
  return class NameField extends Blockly.FieldDropdown {
    /** @param {string} slotKind */
    constructor(slotKind) {
      super(choices);
      this.slotKind = slotKind;
    }
    /** @param {{ slotKind: string }} options */
    static fromJson({ slotKind }) {
      return new NameField(slotKind);
    }
    /** @param {string} name */
    doClassValidation_(name) {
      return name;
    }
    getText_() {
      return this.getValue() || (this.slotKind === "optional component" ? "–" : "?");
    }
  };
}

/** @param {Slot} slot */
function argumentOf({ class: slotClass, kind, key: name, shape, preset, choices }) {
  if (slotClass === "value") return { type: "input_value", name, check: checkOf(shape) };
  if (slotClass === "list") return { type: "input_statement", name, check: shape };
  if (slotClass === "choice")
    return { type: "field_dropdown", name, options: choices.map((word) => [word, word]) };
  if (preset === undefined) return { type: "field_name", name, slotKind: kind };
  return { type: "field_input", name, text: preset, spellcheck: false };
}

/** @param {string | null} shape */
const checkOf = (shape) => (shape === "any" ? null : shape);

/** @param {string} shape */
function connectionsOf(shape) {
  if (shape === "rule") return {};
  if (shape === "any" || VALUES.includes(shape)) return { output: checkOf(shape) };
  return { previousStatement: shape, nextStatement: shape };
}

/** @param {BlockKind & { slots: Slot[] }} kind */
function definitionOf({ name, category, shape, label, slots }) {
  /** @type {object[]} */
  const args0 = slots.map(argumentOf);
  let message0 = replaceSlots(label, (i) => `${slots[i].class === "list" ? "\n" : ""}%${i + 1}`);
  if (category === "Rules") {
    args0.push({ type: "field_label", name: "time", class: "rule-time" });
    message0 = message0.replace("\n", ` %${args0.length}\n`);
  }
  const look = { inputsInline: true, colour: COLOURS[category] };
  return { type: name, message0, args0, ...look, ...connectionsOf(shape) };
}

/** @param {string} shape @param {object} field */
const constantOf = (shape, field) => ({
  type: `${shape} constant`,
  message0: "%1",
  args0: [{ name: "value", ...field }],
  output: checkOf(shape),
  colour: COLOURS[shape === "number" ? "Numbers" : "Logic"],
});

/** @type {() => Vocabulary} */
let currentVocabulary;

/** @param {() => Vocabulary} known */
export function defineBlocks(known) {
  currentVocabulary = known;
  if (Blockly.Blocks["any constant"]) return;
  Blockly.fieldRegistry.register(
    "field_name",
    nameFieldClass(() => currentVocabulary()),
  );
  const flags = [
    ["yes", "true"],
    ["no", "false"],
  ];
  Blockly.defineBlocksWithJsonArray([
    ...[...kinds.values()].map(definitionOf),
    constantOf("number", { type: "field_number" }),
    constantOf("text", { type: "field_input" }),
    constantOf("any", { type: "field_input", spellcheck: false }),
    constantOf("flag", { type: "field_dropdown", options: flags }),
  ]);
}

/**
 * When a block lands, its empty slots for entities get the likeliest ones: the innermost, and then
 * the rule's own.
 * @param {Workspace} workspace @param {any} event
 */
function suggestEntities(workspace, event) {
  if (event.type !== Blockly.Events.BLOCK_MOVE || !event.newParentId || !event.recordUndo) return;
  Blockly.Events.setGroup(event.group);
  for (const block of workspace.getBlockById(event.blockId)?.getDescendants(true) ?? []) {
    const slots = slotsOf(block.type).filter((slot) => slot.shape === "entity");
    slots.forEach(({ key }, i) => {
      const shadow = block.getInputTargetBlock(key);
      if (!shadow?.isShadow() || shadow.getFieldValue("1")) return;
      shadow.setFieldValue(entitiesAround(shadow).at(i ? -1 : 0) ?? "", "1");
    });
  }
  Blockly.Events.setGroup(false);
}

/** @param {HTMLElement} parent @param {object | undefined} toolbox @returns {Workspace} */
export function createWorkspace(parent, toolbox) {
  const componentStyles = {
    workspaceBackgroundColour: colour("ground"),
    toolboxBackgroundColour: colour("panel"),
    toolboxForegroundColour: colour("text"),
    flyoutBackgroundColour: colour("raised"),
    flyoutForegroundColour: colour("dim"),
    flyoutOpacity: 1,
    scrollbarColour: colour("line"),
    insertionMarkerColour: colour("text"),
  };
  const fontStyle = { family: "system-ui, sans-serif", weight: "500", size: 12 };
  const workspace = Blockly.inject(parent, {
    toolbox,
    readOnly: !toolbox,
    renderer: "zelos",
    theme: Blockly.Theme.defineTheme("tickwire", { componentStyles, fontStyle }),
    media: "blockly/media/",
    sounds: false,
    comments: false,
    disable: false,
    collapse: true,
    trashcan: false,
    move: { wheel: true, drag: true, scrollbars: true },
    zoom: { controls: true, wheel: true, startScale: 0.72 },
  });
  workspace.addChangeListener(Blockly.Events.disableOrphans);
  workspace.addChangeListener((/** @type {any} */ event) => suggestEntities(workspace, event));
  return workspace;
}
