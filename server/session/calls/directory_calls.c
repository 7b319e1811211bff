/* tw_session_label and tw_find. The host reads the label after each tick. */
#include "server/calls/directory_call.h"
#include "server/ecs/host.h"
#include "server/json/document.h"
#include "server/session/calls/calls.h"

/* Written again, so that it can be put into other JSON as it is. The caller frees it. */
static char *read_label(const char *json, error *problem)
{
    json_t *parsed = document_read(json, strlen(json), problem);
    char *label = json_is_object(parsed) ? document_write(parsed, JSON_SORT_KEYS) : NULL;
    if (parsed && !label)
        error_set(problem, json_is_object(parsed) ? "out of memory" : "it must be an object");
    json_decref(parsed);
    if (!label || strlen(label) <= DIRECTORY_MAX_LABEL)
        return label;
    error_set(problem, "it has %zu bytes of JSON, and the limit is %d", strlen(label),
              DIRECTORY_MAX_LABEL);
    free(label);
    return NULL;
}

bool tw_session_label(tw_world *world, const char *json)
{
    session *self = session_of(world, __func__);
    if (!self)
        return false;
    error problem;
    char *label = json ? read_label(json, &problem) : NULL;
    if (json && !label)
        return ecs_fail(world, "the session's label was refused: %s", problem.text);
    free(self->label);
    self->label = label;
    return true;
}

const char *session_label(const session *self)
{
    return self->label;
}

tw_entity tw_find(tw_world *world, const char *json)
{
    new_call call;
    if (!json)
        return ecs_fail(world, "tw_find needs a request");
    if (!calls_begin(&call, world, __func__, DIRECTORY_SERVICE, 1))
        return 0;
    control_put_text_entry(call.writer, "find", json);
    return calls_send(&call);
}
