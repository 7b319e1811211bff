#include "tests/sim/recovery.h"

static void require(bool holds, const error *problem)
{
    if (holds)
        return;
    fprintf(stderr, "recovery: %s\n", problem->text);
    abort();
}

static save_bytes save_of(tw_world *world, const byte_array *exact)
{
    save_bytes bytes = { 0 };
    error problem;
    save_label label = { "rig", .exact = exact->items, .exact_size = exact->count };
    require(save_capture(world, &label, &bytes, &problem), &problem);
    save_finish(&bytes);
    return bytes;
}

void recovery_checkpoint(recovery *self, session *live)
{
    error problem;
    recovery_free(self);
    require(session_record_start(live, &self->record, &problem) &&
                session_capture(live, &self->record, &problem),
            &problem);
    self->checkpoint = save_of(session_world(live), &self->record.steps);
    self->record.steps.count = 0;
}

void recovery_free(recovery *self)
{
    array_free(&self->checkpoint);
    array_free(&self->record.steps);
    array_free(&self->record.secrets);
}

static bool restore(void *context, tw_world *world, error *problem)
{
    return save_restore(context, world, (save_listener){ 0 }, problem);
}

session *recovery_restore(const recovery *self, session_config config, error *problem)
{
    save_bytes copy = { 0 };
    require(array_extend(&copy, self->checkpoint.count), ERROR_OUT_OF_MEMORY);
    memcpy(copy.items, self->checkpoint.items, copy.count);
    save saved;
    require(save_open(&saved, &copy, problem) == SAVE_VALID, problem);
    config.restore = restore;
    config.restore_context = &saved;
    config.exact = saved.label.exact;
    config.exact_size = saved.label.exact_size;
    session *restored = session_create(&config, problem);
    save_close(&saved);
    return restored;
}

session *recovery_replay(const recovery *self, session_config config, error *problem)
{
    session *restored = recovery_restore(self, config, problem);
    const byte_array *steps = &self->record.steps, *secrets = &self->record.secrets;
    require(!restored || session_give_secrets(restored, secrets->items, secrets->count),
            ERROR_OUT_OF_MEMORY);
    for (size_t cursor = 0; restored && cursor < steps->count;) {
        if (session_replay(restored, steps->items, steps->count, &cursor, problem) != REPLAY_SAME) {
            session_destroy(restored);
            return NULL;
        }
    }
    return restored;
}

static void open_save_of(tw_world *world, save *opened)
{
    error problem;
    save_bytes bytes = save_of(world, &(byte_array){ 0 });
    require(save_open(opened, &bytes, &problem) == SAVE_VALID, &problem);
}

bool recovery_rows_are_equal(tw_world *one, tw_world *other)
{
    save a, b;
    open_save_of(one, &a);
    open_save_of(other, &b);
    bool are_equal = a.components.count == b.components.count;
    for (uint32_t i = 0; are_equal && i < a.components.count; i++) {
        save_numbers left = a.components.items[i].entities, right = b.components.items[i].entities;
        are_equal = left.count == right.count &&
                    memcmp(left.bytes, right.bytes, (size_t)left.count * 4) == 0;
    }
    save_close(&a);
    save_close(&b);
    return are_equal;
}
