#include "client_lib/core/stand_ins.h"

#include <string.h>

enum { MAX_STAND_INS = 128 };

void stand_ins_free(stand_ins *self)
{
    array_free(&self->all); /* the versions are freed with their pool */
}

/* Adding. */

/* The last part that is of this component, or NULL. Also gives the layout of its struct. */
static const tw_part *find_part(const stand_ins *self, const tw_part *parts, uint32_t number,
                                const layout **fields)
{
    const tw_part *found = NULL;
    for (; parts->component; parts++)
        for (enum column_side side = 0; side < COLUMN_SIDES; side++) {
            const column *values = column_at(&self->render->columns, number, side);
            if (values->description != parts->component)
                continue;
            found = parts;
            *fields = &values->layouts[AUDIENCE_OWNER];
        }
    return found;
}

/* Returns the count of a version's words for these parts, and writes them if `words` is given. */
static uint32_t put_parts(const stand_ins *self, const tw_part *parts, uint64_t *words)
{
    uint32_t count = 0;
    for (uint32_t number = 0; number < self->source->components.components.count; number++) {
        const layout *fields;
        const tw_part *given = find_part(self, parts, number, &fields);
        if (!given)
            continue;
        if (words) {
            char *zeros = self->render->columns.scratch.items;
            if (given->component->size)
                memset(zeros, 0, given->component->size);
            words[count] = number;
            layout_capture(fields, given->value ? given->value : zeros, words + count + 1);
        }
        count += 1 + fields->word_count;
    }
    return count;
}

static bool check_parts(const stand_ins *self, const tw_part *parts, error *problem)
{
    for (const tw_part *each = parts; each->component; each++) {
        if (!each->component->name)
            return error_fail(problem, "the component has no name");
        if (!column_set_find(&self->render->columns, &self->source->components, each->component,
                             problem))
            return false;
    }
    return put_parts(self, parts, NULL) <= UINT16_MAX ||
           error_fail(problem, "the components are too large for one entity");
}

/* In one of the server's descriptions. NULL if it has no such field. */
static const tw_field *find_field(const tw_component *owner, const char *name, enum tw_type type)
{
    for (uint32_t i = 0; i < owner->field_count; i++)
        if (owner->fields[i].type == type && strcmp(owner->fields[i].name, name) == 0)
            return &owner->fields[i];
    return NULL;
}

static bool find_keys(stand_ins *self, error *problem)
{
    const catalog *components = &self->source->components;
    uint32_t number = catalog_find(components, "tw_spawn_key");
    if (number < components->components.count) {
        self->keys = column_at(&self->render->columns, number, COLUMN_SERVER);
        self->player_field = find_field(self->keys->description, "player", TW_U64);
        self->key_field = find_field(self->keys->description, "key", TW_U32);
        if (self->player_field && self->key_field)
            return true;
    }
    return error_fail(problem, "the game has no tw_spawn_key, so no spawn can be predicted");
}

tw_entity stand_ins_add(stand_ins *self, uint32_t key, uint64_t tick, const tw_part *parts,
                        error *problem)
{
    if (!find_keys(self, problem) || !check_parts(self, parts, problem))
        return 0;
    for (uint32_t i = 0; i < self->all.count; i++)
        if (self->all.items[i].key == key)
            return self->all.items[i].entity;
    if (self->all.count == MAX_STAND_INS)
        return error_fail(problem, "%d predicted spawns are waiting already", MAX_STAND_INS);

    version head = { .tick = tick, .audience = AUDIENCE_OWNER };
    version *state = array_reserve(&self->all, self->all.count + 1)
                         ? version_create(self->render->blocks, &head, put_parts(self, parts, NULL))
                         : NULL;
    if (!state)
        return error_fail(problem, "out of memory");
    put_parts(self, parts, state->words);
    tw_entity entity = RENDER_LOCAL_BIT | ++self->count;
    self->all.items[self->all.count++] = (stand_in){ entity, key, tick, .unseen = state };
    return entity;
}

bool stand_ins_show(stand_ins *self)
{
    for (uint32_t i = 0; i < self->all.count; i++) {
        stand_in *each = &self->all.items[i];
        queued_update spawn = { .entity = each->entity, .state = each->unseen, .tick = each->tick };
        if (!each->unseen)
            continue;
        each->unseen = NULL;
        if (!predictor_add_local(self->predictions, self->source, spawn.entity, spawn.state) ||
            !glides_track(self->glides, spawn.entity) || !render_state_apply(self->render, spawn))
            return false;
    }
    return true;
}

/* Ending. */

void stand_ins_match(stand_ins *self, tw_entity player, const record *applied)
{
    if (!self->all.count)
        return;
    const uint64_t *block =
        version_block(&self->source->components, applied->state, self->keys->number);
    if (!block)
        return;
    char *value = memset(self->render->columns.scratch.items, 0, self->keys->description->size);
    layout_store(&self->keys->layouts[applied->state->audience], block, 0, value);
    uint32_t key;
    memcpy(&key, value + self->key_field->offset, sizeof key);
    if (memcmp(value + self->player_field->offset, &player, sizeof player) != 0)
        return;
    for (uint32_t i = 0; i < self->all.count; i++) {
        stand_in *each = &self->all.items[i];
        if (each->key == key && !each->match) {
            each->match = applied->entity;
            each->match_tick = self->source->tick;
        }
    }
}

static bool end(stand_ins *self, uint32_t index, enum tw_change_kind kind)
{
    stand_in ended = self->all.items[index];
    self->all.items[index] = self->all.items[--self->all.count];
    assert(!ended.unseen);
    predictor_remove(self->predictions, ended.entity);
    if (kind == TW_CONFIRMED)
        glides_hand_over(self->glides, ended.entity, ended.match);
    queued_update removal = { .entity = ended.entity,
                              .tick = kind == TW_CONFIRMED ? ended.match_tick : self->source->tick,
                              .removal_kind = kind };
    return render_state_apply(self->render, removal) &&
           (kind != TW_CONFIRMED ||
            render_state_attach(self->render, &ended.match, sizeof ended.match));
}

bool stand_ins_settle(stand_ins *self, uint64_t missed_tick)
{
    for (uint32_t i = self->all.count; i-- > 0;) {
        const stand_in *each = &self->all.items[i];
        bool is_over =
            each->match ? (double)each->match_tick <= self->render->time : each->tick < missed_tick;
        if (is_over && !end(self, i, each->match ? TW_CONFIRMED : TW_WITHDRAWN))
            return false;
    }
    return true;
}

bool stand_ins_withdraw_all(stand_ins *self)
{
    while (self->all.count)
        if (!end(self, self->all.count - 1, TW_WITHDRAWN))
            return false;
    return true;
}
