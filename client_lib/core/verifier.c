#include "client_lib/core/verifier.h"

#include "protocol/codec/audit.h"

#include <inttypes.h>

static void thaw(verifier *self, mirror *held)
{
    for (uint32_t i = 0; i < self->frozen.count; i++)
        version_destroy_chain(&held->blocks, self->frozen.items[i]);
    self->frozen.count = 0;
    map_free(&self->frozen_places);
    self->is_frozen = false;
}

void verifier_forget(verifier *self, mirror *held)
{
    thaw(self, held);
    array_free(&self->audit);
}

static bool is_number(const msgpack_object *object, uint64_t number)
{
    return object->type == MSGPACK_OBJECT_POSITIVE_INTEGER && object->via.u64 == number;
}

static msgpack_object_array items_of(const msgpack_object *object)
{
    return object && object->type == MSGPACK_OBJECT_ARRAY ? object->via.array
                                                          : (msgpack_object_array){ 0 };
}

static bool component_agrees(verifier *self, const catalog *components, const version *shown,
                             part at, msgpack_object_array truth, error *fault)
{
    const tw_component *component = components->components.items[at.number].description;
    if (truth.size != 1 + at.shape->leaves.count || !is_number(&truth.ptr[0], at.number))
        return error_fail(fault, "should not have %s, or lacks another component", component->name);
    if (!array_reserve(&self->shown, component->size))
        return error_fail(fault, "could not be compared: out of memory");

    layout_store(at.shape, shown->words + at.word, self->frozen_tick - shown->tick,
                 self->shown.items);
    for (uint32_t i = 0; i < at.shape->leaves.count; i++) {
        const leaf *each = &at.shape->leaves.items[i];
        if (!audit_value_agrees(&truth.ptr[1 + i], each, self->shown.items)) {
            layout_name_leaf(component, each->offset, fault->text, sizeof fault->text);
            return error_fail(fault, "has a wrong %s", fault->text);
        }
    }
    return true;
}

static bool state_agrees(verifier *self, const catalog *components, const version *shown,
                         const msgpack_object *truth, error *fault)
{
    if (!is_number(&truth[AUDIT_PARENT], shown->parent))
        return error_fail(fault, "has the wrong parent");

    msgpack_object_array list = items_of(&truth[AUDIT_COMPONENTS]);
    uint32_t count = 0;
    for (part at = part_first(components, shown); at.number != PART_END;
         at = part_next(components, shown, at), count++)
        if (!component_agrees(self, components, shown, at,
                              items_of(count < list.size ? &list.ptr[count] : NULL), fault))
            return false;
    return count == list.size || error_fail(fault, "lacks a component");
}

static void compare_entity(verifier *self, const catalog *components, const msgpack_object *truth)
{
    tw_entity id = truth[AUDIT_ID].via.u64;
    uint32_t place = map_get(&self->frozen_places, id);
    const version *shown = place == MAP_ABSENT ? NULL : self->frozen.items[place];
    map_remove(&self->frozen_places, id);

    bool current = shown && is_number(&truth[AUDIT_TICK], shown->tick) &&
                   is_number(&truth[AUDIT_OWNED], shown->audience == AUDIENCE_OWNER);
    if (!current && !self->frozen_complete)
        return; /* Its newest version is lost or held back, and the client knows. */

    error fault = { .text = "is missing or out of date in a complete mirror" };
    self->verified++;
    if (current && state_agrees(self, components, shown, truth, &fault))
        return;
    self->mismatches++;
    error_set(&self->mismatch, "at tick %" PRIu64 ", entity %#" PRIx64 " %s", self->frozen_tick, id,
              fault.text);
}

static bool compare_audit(verifier *self, const catalog *components, const msgpack_object *audit,
                          error *problem)
{
    msgpack_object_array entities = items_of(control_find(audit, "entities", MSGPACK_OBJECT_ARRAY));
    for (uint32_t i = 0; i < entities.size; i++) {
        msgpack_object_array truth = items_of(&entities.ptr[i]);
        if (truth.size < AUDIT_ITEMS || truth.ptr[AUDIT_ID].type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return error_fail(problem, "an audit is malformed");
        compare_entity(self, components, truth.ptr);
    }

    uint64_t whole = 0;
    uint32_t ghosts = self->frozen_places.count;
    if (control_get_number(audit, "whole", 1, &whole) && whole && self->frozen_complete && ghosts) {
        self->verified += ghosts;
        self->mismatches += ghosts;
        error_set(&self->mismatch,
                  "at tick %" PRIu64 ", a complete mirror held %u entities too many",
                  self->frozen_tick, ghosts);
    }
    return true;
}

static bool compare_if_ready(verifier *self, mirror *held, error *problem)
{
    if (!self->is_frozen || !self->audit.count || self->audit_tick != self->frozen_tick)
        return true;
    control_message parsed;
    if (!control_parse(&parsed, self->audit.items, self->audit.count, problem))
        return false;
    bool compared = compare_audit(self, &held->components, &parsed.root, problem);
    control_free(&parsed);
    verifier_forget(self, held);
    return compared;
}

bool verifier_freeze(verifier *self, mirror *held, bool complete, error *problem)
{
    thaw(self, held);
    if (!array_reserve(&self->frozen, held->handles.count))
        return error_fail(problem, "out of memory");
    for (uint32_t handle = 0; handle < held->by_handle.count; handle++) {
        const mirrored *each = &held->by_handle.items[handle];
        if (!each->newest)
            continue;
        version *copy = version_copy(&held->blocks, each->newest);
        self->frozen.items[self->frozen.count++] = copy;
        if (!copy || !map_put(&self->frozen_places, each->entity, self->frozen.count - 1))
            return error_fail(problem, "out of memory");
    }
    self->is_frozen = true;
    self->frozen_tick = held->tick;
    self->frozen_complete = complete;
    return compare_if_ready(self, held, problem);
}

bool verifier_take_audit(verifier *self, mirror *held, const control_message *parsed,
                         const void *data, size_t size, error *problem)
{
    if (!control_get_number(&parsed->root, "tick", UINT64_MAX, &self->audit_tick))
        return error_fail(problem, "an audit is malformed");
    if (!array_reserve(&self->audit, size))
        return error_fail(problem, "out of memory");
    memcpy(self->audit.items, data, size);
    self->audit.count = (uint32_t)size;
    return compare_if_ready(self, held, problem);
}

void verifier_free(verifier *self, mirror *held)
{
    verifier_forget(self, held);
    array_free(&self->frozen);
    array_free(&self->shown);
}
