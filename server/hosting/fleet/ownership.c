#include "server/hosting/fleet/ownership.h"

#include "server/calls/fleet_call.h"
#include "server/hosting/fleet/fleet.h"

typedef struct release {
    fleet *owner;
    session_release terms;
} release;

/* If even this fails, the session stays this daemon's, which can still start it again. */
static void postpone(fleet *self, const session_release *terms)
{
    if (!array_push(&self->postponed, *terms))
        log_about(terms->session, LOG_ERROR, "session %s was not released: out of memory",
                  terms->session);
}

static void on_released(void *context, const tw_reply *reply)
{
    release *self = context;
    if (reply->outcome != TW_SUCCEEDED)
        postpone(self->owner, &self->terms);
    free(self);
}

/* Under the session's own name, the call waits behind those that its game has made. */
static void on_characters_written(void *context, const character_result *result)
{
    release *self = context;
    if (result->failure) {
        on_released(self, &(tw_reply){ .outcome = TW_FAILED });
        return;
    }
    const session_release *terms = &self->terms;
    control_writer *writer = fleet_begin_call(self->owner, FLEET_RELEASE, 4);
    control_put_text_entry(writer, "session", terms->session);
    control_put_number_entry(writer, "run", terms->run);
    control_put_number_entry(writer, "goes_on", terms->goes_on);
    control_put_number_entry(writer, "successor", terms->successor);
    own_calls_send(&self->owner->calls, terms->session, on_released, self);
}

static void start_release(fleet *self, const session_release *terms)
{
    release *started = malloc(sizeof *started);
    if (started)
        *started = (release){ self, *terms };
    character_request barrier = { terms->session, .done = on_characters_written,
                                  .context = started };
    if (!started || !character_queue_submit(self->manager->characters, &barrier)) {
        postpone(self, terms);
        free(started);
    }
}

void ownership_release(session_host *host)
{
    const session_runner *runner = host_runner(host);
    if (!host->manager->fleet || !runner->run || runner->acquired.other_owner)
        return;
    session_release terms = { .run = runner->run,
                              .goes_on =
                                  host->state == HOST_STOPPING || runner->acquired.store_failed,
                              .successor = host->successor };
    memcpy(terms.session, runner->name, sizeof terms.session);
    start_release(host->manager->fleet, &terms);
}

void ownership_decline(fleet *self, const char *name)
{
    session_release terms = { .goes_on = true };
    snprintf(terms.session, sizeof terms.session, "%s", name);
    start_release(self, &terms);
}

void ownership_retry(fleet *self)
{
    character_queue_poll(self->manager->characters);
    session_releases postponed = self->postponed;
    self->postponed = (session_releases){ 0 };
    for (uint32_t i = 0; i < postponed.count; i++)
        start_release(self, &postponed.items[i]);
    array_free(&postponed);
}
