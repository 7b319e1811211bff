#include "tests/sim/random/game.h"

#include "tests/sim/random/dice.h"

#include <math.h>

#define FIELD_REACH 30.0 /* either side of the origin */

enum { SECRET_TEAM = 1 << 30, SECRET_ROOM = 9, MAX_DRIFTING_ATOMS = 4 };

static role *role_of(random_game *self, const actor *who)
{
    return &self->roles[who - self->set.truth->actors];
}

static secrecy secrecy_of(random_game *self, const actor *who)
{
    if (is_player(who))
        return who == self->set.truth->viewers[0].player ? OPEN : NEVER_THE_SPYS;
    return role_of(self, who)->kept;
}

/* A living one, or now and then NULL. */
static actor *any_actor(random_game *self, uint64_t *dice, secrecy at_most)
{
    model *truth = self->set.truth;
    for (int tries = 0; truth->count && tries < 8; tries++) {
        actor *who = &truth->actors[random_below(dice, truth->count)];
        if (who->now->alive && secrecy_of(self, who) <= at_most)
            return who;
    }
    return NULL;
}

/* Likewise, from `first` on. */
static actor *any_player(random_game *self, uint64_t *dice, uint32_t first)
{
    actor *who = self->set.truth->viewers[first + random_below(dice, MAX_VIEWERS - first)].player;
    return who && who->now->alive ? who : NULL;
}

static uint32_t any_kind(random_game *self, uint64_t *dice)
{
    return random_below(dice, self->set.truth->schema->count);
}

static bool is_position(const random_game *self, uint32_t number)
{
    return &self->set.truth->schema->kinds[number] == self->set.truth->schema->position;
}

static void draw_atom(random_game *self, actor *who, uint32_t number, const atom *drawn,
                      uint64_t *dice)
{
    if (is_position(self, number) && !one_in(dice, 16))
        atom_set_real(drawn, who->given[number], random_between(dice, -FIELD_REACH, FIELD_REACH));
    else
        atom_draw(drawn, dice, self->writes_bad_values, who->given[number]);
    stage_note(&self->set, who, number, drawn);
}

/* Changes one or all of the component's atoms that are synced no wider than `widest`. */
static void scribble(random_game *self, actor *who, uint32_t number, uint32_t widest, bool all,
                     uint64_t *dice)
{
    const kind *written = &self->set.truth->schema->kinds[number];
    if (!who->now->values[number] || written->atoms.count == 0)
        return;
    uint32_t first = all ? 0 : random_below(dice, written->atoms.count);
    for (uint32_t i = first; i < (all ? written->atoms.count : first + 1); i++)
        if (written->atoms.items[i].sync >= widest)
            draw_atom(self, who, number, &written->atoms.items[i], dice);
    stage_write(&self->set, who, number, dice);
}

/* ---- Moves. Each gets a living actor that is not concealed. ---- */

static void write_atom(random_game *self, actor *who, uint64_t *dice)
{
    scribble(self, who, any_kind(self, dice), TW_SYNC_ALL, false, dice);
}

static void write_entity(random_game *self, actor *who, uint64_t *dice)
{
    for (uint32_t number = 0; number < self->set.truth->schema->count; number++)
        scribble(self, who, number, TW_SYNC_ALL, one_in(dice, 4), dice);
}

static void give(random_game *self, actor *who, uint32_t number, uint64_t *dice)
{
    if (self->set.truth->schema->kinds[number].is_large && !one_in(dice, 4))
        return;
    stage_add(&self->set, who, number);
    if (!one_in(dice, 8))
        scribble(self, who, number, TW_SYNC_ALL, true, dice);
}

static void add_component(random_game *self, actor *who, uint64_t *dice)
{
    give(self, who, any_kind(self, dice), dice);
}

static void remove_component(random_game *self, actor *who, uint64_t *dice)
{
    stage_remove(&self->set, who, any_kind(self, dice));
}

static void change_gait(random_game *self, actor *who, uint64_t *dice)
{
    role *part = role_of(self, who);
    part->speed = PICK(dice, double, 0, 0, 0, 0.001, 0.04, 0.04, 0.3, 2);
    part->heading = random_between(dice, 0, 7);
    part->turn = PICK(dice, double, 0, 0, 0.01, 0.2, 2.3);
}

static void teleport(random_game *self, actor *who, uint64_t *dice)
{
    scribble(self, who, 0, TW_SYNC_ALL, true, dice);
    stage_teleport(&self->set, who);
}

static void reparent(random_game *self, actor *who, uint64_t *dice)
{
    stage_set_parent(&self->set, who,
                     one_in(dice, 3) ? NULL : any_actor(self, dice, NEVER_THE_SPYS));
}

static void change_owner(random_game *self, actor *who, uint64_t *dice)
{
    if (!is_player(who))
        stage_set_owner(&self->set, who, any_player(self, dice, secrecy_of(self, who) != OPEN));
}

static void change_rules(random_game *self, actor *who, uint64_t *dice)
{
    const actor *only = one_in(dice, 6) ? NULL : any_player(self, dice, 0);
    sight_rules rules = { .player = only ? only->id : 0 };
    rules.by_player = one_in(dice, 6);
    rules.by_teams = one_in(dice, 2);
    rules.by_room = one_in(dice, 3);
    rules.teams = PICK(dice, uint64_t, 0, 1, 1, 3, 3, (uint64_t)1 << 63);
    rules.room = PICK(dice, uint32_t, 0, 1, 2);
    rules.scope = PICK(dice, uint32_t, TW_NEARBY, TW_NEARBY, TW_ALWAYS, TW_ALWAYS, TW_HIDDEN);
    rules.importance = PICK(dice, float, 0, 0, 0.01F, 4, 100, -1, NAN);
    stage_set_rules(&self->set, who, one_in(dice, 3) ? (sight_rules){ 0 } : rules);
}

static void change_view(random_game *self, actor *who, uint64_t *dice)
{
    viewer *eye = &self->set.truth->viewers[random_below(dice, MAX_VIEWERS)];
    if (!eye->player || !eye->player->now->alive)
        return;
    bool is_spy = eye == self->set.truth->viewers;
    tw_view view = eye->view;
    if (one_in(dice, 3))
        view.focus = one_in(dice, 2) ? who->id : 0;
    if (one_in(dice, 3))
        view.teams = PICK(dice, uint64_t, 0, 1, 2, (uint64_t)1 << 63) | (is_spy ? 0 : SECRET_TEAM);
    if (one_in(dice, 3))
        view.room = PICK(dice, uint32_t, 0, 1, 2, is_spy ? 1 : SECRET_ROOM);
    if (one_in(dice, 3))
        view.radius = PICK(dice, float, 0, 0, 5, 20, 21, 45, INFINITY);
    double step = PICK(dice, double, 0, 0.3, 10);
    view.x += random_between(dice, -step, step);
    view.y += random_between(dice, -step, step);
    view.z += random_between(dice, -step, step);
    stage_set_view(&self->set, eye, &view);
}

static void conceal(random_game *self, actor *who, uint64_t *dice)
{
    const actor *other = any_player(self, dice, 1);
    sight_rules rules =
        PICK(dice, sight_rules, { .scope = TW_HIDDEN }, { .by_teams = true, .teams = SECRET_TEAM },
             { .by_teams = true }, { .by_room = true, .room = SECRET_ROOM, .scope = TW_ALWAYS },
             { .by_player = true, .player = other ? other->id : 0 });
    stage_set_rules(&self->set, who, rules);
}

static void spawn(random_game *self, actor *unused, uint64_t *dice)
{
    (void)unused;
    const model *truth = self->set.truth;
    if (truth->count >= MAX_ACTORS - MAX_VIEWERS)
        return;
    actor *who = stage_spawn(&self->set);
    role_of(self, who)->kept = PICK(dice, secrecy, OPEN, OPEN, OPEN, NEVER_THE_SPYS, CONCEALED);
    for (uint32_t number = 0; number < truth->schema->count; number++)
        if (is_position(self, number) ? !one_in(dice, 6) : one_in(dice, 2))
            give(self, who, number, dice);
    change_gait(self, who, dice);
    if (one_in(dice, 5))
        reparent(self, who, dice);
    if (one_in(dice, 4))
        change_owner(self, who, dice);
    if (secrecy_of(self, who) == CONCEALED)
        conceal(self, who, dice);
    else if (one_in(dice, 6))
        change_rules(self, who, dice);
}

static void despawn(random_game *self, actor *who, uint64_t *dice)
{
    if (!is_player(who) || (secrecy_of(self, who) != OPEN && one_in(dice, 16)))
        stage_despawn(&self->set, who);
    if (one_in(dice, 2))
        spawn(self, NULL, dice);
}

static void (*const moves[])(random_game *, actor *, uint64_t *) = {
    write_atom,  write_atom, write_entity, add_component, remove_component,
    change_gait, teleport,   reparent,     change_owner,  change_rules,
    change_view, spawn,      despawn,
};

/* Its first few numbers each follow a wave: straight, curved or erratic, by how fast it turns. */
static void drift(random_game *self, actor *who, uint64_t *dice)
{
    const model *truth = self->set.truth;
    role *part = role_of(self, who);
    part->heading += part->turn;
    uint32_t drifted = 0;
    for (uint32_t number = 0; part->speed > 0 && number < truth->schema->count; number++) {
        const kind *each = &truth->schema->kinds[number];
        uint32_t before = drifted;
        for (uint32_t i = 0; who->now->values[number] && !each->is_large && i < each->atoms.count &&
                             drifted < MAX_DRIFTING_ATOMS;
             i++) {
            const atom *moved = &each->atoms.items[i];
            if (!atom_is_real(moved))
                continue;
            double step = part->speed * cos(part->heading + 1.5 * drifted++);
            atom_set_real(moved, who->given[number], atom_real(moved, who->given[number]) + step);
            stage_note(&self->set, who, number, moved);
        }
        if (drifted > before)
            stage_write(&self->set, who, number, dice);
    }
}

static void change_a_secret(random_game *self, uint64_t *dice)
{
    actor *who = any_actor(self, dice, CONCEALED);
    uint32_t number = any_kind(self, dice);
    if (!who)
        return;
    secrecy kept = secrecy_of(self, who);
    if (kept == CONCEALED) {
        typedef void move(random_game *, actor *, uint64_t *);
        PICK(dice, move *, write_entity, add_component, remove_component, change_gait, teleport,
             conceal)
        (self, who, dice);
    } else if (!is_position(self, number)) { /* Who is near shows, even if no position does. */
        scribble(self, who, number, kept == OPEN ? TW_SYNC_NONE : TW_SYNC_OWNER, one_in(dice, 2),
                 dice);
    }
}

void random_game_start(random_game *self)
{
    uint64_t *dice = &self->dice;
    _Static_assert(COUNT_OF(moves) <= MAX_MOVES, "each move needs a weight");
    for (uint32_t i = 0; i < COUNT_OF(moves); i++) {
        self->weights[i] = i == 0 ? 4 : PICK(dice, uint32_t, 0, 1, 1, 4);
        self->total_weight += self->weights[i];
    }
    self->moves_per_tick = PICK(dice, uint32_t, 1, 2, 4, 10);
    self->writes_bad_values = one_in(dice, 3);
    for (uint32_t count = PICK(dice, uint32_t, 2, 6, 12, 12, 30); count > 0; count--)
        spawn(self, NULL, dice);
}

static void make_a_move(random_game *self)
{
    /* Dice of its own: how many throws a move takes may depend on a secret. */
    uint64_t dice = random_next(&self->dice);
    uint32_t move = 0;
    for (uint32_t lot = random_below(&dice, self->total_weight); lot >= self->weights[move]; move++)
        lot -= self->weights[move];
    actor *who = any_actor(self, &dice, NEVER_THE_SPYS);
    (who ? moves[move] : spawn)(self, who, &dice);
}

void random_game_play(random_game *self)
{
    model *truth = self->set.truth;
    for (uint32_t count = random_below(&self->dice, self->moves_per_tick + 1); count > 0; count--)
        make_a_move(self);
    change_a_secret(self, &self->secret_dice);

    /* The route of a write is a secret too. */
    for (actor *who = truth->actors; who < truth->actors + truth->count; who++)
        if (who->now->alive)
            drift(self, who, &self->secret_dice);
    stage_flush(&self->set);
}

void random_game_idle(random_game *self)
{
    uint32_t number = any_kind(self, &self->secret_dice);
    if (self->set.truth->schema->all[number]->size)
        self->set.unwritten = 1U << number;
    stage_flush(&self->set);
}
