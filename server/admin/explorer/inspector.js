// The selected entity, live and editable.
import { button, el, liveOptions, liveList, setText } from "./dom.js";
import { entityEditor, nameEditor, structEditor } from "./fields.js";
import { bytes } from "./format.js";
import { PLAYER } from "./kinds.js";
import { nav, navigate, onNavigate } from "./navigation.js";
import { showError, poll } from "./poll.js";

/** Only the session changes these. */
const READ_ONLY = [PLAYER, "tw_away"];

const AUDIENCES = { all: "synced", owner: "owner only", none: "server only" };

/**
 * @typedef {import("./world.js").World} World
 * @typedef {(changes: object) => Promise<unknown>} Edit
 * @typedef {{ component: Component, values: object | null }} ComponentValues
 */

/** @param {Component} component @param {Edit} edit @returns {ListItem<ComponentValues>} */
function componentSection({ name, sync, size, fields }, edit) {
  const commit = (/** @type {unknown} */ values) => edit({ components: { [name]: values } });
  const editor = structEditor(fields, commit);
  const note = el("p", "note");
  const remove = button("×", `Remove ${name}`, () => {
    if (!size || confirm(`Remove ${name}, and lose its values?`)) commit(null).catch(showError);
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
    show({ values }) {
      editor.node.hidden = !values;
      if (values) editor.show(values);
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
  const adder = el("select", { ariaLabel: "Add a component" });
  adder.onchange = () => edit({ components: { [adder.value]: {} } }).catch(showError);
  const showOptions = liveOptions(adder);

  /** @param {Entity} entity */
  function show({ components }) {
    const held = new Map(Object.entries(components));
    const all = world.schema.components;
    const isBuiltIn = (/** @type {Component} */ { name }) => Number(name.startsWith("tw_"));
    showSections(
      all
        .filter(({ name }) => held.has(name))
        .sort((a, b) => isBuiltIn(a) - isBuiltIn(b))
        .map((component) => ({ component, values: held.get(component.name) ?? null })),
    );
    /** @type {SelectOption[]} */
    const missing = all
      .filter(({ name }) => !held.has(name) && !READ_ONLY.includes(name))
      .map(({ name }) => [name, name]);
    showOptions([["", "Add a component…"], ...missing], "");
  }
  return { list, adder, show };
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
    if (confirm(`Despawn ${title.textContent}, with its children?`))
      world.api.despawn(id).then(() => navigate({ entity: "" }), showError);
  });
  const gone = el("p", "problem");
  const body = el(
    "fieldset",
    { className: "entity-form", hidden: true },
    el("div", "fields", name.node, parent.node),
    components.list,
    pairs.node,
    el("footer", {}, components.adder, despawn),
  );

  /**
   * After the entity is despawned, its last values stay visible.
   * @param {Entity | null} entity
   */
  function show(entity) {
    body.disabled = !entity;
    setText(
      gone,
      entity ? "" : body.hidden ? "There is no such entity." : "It has been despawned.",
    );
    if (!entity) return;
    const { label, colour } = world.describe(entity);
    setText(title, label);
    title.style.setProperty("--swatch", colour);
    body.hidden = false;
    name.show(entity.name);
    parent.show(entity.parent);
    components.show(entity);
    pairs.show(Object.entries(entity.pairs ?? {}));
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
    if (open?.id === nav.entity) return;
    open = nav.entity ? entityForm(world, nav.entity, refresh) : null;
    node.replaceChildren(...(open?.nodes ?? [hint]));
    refresh();
  }
  onNavigate(select, world.signal);
  select();
  return node;
}
