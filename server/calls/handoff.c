#include "server/calls/handoff.h"

typedef struct member {
    const char *key;
    size_t offset;
} member;

/* clang-format off */
#define MEMBER(name) { #name, offsetof(handoff_player, name) }
/* clang-format on */

static const member texts[] = { MEMBER(id), MEMBER(name), MEMBER(data), MEMBER(character) };
static const member numbers[] = {
    MEMBER(entity),       MEMBER(version),    MEMBER(has_row),   MEMBER(login),
    MEMBER(transfers),    MEMBER(connection), MEMBER(transport), MEMBER(max_packet_size),
    MEMBER(is_connected), MEMBER(verify),
};

static void put_text(control_writer *writer, const char *key, const char *text)
{
    control_put_text_entry(writer, key, text ? text : "");
}

static void put_handoff_player(control_writer *writer, const handoff_player *player)
{
    const char *base = (const char *)player;
    msgpack_pack_map(&writer->packer,
                     COUNT_OF(texts) + COUNT_OF(numbers) + features_entry_count(player->features));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        put_text(writer, texts[i].key, *(const char *const *)(base + texts[i].offset));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        control_put_number_entry(writer, numbers[i].key,
                                 *(const uint64_t *)(base + numbers[i].offset));
    features_put(writer, player->features);
}

static void get_handoff_player(control_message *parsed, const msgpack_object *map,
                               handoff_player *player)
{
    char *base = (char *)player;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *(const char **)(base + texts[i].offset) = call_get_text(parsed, map, texts[i].key);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *(uint64_t *)(base + numbers[i].offset) = call_get_number(map, numbers[i].key);
    player->features = features_get(map);
}

void handoff_write(control_writer *writer, const handoff *contents)
{
    control_put_number_entry(writer, "kind", contents->kind);
    control_put_number_entry(writer, "transfer", contents->transfer);
    put_text(writer, "session", contents->session);
    put_text(writer, "error", contents->error);
    control_put_text(writer, "players");
    msgpack_pack_array(&writer->packer, contents->count);
    for (uint32_t i = 0; i < contents->count; i++)
        put_handoff_player(writer, &contents->players[i]);
}

bool handoff_read(control_message *parsed, handoff *contents)
{
    const msgpack_object *map = &parsed->root;
    const msgpack_object *list = control_find(map, "players", MSGPACK_OBJECT_ARRAY);
    uint64_t kind;
    if (!list || !control_get_number(map, "kind", HANDOFF_KINDS - 1, &kind))
        return false;
    uint32_t count = list->via.array.size;
    *contents = (handoff){ .kind = (handoff_kind)kind,
                           .transfer = call_get_number(map, "transfer"),
                           .session = call_get_text(parsed, map, "session"),
                           .error = call_get_text(parsed, map, "error"),
                           .players = call_allocate(parsed, (count + 1) * sizeof(handoff_player)),
                           .count = count };
    if (!contents->players)
        return false;
    /* The extra one is empty, so code for a single player need not check the count. */
    for (uint32_t i = 0; i <= count; i++)
        get_handoff_player(parsed, i < count ? &list->via.array.ptr[i] : list,
                           &contents->players[i]);
    return !parsed->out_of_memory;
}
