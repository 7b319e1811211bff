/* The JSON functions of <tickwire/services.h>. */
#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/json/document.h"
#include "server/json/struct_json.h"
#include "server/session/state.h"

static session *session_for(tw_world *world, const char *function, const tw_component *description,
                            const void *data)
{
    session *self = session_of(world, function);
    error problem;
    if (self && (!description || !data))
        ecs_raise(world, "%s needs a description and a struct", function);
    else if (self && !description_check(description, &problem))
        ecs_raise(world, "%s: %s", function, problem.text);
    else
        return self;
    return NULL;
}

/* The session keeps the last text that it gave the game. */
static const char *keep(session *self, char *text, const char *otherwise)
{
    free(self->json_text);
    self->json_text = text;
    self->out_of_memory |= !text;
    return text ? text : otherwise;
}

const char *tw_json_write(tw_world *world, const tw_component *description, const void *data)
{
    session *self = session_for(world, __func__, description, data);
    if (!self)
        return "";
    json_t *object = struct_to_json(&(json_conversion){ .is_lenient = true }, description, data);
    char *text = document_write(object, 0);
    json_decref(object);
    return keep(self, text, "");
}

const char *tw_json_read(tw_world *world, const char *json, const tw_component *description,
                         void *data)
{
    session *self = session_for(world, __func__, description, data);
    if (!self)
        return "tw_json_read was misused";
    json_conversion reading = { .is_lenient = true, .problem = *ERROR_OUT_OF_MEMORY };
    void *copy = malloc((size_t)description->size + 1);
    json_t *object =
        copy ? document_read(json ? json : "", json ? strlen(json) : 0, &reading.problem) : NULL;
    bool is_read = object && struct_from_json(&reading, description,
                                              memcpy(copy, data, description->size), object);
    if (is_read)
        memcpy(data, copy, description->size);
    json_decref(object);
    free(copy);
    return is_read ? NULL : keep(self, strdup(reading.problem.text), "out of memory");
}
