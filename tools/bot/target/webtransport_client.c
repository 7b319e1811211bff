#include "tools/bot/target/webtransport_client.h"

#include "tools/bot/target/trust.h"
#include "tools/bot/target/web_info.h"

#include <pthread.h>

typedef struct shared_setup {
    webtransport_target base;
    host_port web_port;
    const char *ca_file;
    pthread_mutex_t lock; /* for `newest` */
    web_info newest;
} shared_setup;

/* A daemon makes a new certificate when it restarts, and every few days. The first client to meet
 * that one asks again, for all the others. */
static bool is_published(const webtransport_target *base, const uint8_t *hash)
{
    shared_setup *setup = (shared_setup *)base;
    pthread_mutex_lock(&setup->lock);
    web_info info = setup->newest;
    if (!webtransport_hashes_include(&info.hashes, hash) &&
        web_info_fetch(&setup->web_port, setup->ca_file, &info, &(error){ 0 }))
        setup->newest = info;
    bool included = webtransport_hashes_include(&setup->newest.hashes, hash);
    pthread_mutex_unlock(&setup->lock);
    return included;
}

static bool prepare(bot_target *target, error *problem)
{
    web_info info;
    if (!web_info_fetch(&target->server, target->ca_file, &info, problem))
        return false;
    shared_setup *setup = target->shared = allocate_or_fail(sizeof *setup, problem);
    if (!setup)
        return false;
    *setup = (shared_setup){ .web_port = target->server,
                             .ca_file = target->ca_file,
                             .lock = PTHREAD_MUTEX_INITIALIZER };
    host_port name = target->server;
    name.port = info.port;
    if (!webtransport_target_init(&setup->base, &name, problem))
        return false;
    setup->base.hashes = info.hashes;
    setup->base.is_published = is_published;
    return info.hashes.count || trust_load(setup->base.trust, target->ca_file, problem);
}

static void release(bot_target *target)
{
    webtransport_target_free(target->shared);
    free(target->shared);
}

static bool follow_redirect(transport *base, const char *url, error *problem)
{
    webtransport_client *self = (webtransport_client *)base;
    const bot_target *next = target_follow(self->context, url, problem);
    return next && webtransport_client_retarget(self, next->shared, problem);
}

static bool open_transport(void *context, const connection_options *options, transport **opened,
                           error *problem)
{
    const bot_target *target = context;
    webtransport_client *self =
        webtransport_client_open(target->shared, options->timeout_ms, problem);
    if (!self)
        return false;
    self->context = target;
    *opened = &self->endpoint.base;
    (*opened)->redirect = follow_redirect;
    return true;
}

static int descriptor(const transport *via)
{
    return ((const webtransport_endpoint *)via)->socket.descriptor;
}

static const char *failure(const transport *via)
{
    return ((const webtransport_client *)via)->failure.text;
}

const bot_transport webtransport_https = {
    "https://", 443, 1, prepare, release, open_transport, descriptor, failure,
};
