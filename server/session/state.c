#include "server/session/state.h"

#include "protocol/codec/welcome.h"
#include "protocol/schema/description.h"
#include "server/ecs/host.h"

enum { MAX_LINES_PER_SECOND = 100 };

session *session_of(tw_world *world, const char *function)
{
    if (ecs_in_parallel(world))
        ecs_raise(world, "%s cannot be called from a parallel system", function);
    else if (!ecs_host(world))
        ecs_raise(world, "%s needs a world that a session hosts", function);
    else
        return ecs_host(world);
    return NULL;
}

void session_set_stop_reason(session *self, enum tw_stop_reason reason)
{
    if (self->stop_reason != TW_STOP_NONE)
        return;
    if (self->config.dry_run)
        self->stop_reason = TW_STOP_DRY_RUN;
    else
        self->stop_reason = self->stage == STAGE_BROKEN ? TW_STOP_FAILED : reason;
}

void session_log(session *self, session_log_level level, const char *line)
{
    uint64_t second = tw_world_tick(self->world) / self->options.tick_rate;
    if (self->log_second != second)
        self->lines_logged = 0;
    self->log_second = second;
    if (!self->config.log || self->lines_logged > MAX_LINES_PER_SECOND)
        return;
    if (self->lines_logged++ < MAX_LINES_PER_SECOND)
        self->config.log(self->config.context, level, line);
    else
        self->config.log(self->config.context, SESSION_WARNING,
                         "the game logs too much; the rest of this second is left out");
}

void session_send_written(session *self, uint32_t connection)
{
    message item = control_as_message(&self->writer);
    item.connection = connection;
    self->out_of_memory |= self->writer.out_of_memory || !message_batch_add(self->outbox, &item);
}

void session_send_close(session *self, message_kind kind, uint32_t connection, const error *reason)
{
    self->out_of_memory |= !message_batch_add_reason(self->outbox, kind, connection, reason);
}

void session_send_welcome(session *self, subscription *to, welcome *contents)
{
    contents->player = to->player;
    contents->features = to->features;
    contents->schema_id = self->schema_id;
    contents->grace_ms = (uint32_t)(self->options.grace_seconds * 1000);
    contents->snapshot_interval = self->snapshot_interval;
    snprintf(contents->session, sizeof contents->session, "%s",
             self->config.name ? self->config.name : "");
    welcome_write(&self->writer, contents, &self->schema);
    session_send_written(self, to->connection);
    to->welcome_tick = contents->tick;
    to->welcome_size = self->writer.bytes.count;
}

void *session_allocate_value(session *self, const tw_component *description)
{
    size_t size = (description->size / DESCRIPTION_MAX_ALIGNMENT + 1) * DESCRIPTION_MAX_ALIGNMENT;
    void *value = aligned_alloc(DESCRIPTION_MAX_ALIGNMENT, size);
    self->out_of_memory |= !value;
    return value ? memset(value, 0, size) : NULL;
}
