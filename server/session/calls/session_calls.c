/* The calls that concern other sessions. server/hosting/session_service.h gives their keys. */
#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/session/calls/calls.h"

tw_entity tw_session_create_sized(tw_world *world, const tw_new_session *wanted, size_t size)
{
    tw_new_session known = { 0 };
    new_call call;
    if (wanted && !description_upgrade(&known, sizeof known, wanted, size))
        return ecs_fail(world, "the argument of tw_session_create " DESCRIPTION_IS_TOO_NEW);
    if (!calls_begin(&call, world, "tw_session_create", "sessions", known.name ? 3 : 2))
        return 0;
    control_put_text_entry(call.writer, "operation", "create");
    call_put_texts_entry(call.writer, "settings", known.settings);
    if (known.name)
        control_put_text_entry(call.writer, "session", known.name);
    return calls_send(&call);
}

/* The operation's address is under `key`. */
static tw_entity send_message(tw_world *world, const char *function, const char *operation,
                              const char *key, const char *address, const tw_component *kind,
                              const void *data)
{
    const session *self = session_of(world, function);
    if (!self)
        return 0;
    if (!address || !kind || !data)
        return ecs_fail(world, "%s needs a %s, a kind of message and its data", function, key);
    if (!kind->name || session_message_kind(self, kind->name) != kind)
        return ecs_fail(world, "%s is not among the game's messages",
                        kind->name ? kind->name : "the kind");
    new_call call;
    if (!calls_begin(&call, world, function, "sessions", 4))
        return 0;
    control_put_text_entry(call.writer, "operation", operation);
    control_put_text_entry(call.writer, key, address);
    control_put_text_entry(call.writer, "kind", kind->name);
    control_put_text_entry(call.writer, "value", tw_json_write(world, kind, data));
    return calls_send(&call);
}

tw_entity tw_message_send(tw_world *world, const char *session_name, const tw_component *kind,
                          const void *data)
{
    return send_message(world, __func__, "send", "session", session_name, kind, data);
}

tw_entity tw_message_publish(tw_world *world, const char *topic, const tw_component *kind,
                             const void *data)
{
    return send_message(world, __func__, "publish", "topic", topic, kind, data);
}
