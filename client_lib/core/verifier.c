#include "client_lib/core/verifier.h"

#include "protocol/codec/audit.h"

#include <inttypes.h>

static void free_copy(verifier *self, mirror *source)
{
    for (uint32_t i = 0; i < self->copies.count; i++)
        version_destroy_chain(&source->blocks, self->copies.items[i]);
    array_free(&self->copies);
    map_free(&self->copy_indices);
    self->copy_tick = 0;
}

void verifier_clear(verifier *self, mirror *source)
{
    free_copy(self, source);
    array_free(&self->audit);
    array_free(&self->scratch);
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

static bool component_matches(verifier *self, const catalog *components, const version *state,
                              part cursor, msgpack_object_array expected, error *mismatch)
{
    const tw_component *component = components->components.items[cursor.number].description;
    if (expected.size != 1 + cursor.fields->leaves.count ||
        !is_number(&expected.ptr[0], cursor.number))
        return error_fail(mismatch, "should not have %s, or lacks another component",
                          component->name);
    if (!array_reserve(&self->scratch, component->size))
        return error_fail(mismatch, "could not be compared: out of memory");

    layout_store(cursor.fields, state->words + cursor.word, self->copy_tick - state->tick,
                 self->scratch.items);
    for (uint32_t i = 0; i < cursor.fields->leaves.count; i++) {
        const leaf *each = &cursor.fields->leaves.items[i];
        if (!audit_value_agrees(&expected.ptr[1 + i], each, self->scratch.items)) {
            layout_name_leaf(component, each->offset, mismatch->text, sizeof mismatch->text);
            return error_fail(mismatch, "has a wrong %s", mismatch->text);
        }
    }
    return true;
}

static bool state_matches(verifier *self, const catalog *components, const version *state,
                          const msgpack_object *expected, error *mismatch)
{
    if (!is_number(&expected[AUDIT_PARENT], state->parent))
        return error_fail(mismatch, "has the wrong parent");

    msgpack_object_array list = items_of(&expected[AUDIT_COMPONENTS]);
    uint32_t count = 0;
    for (part cursor = part_first(components, state); cursor.number != PART_END;
         cursor = part_next(components, state, cursor), count++)
        if (!component_matches(self, components, state, cursor,
                               items_of(count < list.size ? &list.ptr[count] : NULL), mismatch))
            return false;
    return count == list.size || error_fail(mismatch, "lacks a component");
}

static void compare_entity(verifier *self, const catalog *components,
                           const msgpack_object *expected)
{
    tw_entity id = expected[AUDIT_ID].via.u64;
    uint32_t index = map_get(&self->copy_indices, id);
    const version *state = index == MAP_ABSENT ? NULL : self->copies.items[index];
    map_remove(&self->copy_indices, id);

    bool current = state && is_number(&expected[AUDIT_TICK], state->tick) &&
                   is_number(&expected[AUDIT_OWNED], state->audience == AUDIENCE_OWNER);
    if (!current && !self->copy_is_complete)
        return; /* The client knows that a newer version may be lost or held back. */

    error mismatch = { .text = "is missing or out of date in a complete mirror" };
    self->status->verified++;
    if (current && state_matches(self, components, state, expected, &mismatch))
        return;
    self->status->mismatches++;
    error_set(&self->mismatch, "at tick %" PRIu64 ", entity %#" PRIx64 " %s", self->copy_tick, id,
              mismatch.text);
}

static bool compare_audit(verifier *self, const catalog *components, const msgpack_object *audit,
                          error *problem)
{
    msgpack_object_array entities = items_of(control_find(audit, "entities", MSGPACK_OBJECT_ARRAY));
    for (uint32_t i = 0; i < entities.size; i++) {
        msgpack_object_array expected = items_of(&entities.ptr[i]);
        if (expected.size < AUDIT_ITEMS ||
            expected.ptr[AUDIT_ID].type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return error_fail(problem, "an audit is malformed");
        compare_entity(self, components, expected.ptr);
    }

    uint64_t whole = 0;
    uint32_t extra = self->copy_indices.count;
    if (control_get_number(audit, "whole", 1, &whole) && whole && self->copy_is_complete && extra) {
        self->status->verified += extra;
        self->status->mismatches += extra;
        error_set(&self->mismatch,
                  "at tick %" PRIu64 ", a complete mirror held %u entities too many",
                  self->copy_tick, extra);
    }
    return true;
}

static bool compare_if_ready(verifier *self, mirror *source, error *problem)
{
    if (!self->copy_tick || !self->audit.count || self->audit_tick != self->copy_tick)
        return true;
    control_message parsed;
    if (!control_parse(&parsed, self->audit.items, self->audit.count, problem))
        return false;
    bool compared = compare_audit(self, &source->components, &parsed.root, problem);
    control_free(&parsed);
    verifier_clear(self, source);
    return compared;
}

bool verifier_copy_mirror(verifier *self, mirror *source, bool complete, error *problem)
{
    free_copy(self, source);
    for (uint32_t handle = 0; handle < source->entries.count; handle++) {
        const mirror_entry *each = &source->entries.items[handle];
        if (!each->newest)
            continue;
        version *copy = version_copy(&source->blocks, each->newest);
        if (!copy || !map_put(&self->copy_indices, each->entity, self->copies.count) ||
            !array_push(&self->copies, copy))
            return error_fail(problem, "out of memory");
    }
    self->copy_tick = source->tick;
    self->copy_is_complete = complete;
    return compare_if_ready(self, source, problem);
}

bool verifier_receive_audit(verifier *self, mirror *source, const control_message *parsed,
                            const void *data, size_t size, error *problem)
{
    if (!control_get_number(&parsed->root, "tick", UINT64_MAX, &self->audit_tick))
        return error_fail(problem, "an audit is malformed");
    if (!array_reserve(&self->audit, size))
        return error_fail(problem, "out of memory");
    memcpy(self->audit.items, data, size);
    self->audit.count = (uint32_t)size;
    return compare_if_ready(self, source, problem);
}
