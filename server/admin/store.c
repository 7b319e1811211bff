/* The routes for the store and the directory. Each makes one call, as a game would. */
#include "server/admin/routes.h"

#include "server/calls/character_call.h"
#include "server/calls/directory_call.h"
#include "server/calls/store_call.h"
#include "server/directory/find_request.h"
#include "server/store/operations/values.h"

#include <math.h>

enum { DEFAULT_PAGE = 100, MAX_PAGE = 500 };

typedef struct store_request {
    service_caller caller;
    uint32_t limit; /* of a page; the store is asked for one more, to see whether there is more */
    json_t *(*to_answer)(api_call *self, const tw_reply *reply);
    void *reply; /* from its arrival until store_render */
    size_t reply_size;
} store_request;

/* Answers. */

static json_t *row_to_json(const tw_row *row)
{
    return json_pack("{so so sI sI so}", "key", text_to_json(row->key, SIZE_MAX), "value",
                     text_to_json(row->value, SIZE_MAX), "version", (json_int_t)row->version,
                     "score", (json_int_t)row->score, "rank",
                     row->rank ? json_integer((json_int_t)row->rank) : json_null());
}

static json_t *collection_to_json(const tw_row *row)
{
    return json_pack("{so sI}", "name", text_to_json(row->key, SIZE_MAX), "scores",
                     (json_int_t)row->rank);
}

static json_t *page_to_json(const api_call *self, const tw_reply *reply, const char *name,
                            json_t *(*to_json)(const tw_row *), bool by_rank)
{
    const store_request *state = self->state;
    json_t *items = json_array(), *next = json_null();
    const tw_row *last = NULL;
    size_t bytes = 0;
    for (uint32_t i = 0; i < reply->row_count && i < state->limit; i++) {
        last = reply->rows[i];
        bytes += store_row_bytes(last);
        json_array_append_new(items, to_json(last));
    }
    if (last && (reply->row_count > state->limit || bytes >= VALUES_PAGE_BYTES))
        next =
            by_rank ? json_integer((json_int_t)last->rank + 1) : text_to_json(last->key, SIZE_MAX);
    return json_pack("{so so}", name, items, "next", next);
}

static json_t *answer_collections(api_call *self, const tw_reply *reply)
{
    return page_to_json(self, reply, "collections", collection_to_json, false);
}

static json_t *answer_values(api_call *self, const tw_reply *reply)
{
    return page_to_json(self, reply, "rows", row_to_json, false);
}

static json_t *answer_ranks(api_call *self, const tw_reply *reply)
{
    return page_to_json(self, reply, "rows", row_to_json, true);
}

static json_t *answer_row(api_call *self, const tw_reply *reply)
{
    if (reply->rows[0]->version != TW_ABSENT)
        return row_to_json(reply->rows[0]);
    api_set_refusal(self, HTTP_NOT_FOUND, "the collection has no key '%s'", reply->rows[0]->key);
    return self->answer;
}

static json_t *answer_character(api_call *self, const tw_reply *reply)
{
    character_row row = character_row_from_reply(reply->rows[0]);
    if (row.version)
        return json_pack("{so sI so}", "session",
                         text_to_json(*row.holder ? row.holder : NULL, SIZE_MAX), "version",
                         (json_int_t)row.version, "value",
                         text_to_json(*row.data ? row.data : NULL, SIZE_MAX));
    api_set_refusal(self, HTTP_NOT_FOUND, "no player with that id has a character");
    return self->answer;
}

static json_t *entry_to_json(const tw_row *row)
{
    return document_read(row->value, strlen(row->value), &(error){ 0 });
}

static json_t *answer_directory(api_call *self, const tw_reply *reply)
{
    return page_to_json(self, reply, "sessions", entry_to_json, false);
}

static json_t *answer_nothing(api_call *self, const tw_reply *reply)
{
    (void)self, (void)reply;
    return json_object();
}

void store_render(api_call *self)
{
    store_request *state = self->state;
    control_message parsed;
    tw_reply reply;
    bool is_parsed = control_parse(&parsed, state->reply, state->reply_size, &(error){ 0 });
    if (!is_parsed || !reply_read(&parsed, &reply))
        api_set_refusal(self, HTTP_INTERNAL_ERROR, "out of memory");
    else if (reply.outcome != TW_SUCCEEDED)
        api_set_refusal(self, reply.conflict ? HTTP_CONFLICT : HTTP_UNAVAILABLE, "%s", reply.error);
    else
        self->answer = state->to_answer(self, &reply);
    if (is_parsed)
        control_free(&parsed);
    free(state->reply);
}

/* Calling the store. */

static void on_reply(void *context, tw_entity id, const message *reply)
{
    (void)id;
    api_call *self = context;
    store_request *state = self->state;
    state->reply = reply ? malloc(reply->size) : NULL;
    if (state->reply)
        memcpy(state->reply, reply->data, state->reply_size = reply->size);
    self->request.done(self->request.context, state->reply ? NULL : "out of memory");
}

/* Frees the writer. */
static void send_call(api_call *self, control_writer *writer, store_request request)
{
    services *all = manager_services(self->sessions);
    store_request *state = api_state(self, sizeof *state);
    if (!all || !state || writer->out_of_memory) {
        api_set_refusal(self, HTTP_UNAVAILABLE, all ? "out of memory" : "the daemon is stopping");
    } else {
        *state = request;
        state->caller = (service_caller){ "(admin)", on_reply, .context = self };
        message item = control_as_message(writer);
        api_await(self, HTTP_INTERNAL_ERROR);
        services_call(all, &state->caller, &item);
    }
    control_writer_free(writer);
}

static void send_step(api_call *self, const tw_store_step *step, store_request request)
{
    control_writer writer = { 0 };
    call_begin(&writer, STORE_SERVICE, 1, STORE_STEPS_KEYS);
    store_call_put_steps(&writer, step, 1);
    send_call(self, &writer, request);
}

/* Arguments. They are checked here too, so that a mistake is told from a store that is failing. */

static bool read_name(api_call *self, const char *key, const char **name)
{
    return argument_text(self, key, name) &&
           ((*name && **name && strlen(*name) <= STORE_MAX_NAME) ||
            api_refuse(self, HTTP_BAD_REQUEST, "'%s' must be 1 to %d bytes", key, STORE_MAX_NAME));
}

static bool read_whole(api_call *self, const char *key, double min, double *number)
{
    return argument_number(self, key, min, (double)VALUES_MAX_SCORE, number) &&
           (isnan(*number) || *number == floor(*number) ||
            api_refuse(self, HTTP_BAD_REQUEST, "'%s' must be a whole number", key));
}

static bool read_key(api_call *self, tw_store_step *step)
{
    double version = 0;
    if (!read_name(self, "collection", &step->collection) || !read_name(self, "key", &step->key) ||
        !read_whole(self, "if_version", TW_ABSENT, &version))
        return false;
    step->if_version = (uint64_t)version;
    return true;
}

static bool check_value(api_call *self, const char *value)
{
    error problem;
    json_t *parsed = document_read(value, strlen(value), &problem);
    bool is_json = parsed;
    json_decref(parsed);
    return is_json || api_refuse(self, HTTP_BAD_REQUEST, "bad 'value': %s", problem.text);
}

static bool read_limit(api_call *self, store_request *request)
{
    request->limit = DEFAULT_PAGE;
    return argument_count(self, "limit", 1, MAX_PAGE, &request->limit);
}

/* Routes. */

void store_collections_begin(api_call *self)
{
    store_request request = { .to_answer = answer_collections };
    const char *after = "";
    if (!argument_text(self, "cursor", &after) || !read_limit(self, &request))
        return;
    control_writer writer = { 0 };
    call_begin(&writer, STORE_SERVICE, 1, 3);
    control_put_text_entry(&writer, "operation", "collections");
    control_put_text_entry(&writer, "after", after);
    control_put_number_entry(&writer, "limit", request.limit + 1);
    send_call(self, &writer, request);
}

void store_values_begin(api_call *self)
{
    store_request request = { .to_answer = answer_values };
    tw_store_step step = { .action = TW_STORE_LIST };
    if (!read_name(self, "collection", &step.collection) ||
        !argument_text(self, "cursor", &step.key) ||
        (step.key && *step.key && !read_name(self, "cursor", &step.key)) ||
        !read_limit(self, &request))
        return;
    step.limit = request.limit + 1;
    send_step(self, &step, request);
}

void store_ranks_begin(api_call *self)
{
    store_request request = { .to_answer = answer_ranks };
    tw_store_step step = { .action = TW_STORE_TOP };
    double first_rank = 1;
    if (!read_name(self, "collection", &step.collection) ||
        !read_whole(self, "cursor", 1, &first_rank) || !read_limit(self, &request))
        return;
    step.first_rank = (uint64_t)first_rank;
    step.limit = request.limit + 1;
    send_step(self, &step, request);
}

void store_get_begin(api_call *self)
{
    tw_store_step step = { .action = TW_STORE_GET };
    if (read_key(self, &step))
        send_step(self, &step, (store_request){ .to_answer = answer_row });
}

void store_put_begin(api_call *self)
{
    tw_store_step step = { .action = TW_STORE_PUT };
    double score = NAN;
    if (!read_key(self, &step) || !argument_text(self, "value", &step.value) ||
        (step.value && *step.value && !check_value(self, step.value)) ||
        !read_whole(self, "score", (double)-VALUES_MAX_SCORE, &score))
        return;
    step.value = step.value && *step.value ? step.value : NULL;
    if (!isnan(score)) {
        step.action = TW_STORE_SET_SCORE;
        step.score = (int64_t)score;
    }
    if (step.value || !isnan(score))
        send_step(self, &step, (store_request){ .to_answer = answer_row });
    else
        api_set_refusal(self, HTTP_BAD_REQUEST, "give a 'value', a 'score' or both");
}

void store_delete_begin(api_call *self)
{
    tw_store_step step = { .action = TW_STORE_DELETE };
    if (read_key(self, &step))
        send_step(self, &step, (store_request){ .to_answer = answer_nothing });
}

void store_character_begin(api_call *self)
{
    character_step step = { .action = CHARACTER_GET };
    if (!read_name(self, "id", &step.id))
        return;
    control_writer writer = { 0 };
    call_begin(&writer, STORE_SERVICE, 1, 2);
    control_put_text_entry(&writer, "operation", CHARACTERS_READ);
    control_put_text(&writer, "transactions");
    msgpack_pack_array(&writer.packer, 1);
    msgpack_pack_array(&writer.packer, 1);
    character_step_put(&writer, &step);
    send_call(self, &writer, (store_request){ .to_answer = answer_character });
}

/* The request as JSON, which the caller frees. NULL if it is refused. */
static char *write_list_request(api_call *self, const char *filter, const char *after,
                                uint32_t limit)
{
    error problem = *ERROR_OUT_OF_MEMORY;
    json_t *request =
        json_pack("{so ss si}", "list", document_read(filter, strlen(filter), &problem), "after",
                  after, "limit", (int)limit);
    char *json = request ? document_write(request, 0) : NULL;
    json_decref(request);
    find_request checked;
    if (json && find_request_read(&checked, json, &problem)) {
        find_request_free(&checked);
        return json;
    }
    api_set_refusal(self, HTTP_BAD_REQUEST, "%s", problem.text);
    free(json);
    return NULL;
}

void directory_begin(api_call *self)
{
    store_request request = { .limit = DEFAULT_PAGE, .to_answer = answer_directory };
    const char *filter = "", *after = "";
    if (!argument_text(self, "filter", &filter) || !argument_text(self, "cursor", &after) ||
        !argument_count(self, "limit", 1, FIND_MAX_LIMIT - 1, &request.limit))
        return;
    char *json = write_list_request(self, *filter ? filter : "{}", after, request.limit + 1);
    if (!json)
        return;
    control_writer writer = { 0 };
    call_begin(&writer, DIRECTORY_SERVICE, 1, 1);
    control_put_text_entry(&writer, "find", json);
    free(json);
    send_call(self, &writer, request);
}
