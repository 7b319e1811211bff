// The types that the editor's modules share, and the little of Blockly that they need checked.

declare const Blockly: any;

/** A block as a rules file has it: its name, and then its arguments. */
type Rule = [name: string, ...rest: any[]];

interface SlotKind {
  class: "value" | "list" | "choice" | "label" | "name" | "variable" | "binding" | "reference";
  shape: string | null;
  choices: string[];
}

interface Slot extends SlotKind {
  kind: string;
  /** Of the block's input or field: its argument's index. */
  key: string;
  preset: string | undefined;
}

interface BlockKind {
  name: string;
  category: string;
  shape: string;
  label: string;
}

interface Language {
  slots: Record<string, SlotKind>;
  blocks: BlockKind[];
}

interface RulesFile {
  revision: string;
  editable: boolean;
  rules: Rule[];
  language: Language;
}

type Checked = { lua: string; places: string[] } | { problem: string; place: string };

interface RuleReports {
  revision: string;
  tick: number;
  rules: { line: number; runs: number; total_ns: number; error: string | null }[];
  server_events: { name: string; fields: Field[] }[];
}

/** The paths of the fields of each component or event, by its name. */
type Catalog = Map<string, string[]>;

interface Vocabulary {
  components: Catalog;
  sent: Catalog;
  received: Catalog;
  lasting: string[];
}

interface Problem {
  blockId: string | undefined;
  text: string;
}

interface Block {
  id: string;
  type: string;
  workspace: Workspace;
  getFieldValue(key: string): any;
  setFieldValue(value: string, key: string): void;
  getField(key: string): object | null;
  getInputTargetBlock(key: string): Block | null;
  getInputWithBlock(child: Block): { name: string } | null;
  getNextBlock(): Block | null;
  getParent(): Block | null;
  getSurroundParent(): Block | null;
  getRootBlock(): Block;
  getDescendants(ordered: boolean): Block[];
  getSvgRoot(): SVGElement;
  isShadow(): boolean;
  setWarningText(text: string | null): void;
}

interface Workspace {
  getTopBlocks(ordered: boolean): Block[];
  getBlockById(id: string): Block | null;
  getBlocksByType(type: string): Block[];
  getUndoStack(): unknown[];
  getRedoStack(): unknown[];
  addChangeListener(listener: (event: any) => void): void;
  updateToolbox(toolbox: object): void;
  centerOnBlock(id: string, blockOnly: boolean): void;
  isDragging(): boolean;
  undo(redo: boolean): void;
  clearUndo(): void;
  cleanUp(): void;
  scroll(x: number, y: number): void;
  dispose(): void;
}
