#include "server/hosting/scheduling/redelivery.h"

#include "common/cli/clock.h"
#include "server/session/replay/restart.h"

/* For the store, at the start. */
enum { MAX_TRANSFER_WAIT_S = 5 };

static void remember_login(void *host, uint64_t login)
{
    host_remember_login(host, login);
}

/* It has no effect if the store has had it, since the row's version has then risen. */
static void write_again(session_host *host, const handoff_player *player, const char *holder)
{
    character_step step = { CHARACTER_SET_HOLDER, player->id, player->version, holder,
                            .data = player->character };
    host->lost_message |= !character_queue_submit(
        host->manager->characters,
        &(character_request){ host->report.name, &step, 1, .retry = RETRY_ALWAYS });
}

static void take_handoff(session_host *host, const pending_message *item)
{
    control_message parsed;
    handoff contents;
    if (control_parse(&parsed, item->payload.data, item->payload.size, &(error){ 0 })) {
        uint32_t count = handoff_read(&parsed, &contents) ? contents.count : 0;
        for (uint32_t i = 0; i < count; i++)
            if (item->kind == PENDING_WRITE)
                write_again(host, &contents.players[i], contents.session);
            else
                host_remember_login(host, contents.players[i].login);
        control_free(&parsed);
    }
    host->lost_message |= parsed.out_of_memory;
}

static void give_up_transfer(session_host *source, uint64_t transfer)
{
    journal_writer_add_pending(source->runner.journal.writer,
                               &(pending_message){ PENDING_SETTLED, .transfer = transfer });
}

void redelivery_take_recovered(session_host *host)
{
    session_runner *runner = host_runner(host);
    pending_list *recovered = &runner->journal.recovered;
    if (!runner->journal.is_recovered)
        return;
    session_list_moved_logins(runner->session, remember_login, host);
    message_batch inbox = { 0 };
    for (uint32_t i = 0; i < recovered->count; i++) {
        const pending_message *each = &recovered->items[i];
        message item = { each->kind == PENDING_GAME_MESSAGE ? MESSAGE_GAME : MESSAGE_HANDOFF,
                         .data = each->payload.data, each->payload.size };
        if (each->kind == PENDING_GAME_MESSAGE || each->kind == PENDING_ARRIVAL)
            host->lost_message |= !message_batch_add(&inbox, &item);
        if (each->kind == PENDING_WRITE || each->kind == PENDING_ARRIVAL)
            take_handoff(host, each);
        /* Its recovery was so slow that the others have gone on. */
        if (each->kind == PENDING_DEPARTURE && host->manager->has_resumed)
            give_up_transfer(host, each->transfer);
    }
    /* They are older than all that has come during the recovery. */
    host->service_bytes += inbox.bytes.count;
    host->lost_message |= !message_batch_move(&inbox, &host->next_inbox);
    message_batch_free(&host->next_inbox);
    host->next_inbox = inbox;
    pending_remove_all(recovered, PENDING_GAME_MESSAGE);
    pending_remove_all(recovered, PENDING_WRITE);
}

static pending_list *recovered_of(session_host *host)
{
    return host->created ? &host->runner.journal.recovered : NULL;
}

/* The crash may have come after the destination's journal was told, and before the source's was. */
static bool is_arriving(const session_manager *manager, uint64_t transfer)
{
    for (uint32_t i = 0; i < manager->hosts.count; i++) {
        const pending_list *recovered = recovered_of(manager->hosts.items[i]);
        for (uint32_t n = 0; recovered && n < recovered->count; n++)
            if (recovered->items[n].kind == PENDING_ARRIVAL &&
                recovered->items[n].transfer == transfer)
                return true;
    }
    return false;
}

static void resume_transfer(session_host *source, const pending_message *departure)
{
    if (is_arriving(source->manager, departure->transfer))
        give_up_transfer(source, departure->transfer);
    else
        services_call(
            source->manager->services, &source->caller,
            &(message){ MESSAGE_CALL, .data = departure->payload.data, departure->payload.size });
}

static bool is_any_in_transit(const session_manager *manager)
{
    for (uint32_t i = 0; i < manager->hosts.count; i++)
        if (manager->hosts.items[i]->in_transit)
            return true;
    return false;
}

void redelivery_resume_transfers(session_manager *manager)
{
    manager->has_resumed = true;
    for (uint32_t i = 0; i < manager->hosts.count; i++) {
        const pending_list *recovered = recovered_of(manager->hosts.items[i]);
        for (uint32_t n = 0; recovered && n < recovered->count; n++)
            if (recovered->items[n].kind == PENDING_DEPARTURE)
                resume_transfer(manager->hosts.items[i], &recovered->items[n]);
    }
    for (uint32_t i = 0; i < manager->hosts.count; i++)
        if (recovered_of(manager->hosts.items[i]))
            pending_free(recovered_of(manager->hosts.items[i]));

    uint64_t deadline_us = clock_now_us() + microseconds(MAX_TRANSFER_WAIT_S);
    while (manager->net && is_any_in_transit(manager) && clock_now_us() < deadline_us)
        uv_run(manager->loop, UV_RUN_ONCE);
}
