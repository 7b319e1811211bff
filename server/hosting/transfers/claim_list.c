#include "server/hosting/transfers/claim_list.h"

#include "common/cli/clock.h"

enum { MAX_WAIT_S = 5, REMOTE_RETRY_US = 100000 };

typedef struct claim {
    struct claim *next;
    claim_list *owner;
    service_call *call;
    handoff_player *players; /* the call's: one, except for a check */
    uint32_t count;

    char holder[TW_MAX_NAME + 1];
    uint64_t held_version;
    uint64_t asked_run; /* of the holder that was asked to release it, or zero */
    uint64_t retry_us;  /* zero unless the holder is on another daemon */
} claim;

static claim *create(claim_list *owner, service_call *call, const handoff *contents)
{
    claim *self = malloc(sizeof *self);
    if (self)
        *self = (claim){ NULL, owner, call, contents->players, .count = contents->count };
    else
        host_lose_call(call);
    return self;
}

static void finish(claim *self, const handoff *answer)
{
    session_host *host = host_table_caller(self->call);
    if (host)
        host_deliver_handoff(host, answer);
    service_call_finish(self->call, &(tw_reply){ .outcome = answer->error ? TW_FAILED : 0,
                                                 .error = answer->error });
    free(self);
}

static void refuse(claim *self, const char *reason)
{
    finish(self, &(handoff){ HANDOFF_CLAIMED, .error = reason, self->players, 1 });
}

/* Claiming. */

static void on_claim_run(void *context, const character_result *result);

static void try_to_claim(claim *self)
{
    character_step step = { CHARACTER_CLAIM, self->players->id, self->held_version,
                            .holder = self->call->session };
    if (!character_queue_submit(
            self->owner->manager->characters,
            &(character_request){ step.holder, &step, 1, RETRY_NEVER, on_claim_run, self }))
        refuse(self, "the server could not load the character");
}

static bool is_overdue(const claim *self)
{
    return !self->owner->manager->net ||
           clock_now_us() > self->call->started_us + microseconds(MAX_WAIT_S);
}

/* False if it must be asked later. While a party waits for the holder's tick to end, the rows name
 * the holder, but it would answer that it has no copy. */
static bool ask_to_release(session_host *holder, const char *id, uint64_t version)
{
    handoff_player wanted = { id, .version = version };
    return !holder->report.paused && !holder->after_tick.first &&
           host_deliver_handoff(holder, &(handoff){ HANDOFF_RELEASE, .players = &wanted, 1 });
}

/* Returns whether it is still waiting. The holder's name may be private, so only the log has it. */
static bool wait_for_holder(claim *self)
{
    session_manager *manager = self->owner->manager;
    session_host *holder = manager_find(manager, self->holder);
    if (is_overdue(self)) {
        log_about(self->call->session, LOG_WARNING,
                  "session %s: a login was refused, because the session %s did not release its "
                  "character in %d s",
                  self->call->session, self->holder, MAX_WAIT_S);
        refuse(self, "the character is in another session, which does not answer");
        return false;
    }
    if (self->retry_us && clock_now_us() < self->retry_us)
        return true;
    if (self->retry_us) {
        try_to_claim(self);
        return false;
    }
    /* Either may yet write the character, or restore it. */
    if (host_table_is_destroying(manager, self->holder) || (!holder && manager->starting))
        return true;
    if (!holder) {
        try_to_claim(self);
        return false;
    }
    if (holder->runner.run != self->asked_run &&
        ask_to_release(holder, self->players->id, self->held_version))
        self->asked_run = holder->runner.run;
    return true;
}

static void on_claim_run(void *context, const character_result *result)
{
    claim *self = context;
    if (result->failure) {
        refuse(self, "the server could not load the character");
        return;
    }
    character_row row = character_row_from_reply(result->rows[0]);
    if (row.was_changed) {
        self->players->version = row.version;
        self->players->character = row.data;
        finish(self, &(handoff){ HANDOFF_CLAIMED, .players = self->players, 1 });
        return;
    }
    snprintf(self->holder, sizeof self->holder, "%s", row.holder);
    self->held_version = row.version;
    self->asked_run = 0;
    self->retry_us = row.is_elsewhere ? clock_now_us() + REMOTE_RETRY_US : 0;
    if (wait_for_holder(self)) {
        self->next = self->owner->first;
        self->owner->first = self;
    }
}

void claim_list_start(claim_list *self, service_call *call, const handoff *contents)
{
    claim *started = create(self, call, contents);
    snprintf(call->summary, sizeof call->summary, "claim");
    if (started)
        try_to_claim(started);
}

void claim_list_released(claim_list *self, service_call *call, const handoff *contents)
{
    const handoff_player *released = contents->players;
    for (claim **link = &self->first, *each; (each = *link);) {
        if (each->held_version != released->version || strcmp(each->holder, call->session) != 0 ||
            strcmp(each->players->id, released->id) != 0) {
            link = &each->next;
        } else {
            *link = each->next;
            try_to_claim(each);
        }
    }
    /* For a claim on another daemon. It changes nothing if the row has moved on. */
    character_step step = { CHARACTER_SET_HOLDER, released->id, released->version, .holder = "" };
    if (self->manager->fleet)
        character_queue_submit(
            self->manager->characters,
            &(character_request){ call->session, &step, 1, .retry = RETRY_NEVER });
    service_call_finish(call, &(tw_reply){ 0 });
}

void claim_list_poll(claim_list *self)
{
    for (claim **link = &self->first, *each; (each = *link);) {
        claim *next = each->next;
        if (wait_for_holder(each))
            link = &each->next;
        else
            *link = next;
    }
}

/* Claims from other daemons. Each is repeated until it succeeds. */

typedef struct remote_claim {
    session_manager *manager;
    uint64_t version;
    char id[];
} remote_claim;

static void on_holder_found(void *context, const character_result *result)
{
    remote_claim *self = context;
    character_row row =
        result->failure ? (character_row){ 0 } : character_row_from_reply(result->rows[0]);
    session_host *holder = row.version && row.version == self->version
                               ? manager_find(self->manager, row.holder)
                               : NULL;
    if (holder)
        ask_to_release(holder, self->id, self->version);
    free(self);
}

/* It goes through the queue, so that the holder has been given that version before it is asked. */
void claim_list_on_notice(void *context, const char *text)
{
    const claim_list *self = context;
    const char *space = text ? strchr(text, ' ') : NULL;
    remote_claim *asked = space ? malloc(sizeof *asked + strlen(space)) : NULL;
    if (!asked)
        return;
    *asked = (remote_claim){ self->manager, strtoull(text, NULL, 10) };
    snprintf(asked->id, strlen(space), "%s", space + 1);
    character_step step = { CHARACTER_CHECK, .id = asked->id };
    if (!character_queue_submit(
            self->manager->characters,
            &(character_request){ "", &step, 1, RETRY_NEVER, on_holder_found, asked }))
        free(asked);
}

/* Checking a restored world's copies. */

static void on_checked(void *context, const character_result *result)
{
    claim *self = context;
    session_host *host = host_table_caller(self->call);
    if (host && !result->failure)
        host->unchecked--;
    for (uint32_t i = 0; !result->failure && i < self->count; i++)
        self->players[i].version = character_row_from_reply(result->rows[i]).version;
    finish(self, &(handoff){ HANDOFF_CHECKED, .error = result->failure, self->players,
                             result->failure ? 0 : self->count });
}

void claim_list_check(claim_list *self, service_call *call, const handoff *contents)
{
    claim *check = create(self, call, contents);
    if (!check)
        return;
    snprintf(call->summary, sizeof call->summary, "check %u restored", contents->count);
    session_host *host = host_table_caller(call);
    if (host)
        host->unchecked++;
    character_step *steps = calloc(contents->count + 1, sizeof *steps);
    for (uint32_t i = 0; steps && i < contents->count; i++)
        steps[i] = (character_step){ CHARACTER_CHECK, .id = contents->players[i].id };
    if (!steps ||
        !character_queue_submit(self->manager->characters,
                                &(character_request){ call->session, steps, check->count,
                                                      RETRY_ALWAYS, on_checked, check })) {
        host_lose_call(call);
        free(check);
    }
    free(steps);
}

/* Writing. */

static void on_written(void *context, const character_result *result)
{
    service_call *call = context;
    if (result->failure)
        service_call_fail(call, TW_FAILED, "a character was not written: %s", result->failure);
    else if (!character_row_from_reply(result->rows[0]).was_changed && !result->was_in_doubt)
        service_call_fail(call, TW_FAILED,
                          "a character was not written: the store has a newer one");
    else
        service_call_finish(call, &(tw_reply){ 0 });
}

void claim_list_write(claim_list *self, service_call *call, const handoff *contents)
{
    const handoff_player *player = contents->players;
    character_action action = contents->kind == HANDOFF_LEFT   ? CHARACTER_SET_HOLDER
                              : contents->kind == HANDOFF_KEEP ? CHARACTER_KEEP
                                                               : CHARACTER_SET_DATA;
    character_step step = { action, player->id, player->version, .data = player->character };
    retry_policy retry = contents->kind == HANDOFF_AUTOSAVE ? RETRY_NEVER : RETRY_ALWAYS;
    snprintf(call->summary, sizeof call->summary, "write");
    if (!character_queue_submit(
            self->manager->characters,
            &(character_request){ call->session, &step, 1, retry, on_written, call }))
        host_lose_call(call);
}
