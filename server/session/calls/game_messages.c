#include "server/session/calls/game_messages.h"

#include "protocol/schema/description.h"
#include "server/calls/game_message.h"
#include "server/ecs/host.h"
#include "server/json/document.h"
#include "server/json/struct_json.h"
#include "server/session/callbacks.h"

enum { MAX_TOPICS = 65536 };

const tw_component *session_message_kind(const session *self, const char *name)
{
    for (const tw_component *const *kind = self->game.messages; kind && *kind; kind++)
        if (strcmp((*kind)->name, name) == 0)
            return *kind;
    return NULL;
}

bool game_messages_check_kinds(const session *self, error *problem)
{
    for (const tw_component *const *kind = self->game.messages; kind && *kind; kind++) {
        if (!description_check(*kind, problem))
            return false;
        if (session_message_kind(self, (*kind)->name) != *kind)
            return error_fail(problem, "two of the game's messages are named %s", (*kind)->name);
    }
    return true;
}

static bool deliver(session *self, const game_message *contents, error *problem)
{
    const tw_component *kind = session_message_kind(self, contents->kind);
    if (!kind)
        return error_fail(problem, "the game has no such message");
    json_conversion reading = { .is_lenient = true, .problem = *ERROR_OUT_OF_MEMORY };
    json_t *fields = document_read(contents->value, strlen(contents->value), &reading.problem);
    void *data = fields ? session_allocate_value(self, kind) : NULL;
    bool is_read = data && struct_from_json(&reading, kind, data, fields);
    if (is_read)
        callbacks_message(self, &(tw_message){ kind, data, contents->sender, contents->topic });
    json_decref(fields);
    free(data);
    *problem = reading.problem;
    return is_read;
}

static bool wants(const session *self, const char *topic)
{
    return !*topic || map_get(&self->topics, topic_hash(topic)) != MAP_ABSENT;
}

void game_messages_handle(session *self, const message *item)
{
    control_message parsed;
    error problem;
    if (control_parse(&parsed, item->data, item->size, &problem)) {
        game_message contents = game_message_read(&parsed);
        if (!parsed.out_of_memory && wants(self, contents.topic) &&
            !deliver(self, &contents, &problem)) {
            error_set(&problem, "dropped a %.63s from the session %.63s: %s", contents.kind,
                      contents.sender, problem.text);
            session_log(self, SESSION_WARNING, problem.text);
        }
        control_free(&parsed);
    }
    self->out_of_memory |= parsed.out_of_memory;
}

bool tw_topic_subscribe(tw_world *world, const char *topic)
{
    session *self = session_of(world, __func__);
    if (!self || !topic)
        return self && ecs_fail(world, "tw_topic_subscribe needs a topic");
    uint64_t hash = topic_hash(topic);
    if (self->topics.count == MAX_TOPICS && map_get(&self->topics, hash) == MAP_ABSENT)
        return ecs_fail(world, "a session can subscribe to %d topics", MAX_TOPICS);
    self->topic_mask |= topic_bit(hash);
    return map_put(&self->topics, hash, 0) || ecs_out_of_memory(world);
}

bool tw_topic_unsubscribe(tw_world *world, const char *topic)
{
    session *self = session_of(world, __func__);
    if (!self || !topic)
        return self && ecs_fail(world, "tw_topic_unsubscribe needs a topic");
    if (map_get(&self->topics, topic_hash(topic)) != MAP_ABSENT)
        map_remove(&self->topics, topic_hash(topic));
    if (!self->topics.count)
        self->topic_mask = 0;
    return true;
}
