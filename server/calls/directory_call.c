#include "server/calls/directory_call.h"

void listing_put(control_writer *writer, const listing *contents)
{
    msgpack_pack_map(&writer->packer, 4);
    control_put_text_entry(writer, "session", contents->session);
    control_put_text_entry(writer, "label", contents->label);
    control_put_number_entry(writer, "players", contents->players);
    control_put_number_entry(writer, "max_players", contents->max_players);
}

listing listing_get(control_message *parsed, const msgpack_object *map)
{
    return (listing){ call_get_text(parsed, map, "session"), call_get_text(parsed, map, "label"),
                      call_get_number(map, "players"), call_get_number(map, "max_players") };
}

void match_entry_put(control_writer *writer, const match_entry *entry)
{
    msgpack_pack_map(&writer->packer, 11);
    control_put_number_entry(writer, "id", entry->id);
    control_put_text_entry(writer, "pool", entry->pool);
    control_put_number_entry(writer, "players", entry->players);
    control_put_number_entry(writer, "min_players", entry->min_players);
    control_put_number_entry(writer, "seats", entry->seats);
    control_put_text_entry(writer, "party", entry->party);
    control_put_number_entry(writer, "party_size", entry->party_size);
    call_put_integer_entry(writer, "skill", entry->skill);
    call_put_integer_entry(writer, "skill_range", entry->skill_range);
    call_put_integer_entry(writer, "since_ms", entry->since_ms);
    call_put_integer_entry(writer, "deadline_ms", entry->deadline_ms);
}

match_entry match_entry_get(control_message *parsed, const msgpack_object *map)
{
    return (match_entry){ .id = call_get_number(map, "id"),
                          .pool = call_get_text(parsed, map, "pool"),
                          .players = call_get_number(map, "players"),
                          .min_players = call_get_number(map, "min_players"),
                          .seats = call_get_number(map, "seats"),
                          .party = call_get_text(parsed, map, "party"),
                          .party_size = call_get_number(map, "party_size"),
                          .skill = call_get_integer(map, "skill"),
                          .skill_range = call_get_integer(map, "skill_range"),
                          .since_ms = call_get_integer(map, "since_ms"),
                          .deadline_ms = call_get_integer(map, "deadline_ms") };
}
