#include "server/calls/store_call.h"

#include "protocol/schema/description.h"

bool store_step_accept(tw_store_step *step, const void *given, size_t size, error *problem)
{
    if (!description_upgrade(step, sizeof *step, given, size))
        return error_fail(problem, "a step of tw_store " DESCRIPTION_IS_TOO_NEW);
    if (step->action > TW_STORE_TOP)
        return error_fail(problem, "tw_store has no such .action");
    if (!step->collection)
        return error_fail(problem, "tw_store needs a .collection");
    if (store_action_pages(step->action))
        return !step->if_version || error_fail(problem, "tw_store takes no .if_version for a page");
    if (!step->key)
        return error_fail(problem, "tw_store needs a .key");
    if (step->action == TW_STORE_PUT && !step->value)
        return error_fail(problem, "TW_STORE_PUT needs a .value");
    if (step->action == TW_STORE_GET && step->value)
        return error_fail(problem, "TW_STORE_GET, the default action, takes no .value");
    return step->action >= TW_STORE_SET_SCORE || !step->score ||
           error_fail(problem, "tw_store takes a .score only with an action that sets one");
}

static void put_step(control_writer *writer, const tw_store_step *step)
{
    msgpack_pack_map(&writer->packer, step->value ? 8 : 7);
    control_put_number_entry(writer, "action", step->action);
    control_put_text_entry(writer, "collection", step->collection);
    control_put_text_entry(writer, "key", step->key ? step->key : "");
    control_put_number_entry(writer, "if_version", step->if_version);
    call_put_integer_entry(writer, "score", step->score);
    control_put_number_entry(writer, "first_rank", step->first_rank);
    control_put_number_entry(writer, "limit", step->limit);
    if (step->value)
        control_put_text_entry(writer, "value", step->value);
}

void store_call_put_steps(control_writer *writer, const tw_store_step *steps, uint32_t count)
{
    bool writes = false;
    control_put_text(writer, "steps");
    msgpack_pack_array(&writer->packer, count);
    for (uint32_t i = 0; i < count; i++) {
        put_step(writer, &steps[i]);
        writes |= store_action_writes(steps[i].action);
    }
    control_put_text_entry(writer, "operation", writes ? "write" : "read");
}

tw_store_step store_call_get_step(control_message *parsed, const msgpack_object *map)
{
    bool has_value = control_find(map, "value", MSGPACK_OBJECT_STR);
    return (tw_store_step){ .action = call_get_number(map, "action"),
                            .collection = call_get_text(parsed, map, "collection"),
                            .key = call_get_text(parsed, map, "key"),
                            .value = has_value ? call_get_text(parsed, map, "value") : NULL,
                            .if_version = call_get_number(map, "if_version"),
                            .score = call_get_integer(map, "score"),
                            .first_rank = call_get_number(map, "first_rank"),
                            .limit = call_get_number(map, "limit") };
}
