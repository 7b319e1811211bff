#include "tests/sim/recovery.h"

static void require(bool holds, const error *problem)
{
    if (holds)
        return;
    fprintf(stderr, "recovery: %s\n", problem->text);
    abort();
}

static save_bytes save_of(tw_world *world)
{
    save_bytes bytes = { 0 };
    error problem;
    save_label label = { .game = "rig" };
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
    self->world = save_of(session_world(live));
    self->exact = self->record.steps;
    self->record.steps = (byte_array){ 0 };
}

void recovery_free(recovery *self)
{
    array_free(&self->world);
    array_free(&self->exact);
    array_free(&self->record.steps);
    array_free(&self->record.secrets);
}

static bool restore(void *context, tw_world *world, error *problem)
{
    return save_restore(context, world, (save_listener){ 0 }, problem);
}

static session *restore_session(const recovery *self, session_config config, error *problem)
{
    save_bytes copy = { 0 };
    require(array_extend(&copy, self->world.count), ERROR_OUT_OF_MEMORY);
    memcpy(copy.items, self->world.items, copy.count);
    save saved;
    require(save_open(&saved, &copy, problem) == SAVE_VALID, problem);
    config.restore = restore;
    config.restore_context = &saved;
    config.exact = self->exact.items;
    config.exact_size = self->exact.count;
    session *restored = session_create(&config, problem);
    save_close(&saved);
    return restored;
}

bool recovery_run_to_the_end(const recovery *self, tw_game game)
{
    game.description_size = sizeof game;
    game.name = "rig";
    error problem;
    session *restored = restore_session(self, (session_config){ .game = &game }, &problem);
    const byte_array *steps = &self->record.steps;
    bool goes_on = restored;
    for (size_t at = 0; goes_on && at < steps->count;)
        goes_on =
            session_replay(restored, steps->items, steps->count, &at, &problem) != REPLAY_FAILED;
    message_batch outbox = { 0 };
    goes_on = goes_on && session_go_live(restored, 1, &problem) &&
              session_tick(restored, 0, &(message_batch){ 0 }, &outbox, &problem);
    message_batch_free(&outbox);
    session_destroy(restored);
    return goes_on;
}

session *recovery_replay(const recovery *self, session_config config, error *problem)
{
    session *restored = restore_session(self, config, problem);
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
    save_bytes bytes = save_of(world);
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
