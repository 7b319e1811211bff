#include "tests/simulation/game.h"

#include "tests/simulation/draw.h"

#include <math.h>

#define WORLD_EXTENT 30.0 /* either side of the origin */

enum { SECRET_TEAM = 1 << 30, SECRET_ROOM = 9, MAX_DRIFTING_LEAVES = 4 };

static behaviour *behaviour_of(random_game *self, const model_entity *entity)
{
    return &self->behaviours[entity - self->editor.truth->entities];
}

static secrecy secrecy_of(random_game *self, const model_entity *entity)
{
    if (is_player(entity))
        return entity == self->editor.truth->viewers[0].player ? OPEN : NEVER_OWNED_BY_CLIENT_0;
    return behaviour_of(self, entity)->level;
}

/* Returns a living entity, or sometimes NULL. */
static model_entity *any_entity(random_game *self, uint64_t *rng, secrecy at_most)
{
    model *truth = self->editor.truth;
    for (int tries = 0; truth->count && tries < 8; tries++) {
        model_entity *entity = &truth->entities[random_below(rng, truth->count)];
        if (entity->now->alive && secrecy_of(self, entity) <= at_most)
            return entity;
    }
    return NULL;
}

/* Returns the living player of a viewer from `first` on, or sometimes NULL. */
static model_entity *any_player(random_game *self, uint64_t *rng, uint32_t first)
{
    const model *truth = self->editor.truth;
    model_entity *entity =
        truth->viewers[first + random_below(rng, truth->viewer_count - first)].player;
    return entity && entity->now->alive ? entity : NULL;
}

static uint32_t any_component(random_game *self, uint64_t *rng)
{
    return random_below(rng, self->editor.truth->schema->count);
}

static bool is_position(const random_game *self, uint32_t number)
{
    return &self->editor.truth->schema->components[number] == self->editor.truth->schema->position;
}

static void draw_leaf(random_game *self, model_entity *entity, uint32_t number,
                      const model_leaf *drawn, uint64_t *rng)
{
    if (is_position(self, number) && !one_in(rng, 16))
        model_leaf_set_real(drawn, entity->given[number],
                            random_between(rng, -WORLD_EXTENT, WORLD_EXTENT));
    else
        model_leaf_draw(drawn, rng, self->writes_bad_values, entity->given[number]);
    editor_update_leaf(&self->editor, entity, number, drawn);
}

/* Changes one or all of the component's leaves that are synced no wider than `widest`. */
static void write_leaves(random_game *self, model_entity *entity, uint32_t number, uint32_t widest,
                         bool all, uint64_t *rng)
{
    const model_component *written = &self->editor.truth->schema->components[number];
    if (!entity->now->values[number] || written->leaves.count == 0)
        return;
    uint32_t first = all ? 0 : random_below(rng, written->leaves.count);
    for (uint32_t i = first; i < (all ? written->leaves.count : first + 1); i++)
        if (written->leaves.items[i].sync >= widest)
            draw_leaf(self, entity, number, &written->leaves.items[i], rng);
    editor_write(&self->editor, entity, number, rng);
}

/* ---- Actions. Each gets a living entity that is not concealed. ---- */

static void write_leaf(random_game *self, model_entity *entity, uint64_t *rng)
{
    write_leaves(self, entity, any_component(self, rng), TW_SYNC_ALL, false, rng);
}

static void write_entity(random_game *self, model_entity *entity, uint64_t *rng)
{
    for (uint32_t number = 0; number < self->editor.truth->schema->count; number++)
        write_leaves(self, entity, number, TW_SYNC_ALL, one_in(rng, 4), rng);
}

static void add_with_values(random_game *self, model_entity *entity, uint32_t number, uint64_t *rng)
{
    if (self->editor.truth->schema->components[number].is_large && !one_in(rng, 4))
        return;
    editor_add(&self->editor, entity, number);
    if (!one_in(rng, 8))
        write_leaves(self, entity, number, TW_SYNC_ALL, true, rng);
}

static void add_component(random_game *self, model_entity *entity, uint64_t *rng)
{
    add_with_values(self, entity, any_component(self, rng), rng);
}

static void remove_component(random_game *self, model_entity *entity, uint64_t *rng)
{
    editor_remove(&self->editor, entity, any_component(self, rng));
}

static void change_movement(random_game *self, model_entity *entity, uint64_t *rng)
{
    behaviour *movement = behaviour_of(self, entity);
    movement->speed = PICK(rng, double, 0, 0, 0, 0.001, 0.04, 0.04, 0.3, 2);
    movement->heading = random_between(rng, 0, 7);
    movement->turn = PICK(rng, double, 0, 0, 0.01, 0.2, 2.3);
}

static void teleport(random_game *self, model_entity *entity, uint64_t *rng)
{
    write_leaves(self, entity, 0, TW_SYNC_ALL, true, rng);
    editor_teleport(&self->editor, entity);
}

static void reparent(random_game *self, model_entity *entity, uint64_t *rng)
{
    editor_set_parent(&self->editor, entity,
                      one_in(rng, 3) ? NULL : any_entity(self, rng, NEVER_OWNED_BY_CLIENT_0));
}

static void change_owner(random_game *self, model_entity *entity, uint64_t *rng)
{
    if (!is_player(entity))
        editor_set_owner(&self->editor, entity,
                         any_player(self, rng, secrecy_of(self, entity) != OPEN));
}

static void change_rules(random_game *self, model_entity *entity, uint64_t *rng)
{
    const model_entity *only = one_in(rng, 6) ? NULL : any_player(self, rng, 0);
    visibility_rules rules = { .player = only ? only->id : 0 };
    rules.by_player = one_in(rng, 6);
    rules.by_teams = one_in(rng, 2);
    rules.by_room = one_in(rng, 3);
    rules.teams = PICK(rng, uint64_t, 0, 1, 1, 3, 3, (uint64_t)1 << 63);
    rules.room = PICK(rng, uint32_t, 0, 1, 2);
    rules.scope = PICK(rng, uint32_t, TW_NEARBY, TW_NEARBY, TW_ALWAYS, TW_ALWAYS, TW_HIDDEN);
    rules.importance = PICK(rng, float, 0, 0, 0.01F, 4, 100, -1, NAN);
    editor_set_rules(&self->editor, entity, one_in(rng, 3) ? (visibility_rules){ 0 } : rules);
}

static void change_view(random_game *self, model_entity *entity, uint64_t *rng)
{
    model_viewer *viewer =
        &self->editor.truth->viewers[random_below(rng, self->editor.truth->viewer_count)];
    if (!viewer->player || !viewer->player->now->alive)
        return;
    bool is_client_0 = viewer == self->editor.truth->viewers;
    tw_view view = viewer->view;
    if (one_in(rng, 3))
        view.focus = one_in(rng, 2) ? entity->id : 0;
    if (one_in(rng, 3))
        view.teams =
            PICK(rng, uint64_t, 0, 1, 2, (uint64_t)1 << 63) | (is_client_0 ? 0 : SECRET_TEAM);
    if (one_in(rng, 3))
        view.room = PICK(rng, uint32_t, 0, 1, 2, is_client_0 ? 1 : SECRET_ROOM);
    if (one_in(rng, 3))
        view.radius = PICK(rng, float, 0, 0, 5, 20, 21, 45, INFINITY);
    double step = PICK(rng, double, 0, 0.3, 10);
    view.x += random_between(rng, -step, step);
    view.y += random_between(rng, -step, step);
    view.z += random_between(rng, -step, step);
    editor_set_view(&self->editor, viewer, &view);
}

static void conceal(random_game *self, model_entity *entity, uint64_t *rng)
{
    const model_entity *other = any_player(self, rng, 1);
    visibility_rules rules = PICK(rng, visibility_rules, { .scope = TW_HIDDEN },
                                  { .by_teams = true, .teams = SECRET_TEAM }, { .by_teams = true },
                                  { .by_room = true, .room = SECRET_ROOM, .scope = TW_ALWAYS },
                                  { .by_player = true, .player = other ? other->id : 0 });
    editor_set_rules(&self->editor, entity, rules);
}

static void spawn(random_game *self, model_entity *unused, uint64_t *rng)
{
    (void)unused;
    const model *truth = self->editor.truth;
    if (self->spawned == MAX_NON_PLAYERS)
        return;
    self->spawned++;
    model_entity *entity = editor_spawn(&self->editor);
    behaviour_of(self, entity)->level =
        PICK(rng, secrecy, OPEN, OPEN, OPEN, NEVER_OWNED_BY_CLIENT_0, CONCEALED);
    for (uint32_t number = 0; number < truth->schema->count; number++)
        if (is_position(self, number) ? !one_in(rng, 6) : one_in(rng, 2))
            add_with_values(self, entity, number, rng);
    change_movement(self, entity, rng);
    if (one_in(rng, 5))
        reparent(self, entity, rng);
    if (one_in(rng, 4))
        change_owner(self, entity, rng);
    if (secrecy_of(self, entity) == CONCEALED)
        conceal(self, entity, rng);
    else if (one_in(rng, 6))
        change_rules(self, entity, rng);
}

static void despawn(random_game *self, model_entity *entity, uint64_t *rng)
{
    if (!is_player(entity) || (secrecy_of(self, entity) != OPEN && one_in(rng, 16)))
        editor_despawn(&self->editor, entity);
    if (one_in(rng, 2))
        spawn(self, NULL, rng);
}

static void (*const actions[])(random_game *, model_entity *, uint64_t *) = {
    write_leaf,      write_leaf, write_entity, add_component, remove_component,
    change_movement, teleport,   reparent,     change_owner,  change_rules,
    change_view,     spawn,      despawn,
};

/* Moves the entity's first few real numbers. The path is straight, curved or erratic, depending on
 * `turn`. */
static void drift(random_game *self, model_entity *entity, uint64_t *rng)
{
    const model *truth = self->editor.truth;
    behaviour *movement = behaviour_of(self, entity);
    movement->heading += movement->turn;
    uint32_t drifted = 0;
    for (uint32_t number = 0; movement->speed > 0 && number < truth->schema->count; number++) {
        const model_component *each = &truth->schema->components[number];
        uint32_t before = drifted;
        for (uint32_t i = 0; entity->now->values[number] && !each->is_large &&
                             i < each->leaves.count && drifted < MAX_DRIFTING_LEAVES;
             i++) {
            const model_leaf *moved = &each->leaves.items[i];
            if (!model_leaf_is_real(moved))
                continue;
            double step = movement->speed * cos(movement->heading + 1.5 * drifted++);
            model_leaf_set_real(moved, entity->given[number],
                                model_leaf_real(moved, entity->given[number]) + step);
            editor_update_leaf(&self->editor, entity, number, moved);
        }
        if (drifted > before)
            editor_write(&self->editor, entity, number, rng);
    }
}

static void change_a_secret(random_game *self, uint64_t *rng)
{
    model_entity *entity = any_entity(self, rng, CONCEALED);
    uint32_t number = any_component(self, rng);
    if (!entity)
        return;
    secrecy level = secrecy_of(self, entity);
    if (level == CONCEALED) {
        typedef void action(random_game *, model_entity *, uint64_t *);
        PICK(rng, action *, write_entity, add_component, remove_component, change_movement,
             teleport, conceal)
        (self, entity, rng);
    } else if (!is_position(self, number)) { /* A position shows through relevancy. */
        write_leaves(self, entity, number, level == OPEN ? TW_SYNC_NONE : TW_SYNC_OWNER,
                     one_in(rng, 2), rng);
    }
}

void random_game_start(random_game *self)
{
    uint64_t *rng = &self->rng;
    _Static_assert(COUNT_OF(actions) <= MAX_ACTIONS, "each move needs a weight");
    for (uint32_t i = 0; i < COUNT_OF(actions); i++) {
        self->weights[i] = i == 0 ? 4 : PICK(rng, uint32_t, 0, 1, 1, 4);
        self->total_weight += self->weights[i];
    }
    self->actions_per_tick = PICK(rng, uint32_t, 1, 2, 4, 10);
    self->writes_bad_values = one_in(rng, 3);
    for (uint32_t count = PICK(rng, uint32_t, 2, 6, 12, 12, 30); count > 0; count--)
        spawn(self, NULL, rng);
}

static void run_action(random_game *self)
{
    /* Each action has its own generator, because how much it draws may depend on a secret. */
    uint64_t rng = random_next(&self->rng);
    uint32_t action = 0;
    for (uint32_t roll = random_below(&rng, self->total_weight); roll >= self->weights[action];
         action++)
        roll -= self->weights[action];
    model_entity *entity = any_entity(self, &rng, NEVER_OWNED_BY_CLIENT_0);
    (entity ? actions[action] : spawn)(self, entity, &rng);
}

void random_game_play(random_game *self)
{
    model *truth = self->editor.truth;
    for (uint32_t count = random_below(&self->rng, self->actions_per_tick + 1); count > 0; count--)
        run_action(self);
    change_a_secret(self, &self->secret_rng);

    /* Which API call makes a write is also a secret. */
    for (model_entity *entity = truth->entities; entity < truth->entities + truth->count; entity++)
        if (entity->now->alive)
            drift(self, entity, &self->secret_rng);
    editor_flush(&self->editor);
}

void random_game_idle(random_game *self)
{
    uint32_t number = any_component(self, &self->secret_rng);
    if (self->editor.truth->schema->all[number]->size)
        self->editor.unwritten |= 1U << number;
    editor_flush(&self->editor);
}
