#include "server/hosting/fleet/redirects.h"

#include "common/cli/clock.h"

#include <sodium.h>

enum {
    FORWARDING_S = 600,
    EXPIRY_PERIOD_S = 60,
    EXPECTED_S = 5, /* in which even a client that missed its "retry" tries twice */
};

#define NO_ADDRESS "-"

static const error MOVING = { "the player is moving to another server", TW_CAUSE_UNAVAILABLE };

/* A contact is published as words: the key in hex, and the two addresses. */

void redirects_publish_contact(router *self)
{
    const daemon_contact *own = &self->contact;
    char key[2 * sizeof own->ticket_key + 1], text[FLEET_MAX_CONTACT + 1];
    sodium_bin2hex(key, sizeof key, own->ticket_key, sizeof own->ticket_key);
    snprintf(text, sizeof text, "%s %s %s", key, *own->udp ? own->udp : NO_ADDRESS,
             *own->web ? own->web : NO_ADDRESS);
    fleet_set_contact(self->manager->fleet, *own->udp || *own->web ? text : "");
}

static const char *read_address(const char *text, char address[REDIRECT_MAX_ADDRESS + 1])
{
    text += strspn(text, " ");
    size_t length = strcspn(text, " ");
    snprintf(address, REDIRECT_MAX_ADDRESS + 1, "%.*s", (int)length, text);
    if (strcmp(address, NO_ADDRESS) == 0)
        *address = '\0';
    return text + length;
}

daemon_contact redirects_find_contact(const router *self, uint64_t daemon)
{
    const fleet_daemon *known = fleet_find(self->manager->fleet, daemon);
    daemon_contact contact = { 0 };
    const char *rest;
    if (known && sodium_hex2bin(contact.ticket_key, sizeof contact.ticket_key, known->contact,
                                strlen(known->contact), NULL, NULL, &rest) == 0)
        read_address(read_address(rest, contact.udp), contact.web);
    return contact;
}

/* Forwarding. */

static void remove_forwarding(router *self, uint32_t at)
{
    forwarding *all = self->forwardings.items;
    uint64_t login = all[at].login;
    all[at] = all[--self->forwardings.count];
    map_probe(&self->forwardings_by_login, all[at].login)->value = at;
    map_remove(&self->forwardings_by_login, login);
}

static void remove_expired(router *self, uint64_t now_us)
{
    for (uint32_t i = self->forwardings.count; i-- > 0;)
        if (self->forwardings.items[i].since_us + microseconds(FORWARDING_S) <= now_us)
            remove_forwarding(self, i);
    self->next_expiry_us = now_us + microseconds(EXPIRY_PERIOD_S);
}

static const forwarding *find_forwarding(const router *self, uint64_t login)
{
    uint32_t at = map_get(&self->forwardings_by_login, login);
    return at == MAP_ABSENT ? NULL : &self->forwardings.items[at];
}

/* Without memory for it, the client is told that its slot is no longer held. */
void redirects_forward(router *self, uint64_t login, const char *name)
{
    uint64_t now_us = clock_now_us();
    if (now_us >= self->next_expiry_us)
        remove_expired(self, now_us);
    uint32_t earlier = map_get(&self->forwardings_by_login, login);
    if (earlier != MAP_ABSENT)
        remove_forwarding(self, earlier);
    if (!login || !name || !array_reserve(&self->forwardings, self->forwardings.count + 1) ||
        !map_put(&self->forwardings_by_login, login, self->forwardings.count))
        return;
    forwarding *added = &self->forwardings.items[self->forwardings.count++];
    *added = (forwarding){ login, .since_us = now_us };
    snprintf(added->session, sizeof added->session, "%s", name);
}

/* A login may also come back with a session that is relocated, whose host is then the newer. */
const char *redirects_find_login(router *self, const admission *request)
{
    const forwarding *found = find_forwarding(self, request->join.login);
    const session_host *named = manager_find(self->manager, request->session);
    if (found && request->is_redirected && named && named->added_us > found->since_us) {
        redirects_forward(self, request->join.login, NULL);
        return NULL;
    }
    return found ? found->session : NULL;
}

/* Recalling. */

static void expect_clients(router *self)
{
    self->expected_until_us = clock_now_us() + microseconds(EXPECTED_S);
}

void redirects_recall(router *self, uint32_t connection)
{
    message_batch outbox = { 0 };
    if (self->manager->net && message_batch_add_reason(&outbox, MESSAGE_LOST, connection, &MOVING))
        net_send(self->manager->net, &outbox);
    message_batch_free(&outbox);
    expect_clients(self);
}

void redirects_recall_all(router *self, session_host *host)
{
    const hash_map *moved = &host->moved_logins;
    for (uint32_t i = 0; i < moved->capacity; i++)
        redirects_forward(self, moved->cells[i].key, host->report.name);
    if (host->clients || host->report.stats.away)
        expect_clients(self);
    if (self->manager->net && host->clients)
        net_recall_owned_by(self->manager->net, host, &MOVING);
}

bool redirects_are_expected(const router *self)
{
    return self->waiting_resumes || clock_now_us() < self->expected_until_us;
}
