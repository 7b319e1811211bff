#include "server/hosting/lookups.h"

#include "protocol/schema/description.h"
#include "server/directory/find_request.h"

enum { MAX_LOOKUPS = 4096 };

_Static_assert((int)FIND_MAX_BYTES == (int)HELLO_MAX_FIND, "a hello holds any request");

typedef struct lookup {
    directory *owner;
    uint32_t connection;
    bool is_list;
} lookup;

/* What a client may ask. */

static const char *const *client_settings(const session_manager *manager)
{
    const tw_game *given = manager->code->description;
    tw_game game = { 0 };
    description_upgrade(&game, sizeof game, given, given->description_size);
    return game.client_settings;
}

bool lookups_may_create(const session_manager *manager, const admission *request)
{
    return !*request->find && (request->scope == SCOPE_ONE_SESSION ||
                               (request->scope == SCOPE_GUEST && !client_settings(manager)));
}

static bool check_ticket(const admission *request, const find_request *wanted, error *refusal)
{
    const char *own = *request->session ? request->session : DEFAULT_SESSION_NAME;
    return request->scope != SCOPE_ONE_SESSION || wanted->kind == FIND_LIST ||
           strcmp(wanted->session, own) == 0 ||
           error_fail_as(refusal, TW_CAUSE_TICKET, "the ticket is only for the session %s", own);
}

static bool check_request(const session_manager *manager, const find_request *wanted,
                          error *refusal)
{
    if (wanted->kind == FIND_CANCEL)
        return error_fail(refusal, "a client leaves the match queue by closing");
    if (wanted->kind != FIND_CREATE && wanted->kind != FIND_MATCH)
        return true;
    if (!client_settings(manager))
        return error_fail_as(refusal, TW_CAUSE_REFUSED,
                             "the game does not let clients create sessions: it has no "
                             "client_settings");
    if (wanted->party_size > 1 && !*wanted->party)
        return error_fail(refusal, "a 'party_size' needs a 'party' that its members share");
    return find_request_check_settings(wanted, client_settings(manager), refusal);
}

static bool check_capacity(const session_manager *manager, error *refusal)
{
    if (manager->drain_deadline_us)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE, "the server is draining");
    return manager->directory->lookups < MAX_LOOKUPS ||
           error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                         "too many clients are looking for a session (the limit is %d)",
                         MAX_LOOKUPS);
}

/* The request, with the skill that the backend vouches for. The caller frees it. */
static char *rewrite(const admission *request, const find_request *wanted)
{
    json_t *data = document_read(request->join.data, strlen(request->join.data), &(error){ 0 });
    json_t *skill = json_object_get(data, "skill");
    bool is_overridden = wanted->kind == FIND_MATCH && json_is_number(skill);
    bool failed = is_overridden && json_object_set(wanted->root, "skill", skill) != 0;
    json_decref(data);
    if (failed)
        return NULL;
    return is_overridden ? document_write(wanted->root, 0) : strdup(request->find);
}

/* The result. */

/* A JSON array of the rows' values. The caller frees it. */
static char *join_entries(const tw_reply *reply)
{
    size_t size = sizeof "[]", length = 0;
    for (uint32_t i = 0; i < reply->row_count; i++)
        size += strlen(reply->rows[i]->value) + 1;
    char *text = malloc(size);
    for (uint32_t i = 0; text && i < reply->row_count; i++)
        length += (size_t)snprintf(text + length, size - length, "%c%s", i ? ',' : '[',
                                   reply->rows[i]->value);
    if (text)
        snprintf(text + length, size - length, "%s", length ? "]" : "[]");
    return text;
}

static void on_reply(void *context, const tw_reply *reply)
{
    lookup *self = context;
    char *found = reply->outcome == TW_SUCCEEDED ? join_entries(reply) : NULL;
    lookup_result result = { found, found && !self->is_list ? reply->body : NULL,
                             .goodbye = { "the sessions have been listed", TW_CAUSE_LISTED } };
    if (!found)
        error_fail_as(&result.goodbye, reply->status, "%s",
                      *reply->error ? reply->error : "the server is out of memory");
    self->owner->lookups--;
    if (self->owner->manager->net)
        net_finish_lookup(self->owner->manager->net, self->connection, &result);
    free(found);
    free(self);
}

static bool ask_directory(directory *owner, const admission *request, const find_request *wanted,
                          error *refusal)
{
    char *json = rewrite(request, wanted);
    lookup *started = json ? malloc(sizeof *started) : NULL;
    if (started) {
        *started = (lookup){ owner, request->connection, wanted->kind == FIND_LIST };
        control_writer *writer = own_calls_begin(&owner->calls, DIRECTORY_SERVICE, 3);
        control_put_text_entry(writer, "find", json);
        control_put_number_entry(writer, "connection", request->connection);
        control_put_text_entry(writer, "player", request->join.id);
        owner->lookups++;
        own_calls_send(&owner->calls, "(clients)", on_reply, started);
    }
    free(json);
    return started || error_fail(refusal, "the server is out of memory");
}

bool lookups_start(void *context, const admission *request, const char **waiting, error *refusal)
{
    session_manager *manager = context;
    find_request wanted;
    if (!*request->find)
        return true;
    bool started = find_request_read(&wanted, request->find, refusal) &&
                   check_ticket(request, &wanted, refusal) &&
                   check_request(manager, &wanted, refusal) && check_capacity(manager, refusal) &&
                   ask_directory(manager->directory, request, &wanted, refusal);
    *waiting = wanted.kind == FIND_MATCH ? "waiting for a match" : "looking for the session";
    manager->totals.refusals += !started;
    find_request_free(&wanted);
    return started;
}
