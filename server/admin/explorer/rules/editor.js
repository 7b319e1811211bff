// The state of editing: what runs, what is on the page, and applying one over the other.
import { checkRules, getRules, hasStatus, putRules } from "../api.js";
import { messageOf } from "../poll.js";
import { createWorkspace, defineBlocks } from "./blocks.js";
import { idAt, readRules, workspaceState } from "./convert.js";
import { loadDraft, saveDraft } from "./draft.js";
import { learnLanguage } from "./language.js";
import { problemMarker, showTime, withoutEvents } from "./marks.js";
import { paletteOf } from "./palette.js";
import { findMissingNames, vocabularyOf } from "./vocabulary.js";

const LUA_ERROR = /rules as Lua:(\d+): (.*)/;

/** @param {string} message @param {string[]} places @param {Record<string, string>} ids */
function locate(message, places, ids) {
  const [, line, text = message] = LUA_ERROR.exec(message) ?? [];
  return { blockId: idAt(ids, places[Number(line) - 1]), text };
}

export class Editor {
  /**
   * @param {{ canvas: HTMLElement, problems: HTMLElement, onChange: () => void }} page
   * @param {RulesFile} file @param {Schema} schema @param {RuleReports} reports
   */
  constructor(page, file, schema, reports) {
    this.onChange = page.onChange;
    this.running = file;
    this.schema = schema;
    this.reports = reports;
    /** What the edits began from, whose `text` is empty if those rules no longer run. */
    this.base = { revision: "", ids: /** @type {Record<string, string>} */ ({}), text: "" };
    /** @type {string[]} For the lines of the running Lua. */
    this.runningPlaces = [];
    this.edited = { rules: file.rules, ids: this.base.ids, text: "" };
    /** @type {Checked} */
    this.checked = { lua: "", places: [] };
    /** @type {Problem[]} From the last Apply, until the next edit. */
    this.refusals = [];
    this.lua = "";
    this.isApplying = false;

    learnLanguage(file.language);
    this.known = vocabularyOf(schema, reports, file.rules, file.rules);
    this.palette = JSON.stringify(paletteOf(this.known));
    defineBlocks(() => this.known);
    this.workspace = createWorkspace(page.canvas, file.editable && JSON.parse(this.palette));
    this.mark = problemMarker(this.workspace, page.problems);
    this.workspace.addChangeListener((event) => event.isUiEvent || this.onEdit());
    this.restore();
  }

  get isEdited() {
    return this.edited.text !== this.base.text;
  }

  /** Loose blocks are work too, though they change no rule. */
  get hasDraft() {
    return this.isEdited || this.workspace.getTopBlocks(false).length > this.edited.rules.length;
  }

  /** Someone else has applied rules since these edits began. */
  get isBehind() {
    return this.base.revision !== this.running.revision;
  }

  /** @private */
  restore() {
    const draft = this.running.editable && loadDraft(this.schema.game);
    this.showRunning();
    if (!draft) return;
    const text = draft.revision === this.base.revision ? this.base.text : "";
    this.base = { revision: draft.revision, ids: draft.ids, text };
    withoutEvents(() => Blockly.serialization.workspaces.load(draft.workspace, this.workspace));
    this.onEdit();
  }

  /** Discards the edits. */
  showRunning() {
    this.mark([]);
    withoutEvents(() => {
      Blockly.serialization.workspaces.load(workspaceState(this.running.rules), this.workspace);
      Blockly.renderManagement.triggerQueuedRenders();
      this.workspace.cleanUp();
    });
    this.workspace.clearUndo();
    this.workspace.scroll(16, 16);
    const { rules, ids } = readRules(this.workspace);
    this.base = { revision: this.running.revision, ids, text: JSON.stringify(rules) };
    this.onEdit();
  }

  /** @private */
  onEdit() {
    if (this.workspace.isDragging()) return;
    const { rules, ids } = readRules(this.workspace);
    const text = JSON.stringify(rules);
    if (text !== this.edited.text) {
      this.refusals = [];
      this.checked = { lua: "", places: [] };
    }
    this.edited = { rules, ids, text };
    this.keepDraft();
    this.show();
    this.onChange();
  }

  /** @private */
  keepDraft() {
    const { revision, ids } = this.base;
    const workspace = Blockly.serialization.workspaces.save(this.workspace);
    saveDraft(this.schema.game, this.hasDraft ? { revision, ids, workspace } : null);
  }

  /** @private */
  show() {
    this.known = vocabularyOf(this.schema, this.reports, this.running.rules, this.edited.rules);
    const palette = JSON.stringify(paletteOf(this.known));
    if (this.running.editable && palette !== this.palette)
      this.workspace.updateToolbox(JSON.parse((this.palette = palette)));

    const { checked, edited, base } = this;
    const errors = this.isBehind ? [] : this.reports.rules.flatMap(({ error }) => error ?? []);
    const all = [
      ...findMissingNames(this.known, this.workspace),
      ...("problem" in checked ? [{ blockId: idAt(edited.ids, checked.place), text: checked.problem }] : []),
      ...this.refusals,
      ...errors
        .map((error) => locate(`${error}, while it ran`, this.runningPlaces, base.ids))
        .filter(({ blockId = "" }) => this.workspace.getBlockById(blockId)),
    ];
    this.mark(all.filter(({ blockId }, i) => all.findIndex((p) => p.blockId === blockId) === i));
  }

  /** Asks the daemon for the Lua of the edits, unless it is known. */
  async check() {
    const { rules, text } = this.edited;
    if ("problem" in this.checked || this.checked.lua) return;
    const checked = await checkRules(rules).catch((error) => {
      if (!hasStatus(error, 400) && !hasStatus(error, 413)) throw error;
      return { problem: messageOf(error), place: "" };
    });
    if (text !== this.edited.text) return;
    this.checked = checked;
    this.lua = "lua" in checked ? checked.lua : this.lua;
    this.show();
  }

  /** @param {import("../api.js").SessionApi} api */
  async refresh(api) {
    const { running: asked, reports: before } = this;
    const [reports, schema] = [await api.get("rules"), await api.get("schema")];
    const isNew = reports.revision !== asked.revision || !this.runningPlaces.length;
    const running = isNew ? await getRules() : asked;
    const checked = isNew ? await checkRules(running.rules) : { places: this.runningPlaces };
    if (this.isApplying || this.running !== asked || this.workspace.isDragging()) return;
    Object.assign(this, { reports, schema, running });
    this.runningPlaces = "places" in checked ? checked.places : [];
    // As when an Apply has reached only some of the sessions.
    if (this.isBehind && JSON.stringify(running.rules) === this.edited.text)
      this.base = { revision: running.revision, ids: this.edited.ids, text: this.edited.text };
    if (this.isBehind && !this.hasDraft) this.showRunning();
    if (reports.revision === this.base.revision)
      reports.rules.forEach(({ line }, i) => {
        const block = this.workspace.getBlockById(this.base.ids[this.runningPlaces[line - 1]]);
        if (block) showTime(block, i, reports, before);
      });
    this.show();
  }

  /** @param {string} revision Of the rules to replace. @returns {Promise<boolean>} */
  async apply(revision) {
    this.isApplying = true;
    try {
      await this.check();
      const { checked, edited } = this;
      if ("problem" in checked) return false;
      const applied = await putRules(edited.rules, revision).catch((error) => {
        if (!hasStatus(error, 409)) throw error;
        this.refusals = [locate(messageOf(error), checked.places, edited.ids)];
      });
      if (!applied) return false;
      this.base = { ...applied, ids: edited.ids, text: edited.text };
      this.running = { ...this.running, ...applied, rules: edited.rules };
      this.reports = { ...this.reports, rules: [] };
      this.runningPlaces = [];
      return true;
    } finally {
      this.isApplying = false;
      this.onEdit();
    }
  }
}
