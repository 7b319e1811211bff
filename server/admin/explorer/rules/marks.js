// What the editor shows on the blocks and beside them: problems, times and the Lua.
import { el, setText } from "../dom.js";
import { nanoseconds } from "../format.js";

/**
 * A mark is no edit, so it must not reach the undo stack.
 * @param {() => void} change
 */
export function withoutEvents(change) {
  Blockly.Events.disable();
  try {
    change();
  } finally {
    Blockly.Events.enable();
  }
}

/**
 * Returns a function that shows problems.
 * @param {Workspace} workspace @param {HTMLElement} list
 */
export function problemMarker(workspace, list) {
  /** @type {Problem[]} */
  let shown = [];
  /** @param {Problem[]} problems @param {boolean} isOn */
  function mark(problems, isOn) {
    for (const { blockId = "", text } of problems) {
      const block = workspace.getBlockById(blockId);
      block?.getSvgRoot().classList.toggle("failing", isOn);
      block?.setWarningText(isOn ? text : null);
    }
  }
  /** @param {Problem} problem */
  function item({ blockId, text }) {
    const onclick = () => blockId && workspace.centerOnBlock(blockId, true);
    return el("li", {}, el("button", { onclick, title: "Show the block" }, text));
  }
  return (/** @type {Problem[]} */ problems) => {
    if (JSON.stringify(problems) === JSON.stringify(shown)) return;
    withoutEvents(() => {
      mark(shown, false);
      mark(problems, true);
    });
    shown = problems;
    list.replaceChildren(...problems.map(item));
  };
}

/**
 * @param {Block} block @param {number} index The rule's, in the reports.
 * @param {RuleReports} now @param {RuleReports} before
 */
export function showTime(block, index, now, before) {
  const { runs, total_ns } = now.rules[index];
  const ticks = now.revision === before.revision ? now.tick - before.tick : 0;
  const spent = total_ns - (before.rules[index]?.total_ns ?? 0);
  const isSystem = block.type.startsWith("each tick");
  if (!block.getField("time") || (isSystem && (ticks <= 0 || spent < 0))) return;
  const text = isSystem
    ? `${nanoseconds(spent / ticks)} a tick`
    : runs
      ? `${nanoseconds(total_ns / runs)} each time`
      : "";
  withoutEvents(() => block.setFieldValue(text, "time"));
}

/** @param {HTMLElement} list @param {string} lua */
export function showLua(list, lua) {
  const lines = lua.split(/(?<=\n)/);
  while (list.children.length > lines.length) list.lastChild?.remove();
  lines.forEach((line, i) => setText(list.children[i] ?? list.appendChild(el("li")), line));
}
