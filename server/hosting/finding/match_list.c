#include "server/hosting/finding/match_list.h"

#include "common/cli/clock.h"

#include <math.h>

/* Between rounds. Even an unchanged queue needs them, as ranges widen and deadlines pass. */
enum { CHANGED_INTERVAL_US = 50000, IDLE_INTERVAL_US = 250000 };

enum { MAX_WAITERS = 8192 };

/* How far the store knows of it. A round that fails may have had its effect. */
typedef enum row_state { ROW_UNSENT, ROW_ADDING, ROW_STORED, ROW_REMOVING } row_state;

typedef struct waiter {
    service_call *call; /* NULL once it is finished; the waiter stays until its row is gone */
    match_entry entry;  /* its texts are the call's */
    const char *player;
    row_state row;
} waiter;

static service_call *take_call(directory *self, waiter *done)
{
    service_call *call = done->call;
    done->call = NULL;
    self->manager->match_requests--;
    self->has_match_changes = true;
    return call;
}

static void refuse(directory *self, waiter *refused, enum tw_cause cause, const char *reason)
{
    error failure;
    error_fail_as(&failure, cause, "%s", reason);
    directory_refuse(take_call(self, refused), &failure);
}

/* Adding. */

/* Each setting has its length, so that no value can pass for two settings. */
static const char *name_pool(service_call *call, const find_request *wanted)
{
    char pool[2 * FIND_MAX_BYTES];
    size_t length =
        (size_t)snprintf(pool, sizeof pool, "%u-%u", wanted->min_players, wanted->players);
    for (char *const *each = wanted->settings; *each && length < sizeof pool; each++)
        length +=
            (size_t)snprintf(pool + length, sizeof pool - length, " %zu:%s", strlen(*each), *each);
    return call_copy_text(&call->request, pool);
}

static waiter describe(service_call *call, const find_request *wanted, uint64_t id)
{
    bool is_client = directory_client_of(call);
    const char *party = call_copy_text(&call->request, wanted->party);
    int64_t now_ms = clock_unix_ms();
    return (waiter){ call,
                     { id, name_pool(call, wanted), wanted->players, wanted->min_players,
                       .seats = is_client ? 1 : wanted->party_size, party, wanted->party_size,
                       llround(wanted->skill * 1000), llround(wanted->skill_range * 1000), now_ms,
                       now_ms + llround(wanted->wait_seconds * 1000) },
                     .player = call_text_at(&call->request, "player") };
}

/* Or a player who asks twice could be matched with themselves. */
static void replace_earlier(directory *self, const char *player)
{
    for (uint32_t i = 0; *player && i < self->waiters.count; i++) {
        waiter *each = self->waiters.items[i];
        if (each->call && strcmp(each->player, player) == 0)
            refuse(self, each, TW_CAUSE_REPLACED, "the player has asked for another match");
    }
}

void match_list_add(directory *self, service_call *call, const find_request *wanted)
{
    if (*wanted->party && !directory_client_of(call)) {
        directory_refuse(call, &(error){ .text = "a game's request stands for a whole party, so it "
                                                 "takes a 'party_size' and no 'party'" });
        return;
    }
    error problem;
    error_fail_as(&problem, TW_CAUSE_UNAVAILABLE, "too many wait for a match (the limit is %d)",
                  MAX_WAITERS);
    waiter *added =
        self->waiters.count < MAX_WAITERS ? allocate_or_fail(sizeof *added, &problem) : NULL;
    if (!added) {
        directory_refuse(call, &problem);
        return;
    }
    *added = describe(call, wanted, ++self->last_waiter_id);
    replace_earlier(self, added->player);
    if (call->request.out_of_memory || !array_push(&self->waiters, added)) {
        directory_refuse(call, ERROR_OUT_OF_MEMORY);
        free(added);
        return;
    }
    snprintf(call->summary, sizeof call->summary, "match %u for %u", (unsigned)added->entry.seats,
             wanted->players);
    self->manager->match_requests++;
    self->has_match_changes = true;
    directory_wake(self);
}

void match_list_cancel(directory *self, service_call *call, tw_entity cancelled)
{
    for (uint32_t i = 0; i < self->waiters.count; i++) {
        waiter *each = self->waiters.items[i];
        if (each->call && each->call->caller == call->caller && each->call->id == cancelled)
            refuse(self, each, TW_CAUSE_OTHER, "cancelled");
    }
    service_call_finish(call, &(tw_reply){ 0 });
}

/* Rounds. */

/* The waiters and the results are both in order of their ids. */
static void take_results(directory *self, const tw_reply *reply)
{
    for (uint32_t i = 0, row = 0; i < self->waiters.count; i++) {
        waiter *each = self->waiters.items[i];
        while (row < reply->row_count && reply->rows[row]->version < each->entry.id)
            row++;
        if (!each->call || row == reply->row_count || reply->rows[row]->version != each->entry.id)
            continue;
        const char *name = reply->rows[row]->key;
        ++*(*name ? &self->manager->totals.matched : &self->manager->totals.unmatched);
        if (*name)
            directory_create(self, take_call(self, each), name);
        else
            refuse(self, each, TW_CAUSE_NOT_FOUND, "no match was found in time");
    }
}

static void on_round_done(void *context, const tw_reply *reply)
{
    directory *self = context;
    bool has_run = reply->outcome == TW_SUCCEEDED;
    int64_t now_ms = clock_unix_ms();
    self->is_in_round = false;
    take_results(self, reply);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->waiters.count; i++) {
        waiter *each = self->waiters.items[i];
        if (!has_run && each->call &&
            (each->row == ROW_ADDING || now_ms >= each->entry.deadline_ms))
            refuse(self, each, TW_CAUSE_UNAVAILABLE, "the server's match queue is not available");
        if (has_run && each->row == ROW_REMOVING) {
            free(each);
            continue;
        }
        each->row = each->row == ROW_UNSENT ? ROW_UNSENT : ROW_STORED;
        self->waiters.items[kept++] = each;
    }
    self->waiters.count = kept;
}

static void put_rows(const directory *self, control_writer *writer, const char *key, row_state row)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->waiters.count; i++)
        count += self->waiters.items[i]->row == row;
    control_put_text(writer, key);
    msgpack_pack_array(&writer->packer, count);
    for (uint32_t i = 0; i < self->waiters.count; i++) {
        const waiter *each = self->waiters.items[i];
        if (each->row == row && row == ROW_ADDING)
            match_entry_put(writer, &each->entry);
        else if (each->row == row)
            msgpack_pack_uint64(&writer->packer, each->entry.id);
    }
}

static void start_round(directory *self)
{
    for (uint32_t i = 0; i < self->waiters.count; i++) {
        waiter *each = self->waiters.items[i];
        each->row = !each->call ? ROW_REMOVING : each->row == ROW_UNSENT ? ROW_ADDING : ROW_STORED;
    }
    control_writer *writer = directory_begin_operation(self, MATCH_ROUND, 3);
    call_put_integer_entry(writer, "now_ms", clock_unix_ms());
    put_rows(self, writer, "added", ROW_ADDING);
    put_rows(self, writer, "removed", ROW_REMOVING);
    self->is_in_round = true;
    self->has_match_changes = false;
    self->round_us = clock_now_us();
    own_calls_send(&self->calls, "(matches)", on_round_done, self);
}

static void drop_if_pointless(directory *self, waiter *each)
{
    const session_manager *manager = self->manager;
    uint32_t client = directory_client_of(each->call);
    if (!manager->net || (manager->drain_deadline_us && !manager->router))
        refuse(self, each, TW_CAUSE_UNAVAILABLE, "the server is draining");
    else if (client ? !net_awaits_lookup(manager->net, client) : !host_table_caller(each->call))
        refuse(self, each, TW_CAUSE_OTHER, "nobody waits for the match any more");
}

bool match_list_poll(directory *self)
{
    for (uint32_t i = 0; i < self->waiters.count; i++)
        if (self->waiters.items[i]->call)
            drop_if_pointless(self, self->waiters.items[i]);
    uint64_t interval_us = self->has_match_changes ? CHANGED_INTERVAL_US : IDLE_INTERVAL_US;
    if (self->waiters.count && !self->is_in_round && self->manager->net &&
        clock_now_us() >= self->round_us + interval_us)
        start_round(self);
    return self->waiters.count;
}

void match_list_free(directory *self)
{
    for (uint32_t i = 0; i < self->waiters.count; i++) {
        if (self->waiters.items[i]->call)
            refuse(self, self->waiters.items[i], TW_CAUSE_UNAVAILABLE, "the server is draining");
        free(self->waiters.items[i]);
    }
    array_free(&self->waiters);
}
