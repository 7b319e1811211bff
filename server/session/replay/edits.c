#include "server/session/replay/edits.h"

#include "server/ecs/host.h"
#include "server/session/callbacks.h"
#include "server/session/players/players.h"
#include "server/session/players/waiting_logins.h"
#include "server/session/replay/pointers.h"
#include "server/session/replay/recording.h"
#include "server/session/transfers/characters.h"

/* Applying. */

static bool set_parent_and_name(tw_world *world, const edit *change)
{
    tw_entity entity = change->entity;
    if (change->parent ? !tw_set_parent(world, entity, change->parent)
                       : change->has_parent && !tw_pair_remove(world, entity, &tw_child_of, 0))
        return false;
    return !change->has_name || tw_entity_set_name(world, entity, change->text);
}

/* The parent is set first, because a cycle is the only error that a caller cannot foresee. */
static bool apply_change(tw_world *world, const edit *change)
{
    bool done = set_parent_and_name(world, change);
    for (const tw_part *part = change->parts; done && part->component; part++)
        done = part->value ? tw_component_set(world, change->entity, part->component, part->value)
                           : tw_component_remove(world, change->entity, part->component);
    return done;
}

static bool apply_spawn(tw_world *world, edit *change)
{
    change->entity = tw_entity_spawn(world, change->parts);
    if (change->entity && set_parent_and_name(world, change))
        return true;
    if (tw_alive(world, change->entity))
        tw_despawn(world, change->entity);
    return false;
}

/* Queued events are in the old schema's form. */
static void drop_old_streams(session *self)
{
    for (uint32_t i = 0; i < self->slots.all.count; i++)
        slot_reset_streams(self->slots.all.items[i]);
    self->events.all.count = self->events.bytes.count = 0;
    self->streams_schema_id = self->schema_id;
}

static void apply_restart(session *self, uint64_t run)
{
    self->config.run = run;
    self->has_ticked = false; /* so the next tick gives up the calls of the old run */
    self->reserved_slots.count = 0;
    waiting_logins_clear(self, NULL);
    if (self->streams_schema_id != self->schema_id && !self->steps.is_replaying)
        drop_old_streams(self);
    for (uint32_t i = self->slots.all.count; i-- > 0;) {
        player_slot *slot = self->slots.all.items[i];
        payload_queue_forget_progress(&slot->payloads);
        if (slot->state != SLOT_AWAY)
            players_disconnect(self, slot);
    }
    characters_check_restored(self);
}

static bool apply(session *self, edit *change)
{
    const tw_part *first = change->parts;
    switch (change->kind) {
    case EDIT_SPAWN:
        return apply_spawn(self->world, change);
    case EDIT_CHANGE:
        return apply_change(self->world, change);
    case EDIT_DESPAWN:
        return tw_despawn(self->world, change->entity);
    case EDIT_KICK:
        return tw_kick(self->world, change->entity, change->text);
    case EDIT_EVENT:
        return events_raise(self, first->component, first->value);
    case EDIT_MESSAGE:
        callbacks_message(self, &(tw_message){ first->component, first->value, "", "" });
        return true;
    default:
        apply_restart(self, change->run);
        return true;
    }
}

static bool run_edit(session *self, edit *change, error *problem)
{
    tw_world_error(self->world); /* clears any earlier error of the game's */
    location_enter(self->config.location, &(location_scope){ .world = self->world });
    bool done = apply(self, change);
    location_leave(self->config.location);
    const char *cause = done ? NULL : tw_world_error(self->world);
    if (!done)
        error_set(problem, "%s", cause ? cause : "the world refused it");
    recording_end_step(self);
    return done;
}

/* Recording. */

static void record_edit(step_log *steps, const edit *change)
{
    steps->count++;
    steps->is_in_step = true;
    byte_writer *writer = steps_begin_item(steps);
    bytes_put_number(writer, change->kind);
    bytes_put_number(writer, change->entity);
    bytes_put_number(writer, change->parent);
    bytes_put_number(writer, change->run);
    bytes_put_number(writer, change->has_name);
    bytes_put_number(writer, change->has_parent);
    bytes_put_number(writer, change->text != NULL);
    if (change->text)
        bytes_put_text(writer, change->text);
    for (const tw_part *part = change->parts; part->component; part++) {
        bytes_put_text(writer, part->component->name);
        bytes_put_number(writer, part->value != NULL);
        if (part->value)
            bytes_put_block(writer, part->value, part->component->size);
    }
    steps_end_item(steps, ITEM_EDIT);
}

bool session_edit(session *self, edit *change, error *problem)
{
    if (self->steps.is_replaying)
        return error_fail(problem, "the session is a replay, which cannot be changed");
    if (self->steps.record)
        record_edit(&self->steps, change);
    return run_edit(self, change, problem);
}

bool session_raise_event(session *self, const tw_component *kind, const void *data)
{
    return session_edit(self, &(edit){ EDIT_EVENT, .parts = { { kind, data ? data : "" } } },
                        &(error){ 0 });
}

bool session_raise_message(session *self, const tw_component *kind, const void *data)
{
    return session_edit(self, &(edit){ EDIT_MESSAGE, .parts = { { kind, data ? data : "" } } },
                        &(error){ 0 });
}

/* Replaying. */

static const tw_component *find_subject(session *self, edit_kind kind, const char *name)
{
    const event_kinds *events = &session_catalog(self)->events[FROM_CLIENT];
    uint32_t number = catalog_find_event(events, name);
    if (kind == EDIT_EVENT)
        return number < events->count ? events->items[number].description : NULL;
    return kind == EDIT_MESSAGE ? session_message_kind(self, name)
                                : tw_component_find(self->world, name);
}

/* The value is a copy, which is aligned and has this process's pointers. */
static bool read_part(session *self, byte_reader *item, const edit *change, tw_part *part,
                      error *problem)
{
    const char *name = bytes_get_text(item);
    const tw_component *component = find_subject(self, change->kind, name);
    bool has_value = bytes_get_number(item, true);
    byte_reader bytes = has_value ? bytes_get_block(item) : (byte_reader){ 0 };
    if (!component || (has_value && bytes.left != component->size))
        return error_fail(problem, "an edit has a %.63s, and the game has none like it", name);
    part->component = component;
    if (!has_value)
        return true;

    void *value = session_allocate_value(self, component);
    if (!(part->value = value))
        return error_fail(problem, "out of memory");
    if (bytes.left)
        memcpy(value, bytes.at, bytes.left);
    const void *current = change->kind == EDIT_CHANGE ? ecs_get(self->world, change->entity,
                                                                ecs_number(self->world, component))
                                                      : NULL;
    if (current)
        pointers_copy(self, component, value, current);
    return true;
}

static bool read_edit(session *self, byte_reader *item, edit *change, error *problem)
{
    change->kind = (edit_kind)bytes_get_number(item, EDIT_RESTART);
    change->entity = bytes_get_number(item, UINT64_MAX);
    change->parent = bytes_get_number(item, UINT64_MAX);
    change->run = bytes_get_number(item, UINT64_MAX);
    change->has_name = bytes_get_number(item, true);
    change->has_parent = bytes_get_number(item, true);
    change->text = bytes_get_number(item, true) ? bytes_get_text(item) : NULL;
    for (uint32_t i = 0; item->left && i < TW_MAX_PARTS; i++)
        if (!read_part(self, item, change, &change->parts[i], problem))
            return false;
    bool needs_value = change->kind == EDIT_EVENT || change->kind == EDIT_MESSAGE;
    return (!item->failed && !item->left && (!needs_value || change->parts->value)) ||
           error_fail(problem, "an edit is malformed");
}

bool edits_replay(session *self, byte_reader item, error *problem)
{
    edit change = { 0 };
    bool is_read = read_edit(self, &item, &change, problem);
    if (is_read)
        run_edit(self, &change, &(error){ 0 }); /* one that the world refused is a step too */
    for (const tw_part *part = change.parts; part->component; part++)
        free((void *)part->value);
    return is_read;
}
