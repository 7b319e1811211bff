#include "tools/bot/webtransport_client.h"

#include "tools/bot/trust.h"
#include "tools/bot/web_info.h"

static bool prepare(bot_target *target, error *problem)
{
    web_info info;
    if (!web_info_fetch(&target->server, target->ca_file, &info, problem))
        return false;
    host_port name = target->server;
    name.port = info.port;
    webtransport_target *shared = target->shared = allocate_or_fail(sizeof *shared, problem);
    if (!shared || !webtransport_target_init(shared, &name, problem))
        return false;
    shared->hashes = info.hashes;
    return info.hashes.count || trust_load(shared->trust, target->ca_file, problem);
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
