#include "server/calls/game_message.h"

#include "common/base/random.h"

void game_message_write(control_writer *writer, const game_message *contents)
{
    control_begin(writer, "message", 4);
    control_put_text_entry(writer, "sender", contents->sender);
    control_put_text_entry(writer, "topic", contents->topic);
    control_put_text_entry(writer, "kind", contents->kind);
    control_put_text_entry(writer, "value", contents->value);
}

game_message game_message_read(control_message *parsed)
{
    const msgpack_object *map = &parsed->root;
    return (game_message){ call_get_text(parsed, map, "sender"),
                           call_get_text(parsed, map, "topic"), call_get_text(parsed, map, "kind"),
                           call_get_text(parsed, map, "value") };
}

uint64_t topic_hash(const char *topic)
{
    return random_hash(0, topic, strlen(topic)) | 1;
}
