#include "server/admin/api_call.h"

#include "common/base/text.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Running. */

static bool is_refused(const api_call *self)
{
    return self->status >= HTTP_BAD_REQUEST;
}

static void serialize_answer(api_call *self)
{
    static const char no_memory[] = "{\"error\":\"out of memory\"}";
    size_t digits = self->has_doubles ? 17 : 9;
    self->text = json_dumps(self->answer, JSON_COMPACT | JSON_REAL_PRECISION(digits));
    json_decref(self->answer);
    self->answer = NULL;
    self->status = self->text ? self->status : HTTP_INTERNAL_ERROR;
    self->content_type = "application/json";
    self->bytes = self->text ? self->text : no_memory;
    self->size = strlen(self->bytes);
}

void api_respond(api_call *self)
{
    if (!self->content_type)
        serialize_answer(self);
    self->on_response(self);
}

static void render(uv_work_t *work)
{
    api_call *self = work->data;
    if (self->route->render && !is_refused(self))
        self->route->render(self);
    if (!self->content_type)
        serialize_answer(self);
}

static void after_render(uv_work_t *work, int status)
{
    (void)status;
    api_respond(work->data);
}

static bool run_job(void *context, session_runner *runner)
{
    api_call *self = context;
    self->runner = runner;
    return !self->route->job || self->route->job(self, runner->session) || is_refused(self);
}

static void finish(void *context, const char *failure)
{
    api_call *self = context;
    if (failure)
        api_set_refusal(self, self->failure_status, "%s", failure);
    else if (self->route->end && !is_refused(self))
        self->route->end(self);

    self->work.data = self;
    if (self->content_type)
        api_respond(self);
    else
        uv_queue_work(self->work.loop, &self->work, render, after_render);
}

host_request *api_await(api_call *self, unsigned failure_status)
{
    assert(!self->request.done); /* a call waits for at most one request */
    self->failure_status = failure_status;
    self->request = (host_request){ .run = run_job, .done = finish, .context = self };
    return &self->request;
}

void api_run(api_call *self)
{
    self->status = HTTP_OK;
    if (*self->session && api_host(self) && strcmp(self->route->method, "GET") != 0)
        host_keep(api_host(self));
    if (*self->session && !api_host(self) && !self->route->allows_dormant)
        api_set_refusal(self, HTTP_NOT_FOUND, "no session named '%s' is running", self->session);
    else if (self->route->begin)
        self->route->begin(self);

    if (self->request.done)
        return;
    if (self->route->job && !is_refused(self))
        host_run_job(api_host(self), api_await(self, HTTP_UNAVAILABLE));
    else
        finish(self, NULL);
}

void api_free(api_call *self)
{
    json_decref(self->arguments);
    json_decref(self->answer);
    free(self->state);
    free(self->text);
}

void api_set_refusal(api_call *self, unsigned status, const char *format, ...)
{
    assert(status >= HTTP_BAD_REQUEST);
    char raw[512], printable[sizeof raw];
    FORMAT_ARGUMENTS(raw, format);
    text_copy_printable(printable, sizeof printable, raw, strlen(raw));

    json_decref(self->answer);
    self->answer = json_pack("{ss}", "error", printable);
    self->status = status;
}

void *api_state(api_call *self, size_t size)
{
    if (!self->state)
        self->state = calloc(1, size);
    if (!self->state)
        api_set_refusal(self, HTTP_INTERNAL_ERROR, "out of memory");
    return self->state;
}

/* Arguments. */

static const json_t *argument(const api_call *self, const char *key)
{
    const json_t *value = json_object_get(self->arguments, key);
    return json_is_null(value) ? NULL : value;
}

bool argument_text(api_call *self, const char *key, const char **text)
{
    const json_t *value = argument(self, key);
    if (value && !json_is_string(value))
        return api_refuse(self, HTTP_BAD_REQUEST, "'%s' must be a string", key);
    *text = value ? json_string_value(value) : *text;
    return true;
}

bool argument_flag(api_call *self, const char *key, bool *flag)
{
    const json_t *value = argument(self, key);
    const char *word = json_is_string(value) ? json_string_value(value) : "";
    if (json_is_true(value) || strcmp(word, "true") == 0)
        *flag = true;
    else if (json_is_false(value) || strcmp(word, "false") == 0)
        *flag = false;
    else if (value)
        return api_refuse(self, HTTP_BAD_REQUEST, "'%s' must be true or false", key);
    return true;
}

static double to_number(const json_t *value)
{
    if (!json_is_string(value))
        return json_is_number(value) ? json_number_value(value) : NAN;
    char *end;
    double number = strtod(json_string_value(value), &end);
    return *end || !json_string_length(value) ? NAN : number;
}

bool argument_number(api_call *self, const char *key, double min, double max, double *number)
{
    const json_t *value = argument(self, key);
    if (!value)
        return true;
    *number = to_number(value);
    return (*number >= min && *number <= max) ||
           api_refuse(self, HTTP_BAD_REQUEST, "'%s' must be a number from %.10g to %.10g", key, min,
                      max);
}

bool argument_count(api_call *self, const char *key, uint32_t min, uint32_t max, uint32_t *count)
{
    double number = *count;
    if (!argument_number(self, key, min, max, &number) || number != floor(number))
        return api_refuse(self, HTTP_BAD_REQUEST, "'%s' must be a whole number from %u to %u", key,
                          min, max);
    *count = (uint32_t)number;
    return true;
}

bool argument_entity(api_call *self, const char *key, tw_entity *entity)
{
    const json_t *value = argument(self, key);
    return !value || (json_is_string(value) && entity_parse(json_string_value(value), entity)) ||
           api_refuse(self, HTTP_BAD_REQUEST, "'%s' must be an entity's id, as a string of digits",
                      key);
}

bool entity_parse(const char *text, tw_entity *entity)
{
    errno = 0;
    *entity = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && !errno;
}

id_text entity_digits(tw_entity entity)
{
    id_text digits;
    snprintf(digits.text, sizeof digits.text, "%" PRIu64, entity);
    return digits;
}

bool api_edit(api_call *self, session *game, edit *change)
{
    error problem;
    if (session_edit(game, change, &problem))
        return true;
    api_set_refusal(self, HTTP_CONFLICT, "%s", problem.text);
    return false;
}
