// The kinds of block, from the daemon's own table.

const SLOT = /\{([^=}]+)(?:=([^}]*))?\}/g;

/** @type {Map<string, BlockKind & { slots: Slot[] }>} */
export const kinds = new Map();

/** @param {Language} language */
export function learnLanguage({ slots, blocks }) {
  for (const kind of blocks) {
    const found = [...kind.label.matchAll(SLOT)];
    kinds.set(kind.name, {
      ...kind,
      slots: found.map(([, name, preset], i) => ({
        ...slots[name],
        kind: name,
        key: String(i + 1),
        preset,
      })),
    });
  }
}

/** @param {string} label @param {(index: number) => string} replace */
export function replaceSlots(label, replace) {
  let index = 0;
  return label.replace(SLOT, () => replace(index++));
}

/** @param {string} type */
export const slotsOf = (type) => kinds.get(type)?.slots ?? [];

/**
 * The blocks that are part of the rules, and not lying loose.
 * @param {Workspace} workspace
 */
export const topRules = (workspace) =>
  workspace.getTopBlocks(true).filter(({ type }) => kinds.get(type)?.shape === "rule");

/** @param {Block | null} first @returns {Block[]} */
export function stackFrom(first) {
  const stack = [];
  for (let block = first; block; block = block.getNextBlock()) stack.push(block);
  return stack;
}
