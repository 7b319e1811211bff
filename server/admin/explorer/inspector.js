// The selected entity, live and editable.
import { button, el, liveOptions, liveList, setText } from "./dom.js";
import { entityEditor, nameEditor, structEditor } from "./fields.js";
import { bytes } from "./format.js";
import { nav, navigate, onNavigate } from "./navigation.js";
import { showNotice, poll } from "./poll.js";

/** Only the session changes these. */
const READ_ONLY = ["tw_player", "tw_away"];

const AUDIENCES = { all: "synced", owner: "owner only", none: "server only" };

/**
 * @typedef {import("./world.js").World} World
 * @typedef {(changes: object) => Promise<unknown>} Edit
 * @typedef {{ component: Component, values: object | null, deadIds?: Id[] }} ComponentValues
 */

/** @param {Component} component @param {Edit} edit @returns {ListItem<ComponentValues>} */
function componentSection({ name, sync, size, fields }, edit) {
  const commit = (/** @type {unknown} */ values) =>
    edit({ components: { [name]: values }, strict: true });
  const editor = structEditor(fields, commit);
  const note = el("p", "note");
  const remove = button("×", `Remove ${name}`, () => {
    if (confirm(`Remove ${name}${size ? ", and lose its values" : ""}?`))
      commit(null).catch(showNotice);
  });
  const node = el(
    "fieldset",
    { name, disabled: READ_ONLY.includes(name) },
    el("h3", {}, el("bdi", {}, name), el("span", `badge ${sync}`, AUDIENCES[sync]), remove),
    editor.node,
    note,
  );
  return {
    node,
    show({ values, deadIds }) {
      editor.node.hidden = !values;
      if (values) editor.show(values, deadIds);
      const opaque = size && !fields.length ? `${bytes(size)} that no field describes.` : "";
      setText(note, values ? opaque : "Too many values to show.");
    },
  };
}

/** @param {World} world @param {Edit} edit */
function componentList(world, edit) {
  const list = el("div");
  const showSections = liveList(
    list,
    (/** @type {ComponentValues} */ { component: { name, sync, fields } }) =>
      JSON.stringify([name, sync, fields]),
    ({ component }) => componentSection(component, edit),
  );
  // A key changes a <select>, so choosing only enables the button.
  const choice = el("select", { ariaLabel: "Add a component" });
  const add = button("Add", "Add the chosen component", () =>
    edit({ components: { [choice.value]: {} } }).catch(showNotice),
  );
  choice.onchange = () => (add.disabled = !choice.value);
  const showOptions = liveOptions(choice);

  /** @param {Entity} entity */
  function show({ components, dead_ids: deadIds }) {
    const held = new Map(Object.entries(components));
    const all = world.schema.components;
    const isBuiltIn = (/** @type {Component} */ { name }) => Number(name.startsWith("tw_"));
    showSections(
      all
        .filter(({ name }) => held.has(name))
        .sort((a, b) => isBuiltIn(a) - isBuiltIn(b))
        .map((component) => ({ component, values: held.get(component.name) ?? null, deadIds })),
    );
    /** @type {SelectOption[]} */
    const missing = all
      .filter(({ name }) => !held.has(name) && !READ_ONLY.includes(name))
      .map(({ name }) => [name, name]);
    const chosen = missing.some(([name]) => name === choice.value) ? choice.value : "";
    showOptions([["", "Add a component…"], ...missing], chosen);
    add.disabled = !chosen;
  }
  return { list, adder: [choice, add], show };
}

function pairList() {
  const node = el("div");
  const show = liveList(
    node,
    (/** @type {[string, Id[]]} */ pair) => pair.join(),
    ([relation, targets]) => ({
      node: el(
        "fieldset",
        {},
        el("h3", {}, el("bdi", {}, relation), el("span", "badge", "relation")),
        el(
          "p",
          "targets",
          ...targets.map((entity) => button(entity, "Inspect it", () => navigate({ entity }))),
        ),
      ),
      show() {},
    }),
  );
  return { node, show };
}

/** @param {World} world @param {Id} id @param {() => void} refresh */
function entityForm(world, id, refresh) {
  /** @type {Edit} */
  const edit = (changes) => world.api.edit(id, changes).finally(refresh);
  const title = el("bdi", "swatch");
  const name = nameEditor("name", (value) => edit({ name: value }));
  const parent = entityEditor("parent", (value) => edit({ parent: value }));
  const components = componentList(world, edit);
  const pairs = pairList();
  const despawn = button("Despawn", "Despawn it, with its children", () => {
    if (confirm(`Despawn ${title.textContent} (id ${id}), with its children?`))
      world.api.despawn(id).then(() => navigate({ entity: "" }), showNotice);
  });
  despawn.className = "bad";
  const gone = el("p", "problem");
  /** @type {Entity | null} */
  let last = null;
  const body = el(
    "fieldset",
    { className: "entity-form", hidden: true },
    el("div", "fields", name.node, parent.node),
    components.list,
    pairs.node,
    el("footer", {}, ...components.adder, despawn),
  );

  /**
   * After the entity is despawned, its last values stay visible.
   * @param {Entity | null} entity
   */
  function show(entity) {
    body.disabled = !entity;
    setText(gone, entity ? "" : last ? "It has been despawned." : "There is no such entity.");
    last = entity ?? last;
    if (!last) return;
    world.showLabel(title, last);
    body.hidden = false;
    name.show(last.name);
    parent.show(last.parent);
    components.show(last);
    pairs.show(Object.entries(last.pairs ?? {}));
  }
  const header = el("header", {}, el("h2", {}, title, el("code", {}, id)), gone);
  return { id, nodes: [header, el("div", "scroll", body)], show };
}

/** @param {World} world */
export function inspector(world) {
  const node = el("aside", { className: "panel inspector", ariaLabel: "Inspector" });
  const hint = el("p", "empty", "Click an entity on the map or in the list, to see and edit it.");
  /** @type {ReturnType<typeof entityForm> | null} */
  let open = null;

  const refresh = poll(200, world.signal, async () => {
    if (open) open.show(await world.api.entity(open.id));
  });

  function select() {
    // Going back drops half a value, even if the same entity stays selected.
    node.querySelectorAll("input").forEach((input) => input.blur());
    if (open?.id === nav.entity) return;
    open = nav.entity ? entityForm(world, nav.entity, refresh) : null;
    node.replaceChildren(...(open?.nodes ?? [hint]));
    refresh();
  }
  onNavigate(select, world.signal);
  select();
  return node;
}
