/* A game that makes the calls that its events describe, and logs each reply. With the setting
 * `bans` it asks that URL about each login, and with `accounts` it reports each departure there.
 * With `worlds` it reports there each world that is restored or stopped. */
#include <stdio.h>
#include <string.h>
#include <tickwire/game.h>

typedef struct Fetch {
    char url[128], argument[64], method[16], body[64], header[32], value[64], key[64];
    float timeout;
    uint32_t count; /* of calls, if not one */
    uint32_t note;  /* which the reply's line repeats */
    bool cancel;
} Fetch;

static const tw_field fetch_fields[] = {
    { TW_FIELD(Fetch, url) },  { TW_FIELD(Fetch, argument) }, { TW_FIELD(Fetch, method) },
    { TW_FIELD(Fetch, body) }, { TW_FIELD(Fetch, header) },   { TW_FIELD(Fetch, value) },
    { TW_FIELD(Fetch, key) },  { TW_FIELD(Fetch, timeout) },  { TW_FIELD(Fetch, count) },
    { TW_FIELD(Fetch, note) }, { TW_FIELD(Fetch, cancel) },
};
static const tw_component Fetch_component = { TW_COMPONENT(Fetch, fetch_fields) };

typedef struct Note {
    uint32_t number;
} Note;

static const tw_field note_fields[] = { { TW_FIELD(Note, number) } };
static const tw_component Note_component = { TW_COMPONENT(Note, note_fields) };

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static void event(tw_world *world, const tw_event *received)
{
    const Fetch *fetch = tw_event_as(received, Fetch);
    for (uint32_t i = 0; i == 0 || i < fetch->count; i++) {
        tw_entity call =
            tw_http(world, .url = fetch->url, .method = or_null(fetch->method),
                    .arguments = TW_TEXTS(or_null(fetch->argument)), .body = or_null(fetch->body),
                    .headers = TW_TEXTS(or_null(fetch->header), fetch->value),
                    .idempotency_key = fetch->key, .timeout_seconds = fetch->timeout);
        if (call)
            tw_set(world, call, Note, fetch->note);
        if (fetch->cancel)
            tw_despawn(world, call);
    }
}

static void reply(tw_world *world, const tw_reply *received)
{
    static const char *const outcomes[] = { "succeeded", "failed", "unknown" };
    char line[512];
    snprintf(line, sizeof line, "reply %u %s %u: %s%.60s (%u bytes, key %s)",
             tw_get(world, received->call, Note)->number, outcomes[received->outcome],
             received->status, received->error, received->body, (unsigned)received->body_size,
             received->idempotency_key);
    tw_log(world, line);
}

/* The backend answers "ok", "again" to be asked once more, or else the reason to refuse. */
static const char *admit(tw_world *world, const tw_player *who)
{
    const char *url = tw_setting_text(world, "bans");
    const tw_login *login = tw_login_get(world);
    if (!*url)
        return NULL;
    if (!login->reply || strcmp(login->reply->body, "again") == 0)
        return tw_admit_after(world, tw_http(world, .url = url, .arguments = TW_TEXTS(who->name),
                                             .headers = TW_TEXTS("Token", login->token, "Version",
                                                                 login->client_version)));
    if (login->reply->outcome != TW_SUCCEEDED)
        return login->reply->error;
    return strncmp(login->reply->body, "ok", 2) == 0 ? NULL : login->reply->body;
}

static void join(tw_world *world, tw_entity player)
{
    const tw_reply *checked = tw_login_get(world)->reply;
    char line[256];
    snprintf(line, sizeof line, "%s is in, with '%s'", tw_get(world, player, tw_player)->name,
             checked ? checked->body : "");
    tw_log(world, line);
}

static void report(tw_world *world, const char *setting, const char *news)
{
    const char *url = tw_setting_text(world, setting);
    if (*url)
        tw_set(world, tw_http(world, .url = url, .body = news), Note, 0);
}

static void restore(tw_world *world)
{
    report(world, "accounts", "restored");
    report(world, "worlds", "restored");
}

static void stop(tw_world *world)
{
    report(world, "worlds", "stopped");
}

static void depart(tw_world *world, tw_entity player, enum tw_depart_cause cause)
{
    (void)cause;
    report(world, "accounts", tw_get(world, player, tw_player)->name);
}

TW_GAME(.name = "caller", .components = TW_COMPONENTS(&Note_component),
        .client_events = TW_COMPONENTS(&Fetch_component),
        .settings = TW_SETTINGS("bans=", "accounts=", "worlds="), .restore = restore, .stop = stop,
        .admit = admit, .join = join, .event = event, .depart = depart, .reply = reply);
