#include "server/calls/character_call.h"

void character_step_put(control_writer *writer, const character_step *step)
{
    msgpack_pack_map(&writer->packer, 5);
    control_put_number_entry(writer, "action", step->action);
    control_put_text_entry(writer, "id", step->id);
    control_put_number_entry(writer, "if_version", step->if_version);
    control_put_text_entry(writer, "holder", step->holder ? step->holder : "");
    control_put_text_entry(writer, "data", step->data ? step->data : "");
}

character_step character_step_get(control_message *parsed, const msgpack_object *map)
{
    return (character_step){ .action = (character_action)call_get_number(map, "action"),
                             .id = call_get_text(parsed, map, "id"),
                             .if_version = call_get_number(map, "if_version"),
                             .holder = call_get_text(parsed, map, "holder"),
                             .data = call_get_text(parsed, map, "data") };
}
