// The editor's page: the blocks, the buttons, and beside them the problems and the Lua.
import { getRules } from "../api.js";
import { button, el, setText } from "../dom.js";
import { messageOf, poll, showNotice } from "../poll.js";
import { loadBlockly } from "./blocks.js";
import { Editor } from "./editor.js";
import { showLua } from "./marks.js";

const PERIOD_MS = 1000;
const NO_BLOCKLY = "This build has no editor, since it was made without npm. The rules still run.";

/** @param {Editor} editor */
function stateOf({ running, isApplying, isEdited }) {
  if (!running.editable) return "To edit, start the daemon with --edit-rules.";
  return isApplying ? "Applying…" : isEdited ? "Not applied yet" : "These rules are running.";
}

/** @param {HTMLElement} root @param {import("../api.js").SessionApi} api @param {AbortSignal} signal */
async function mount(root, api, signal) {
  const file = await getRules();
  const [schema, reports] = [await api.get("schema"), await api.get("rules")];
  await loadBlockly().catch(() => Promise.reject(new Error(NO_BLOCKLY)));
  if (signal.aborted) return;

  /** @param {string} revision */
  async function applyOver(revision) {
    const done = editor.apply(revision);
    showState();
    const refused = new Error("The rules were refused. The list of problems says why.");
    showNotice(await done.then((isApplied) => (isApplied ? "Applied." : refused), (error) => error));
    refresh();
  }
  function discard() {
    if (confirm("Discard the changes that you have not applied?")) editor.showRunning();
  }
  const apply = button("Apply", "Run these rules, and save them", () => applyOver(editor.base.revision));
  const undo = button("Undo", "Ctrl+Z", () => editor.workspace.undo(false));
  const redo = button("Redo", "Ctrl+Shift+Z", () => editor.workspace.undo(true));
  const revert = button("Discard", "Go back to the rules that are running", discard);
  const state = el("p", "dim state");
  const conflict = el(
    "div",
    { className: "banner", hidden: true },
    el("p", {}, "Someone else has changed the rules since you began."),
    button("Take theirs", "Discard your changes", discard),
    button("Replace theirs", "Apply yours over them", () => applyOver(editor.running.revision)),
  );
  const [canvas, problems, lua] = [el("div", "canvas"), el("ul", "problems"), el("ol", "lua")];
  const copy = button("Copy", "Copy the Lua", () =>
    navigator.clipboard.writeText(editor.lua).then(() => showNotice("Copied."), showNotice),
  );
  apply.className = "primary";
  copy.hidden = !navigator.clipboard;
  const tools = el("div", "tools", apply, undo, redo, revert);
  const heading = el("div", "tools", el("h2", {}, "As Lua"), copy);
  root.replaceChildren(canvas, el("aside", {}, tools, state, conflict, problems, heading, lua));

  function showState() {
    apply.disabled = !editor.isEdited || editor.isBehind || editor.isApplying;
    revert.disabled = !editor.hasDraft;
    undo.disabled = !editor.workspace.getUndoStack().length;
    redo.disabled = !editor.workspace.getRedoStack().length;
    conflict.hidden = !editor.isBehind || editor.isApplying;
    tools.hidden = !editor.running.editable;
    setText(state, stateOf(editor));
    showLua(lua, editor.lua);
  }
  const refresh = poll(PERIOD_MS, signal, async () => {
    showState();
    await editor.check();
    await editor.refresh(api);
    showState();
  });
  const onChange = () => setTimeout(refresh);
  const editor = new Editor({ canvas, problems, onChange }, file, schema, reports);
  signal.addEventListener("abort", () => editor.workspace.dispose());
}

/** @type {View} */
export function rulesView(api, signal) {
  const root = el("div", "rules");
  mount(root, api, signal).catch((error) => root.replaceChildren(el("p", "empty", messageOf(error))));
  return root;
}
