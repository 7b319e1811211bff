#include "server/hosting/finding/client_lookup.h"

#include "common/cli/clock.h"
#include "protocol/schema/description.h"
#include "server/directory/find_request.h"
#include "server/hosting/fleet/placement.h"
#include "server/hosting/fleet/redirects.h"

/* No session can have this name. */
#define CALLER "(clients)"

enum { MAX_LOOKUPS = 4096 };

_Static_assert((int)FIND_MAX_BYTES == (int)HELLO_MAX_FIND, "a hello holds any request");

typedef struct lookup {
    directory *owner;
    uint32_t connection;
    uint64_t address, guest_address;
    bool is_list, is_resume, is_guess;
    char *found; /* optional */
    char session[TW_MAX_NAME + 1];
} lookup;

/* What a client may ask. */

static tw_game current_game(const session_manager *manager)
{
    const tw_game *given = manager->code->description;
    tw_game game = { 0 };
    description_upgrade(&game, sizeof game, given, given->description_size);
    return game;
}

static bool lets_clients(const session_manager *manager, const char *way)
{
    const char *const *ways = current_game(manager).client_sessions;
    if (!ways)
        return strcmp(way, "name") == 0;
    while (*ways && strcmp(*ways, way) != 0)
        ways++;
    return *ways;
}

bool client_lookup_may_create(const session_manager *manager, const admission *request)
{
    return !*request->find && !request->is_redirected &&
           (request->scope == SCOPE_ONE_SESSION ||
            (request->scope == SCOPE_GUEST && lets_clients(manager, "name")));
}

/* In version 1.0 an address may join any number of names, so a game opts in to these limits. */
static bool has_address_limits(const session_manager *manager, const admission *request)
{
    return *request->find || current_game(manager).client_sessions;
}

uint64_t client_lookup_guest_address(const session_manager *manager, const admission *request)
{
    return request->scope == SCOPE_GUEST && has_address_limits(manager, request) ? request->address
                                                                                 : 0;
}

bool client_lookup_is_guess(const session_manager *manager, const admission *request)
{
    return has_address_limits(manager, request) && !*request->find && !request->join.resuming &&
           request->scope != SCOPE_ONE_SESSION && *request->session &&
           strcmp(request->session, DEFAULT_SESSION_NAME) != 0;
}

static bool is_guessing_request(const admission *request, const find_request *wanted)
{
    return request->scope != SCOPE_ONE_SESSION &&
           (wanted->kind == FIND_SESSION || wanted->kind == FIND_CODE);
}

static bool check_guesses(const session_manager *manager, const admission *request, error *refusal)
{
    return guess_limit_check(&manager->guesses, request->address,
                             manager->config->port.max_per_address, clock_now_us(), refusal);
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
    if (wanted->kind != FIND_CREATE && wanted->kind != FIND_MATCH)
        return true;
    const char *way = wanted->kind == FIND_CREATE ? "create" : "match";
    if (!lets_clients(manager, way))
        return error_fail_as(refusal, TW_CAUSE_REFUSED, "the game's client_sessions lack '%s'",
                             way);
    if (wanted->party_size > 1 && !*wanted->party)
        return error_fail(refusal, "a 'party_size' needs a 'party' that its members share");
    return find_request_check_settings(wanted, current_game(manager).client_settings, refusal);
}

static bool check_capacity(const session_manager *manager, error *refusal)
{
    if (manager->drain_deadline_us && !manager->router)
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

static lookup *begin(directory *owner, const admission *request, error *refusal)
{
    lookup *self = allocate_or_fail(sizeof *self, refusal);
    if (self)
        *self = (lookup){ owner,
                          request->connection,
                          request->address,
                          client_lookup_guest_address(owner->manager, request),
                          .is_resume = request->join.resuming,
                          .is_guess = client_lookup_is_guess(owner->manager, request) };
    owner->lookups += self != NULL;
    return self;
}

static void finish(lookup *self, lookup_result result)
{
    session_manager *manager = self->owner->manager;
    result.found = result.session || self->is_list ? self->found : NULL;
    self->owner->lookups--;
    if (self->is_resume)
        manager->router->waiting_resumes--;
    manager->totals.redirects += result.elsewhere != NULL;
    if (manager->net)
        net_finish_lookup(manager->net, self->connection, &result);
    free(self->found);
    free(self);
}

static void refuse(lookup *self, uint32_t cause, const char *reason)
{
    lookup_result result = { 0 };
    error_fail_as(&result.goodbye, cause, "%s", reason);
    if (self->is_guess && cause == TW_CAUSE_NOT_FOUND)
        guess_limit_note_failure(&self->owner->manager->guesses, self->address, clock_now_us());
    finish(self, result);
}

/* Which daemon has the session. */

static void on_placed(void *context, uint64_t daemon, const tw_reply *failure)
{
    lookup *self = context;
    const session_manager *manager = self->owner->manager;
    if (failure) {
        refuse(self, failure->status, failure->error);
        return;
    }
    daemon_contact contact = redirects_find_contact(manager->router, daemon);
    finish(self,
           (lookup_result){ .session = self->session,
                            .elsewhere = daemon == fleet_id(manager->fleet) ? NULL : &contact });
}

static void route(lookup *self, const char *name, placement_goal goal)
{
    session_manager *manager = self->owner->manager;
    snprintf(self->session, sizeof self->session, "%s", name);
    if (!manager->router || router_is_here(manager_find(manager, name)))
        finish(self, (lookup_result){ .session = self->session });
    else
        placement_start(manager->router,
                        &(placement_request){ self->session, CALLER, goal, .for_client = true,
                                              .for_join = true, self->guest_address, on_placed,
                                              self });
}

static const char *session_of_login(const session_manager *manager, const admission *request)
{
    const session_host *moved = host_table_find_moved(manager, &request->join);
    const char *forwarded =
        request->join.resuming ? redirects_find_login(manager->router, request) : NULL;
    if (moved || forwarded)
        return moved ? moved->report.name : forwarded;
    return *request->session ? request->session : DEFAULT_SESSION_NAME;
}

/* The limit does not count for a resume, since a relocation brings many at once. */
static bool start_routing(session_manager *manager, const admission *request, error *refusal)
{
    const char *name = session_of_login(manager, request);
    bool may_create =
        client_lookup_may_create(manager, request) || !strcmp(name, DEFAULT_SESSION_NAME);
    bool resumes = request->join.resuming;
    lookup *self = resumes || check_capacity(manager, refusal)
                       ? begin(manager->directory, request, refusal)
                       : NULL;
    if (!self)
        return false;
    manager->router->waiting_resumes += resumes;
    route(self, name,
          resumes      ? PLACEMENT_FOLLOW
          : may_create ? PLACEMENT_CREATE
                       : PLACEMENT_RESTORE);
    return true;
}

/* Asking the directory. */

static void on_reply(void *context, const tw_reply *reply)
{
    lookup *self = context;
    if (reply->outcome != TW_SUCCEEDED)
        refuse(self, reply->status, reply->error);
    else if (!(self->found = join_entries(reply)))
        refuse(self, TW_CAUSE_OTHER, "the server is out of memory");
    else if (self->is_list)
        refuse(self, TW_CAUSE_LISTED, "the sessions have been listed");
    else
        route(self, reply->body, PLACEMENT_RESTORE);
}

static bool ask_directory(directory *owner, const admission *request, const find_request *wanted,
                          error *refusal)
{
    char *json = rewrite(request, wanted);
    lookup *self = json ? begin(owner, request, refusal) : NULL;
    bool has_begun = self;
    if (has_begun) {
        self->is_list = wanted->kind == FIND_LIST;
        self->is_guess = is_guessing_request(request, wanted);
        control_writer *writer = own_calls_begin(&owner->calls, DIRECTORY_SERVICE, 4);
        control_put_text_entry(writer, "find", json);
        control_put_number_entry(writer, "connection", request->connection);
        control_put_text_entry(writer, "player", request->join.id);
        control_put_number_entry(writer, "guest_address", self->guest_address);
        own_calls_send(&owner->calls, CALLER, on_reply, self);
    }
    free(json);
    return has_begun || error_fail(refusal, "the server is out of memory");
}

static bool start_finding(session_manager *manager, const admission *request, const char **waiting,
                          error *refusal)
{
    find_request wanted;
    bool started =
        find_request_read(&wanted, request->find, refusal) &&
        check_ticket(request, &wanted, refusal) &&
        (!is_guessing_request(request, &wanted) || check_guesses(manager, request, refusal)) &&
        check_request(manager, &wanted, refusal) && check_capacity(manager, refusal) &&
        ask_directory(manager->directory, request, &wanted, refusal);
    if (wanted.kind == FIND_MATCH)
        *waiting = "waiting for a match";
    find_request_free(&wanted);
    return started;
}

bool client_lookup_start(void *context, const admission *request, const char **waiting,
                         error *refusal)
{
    session_manager *manager = context;
    bool started =
        !client_lookup_is_guess(manager, request) || check_guesses(manager, request, refusal);
    if (started && (*request->find || manager->router)) {
        *waiting = "looking for the session";
        started = *request->find ? start_finding(manager, request, waiting, refusal)
                                 : start_routing(manager, request, refusal);
    }
    manager->totals.refusals += !started;
    return started;
}
