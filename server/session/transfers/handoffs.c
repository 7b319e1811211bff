#include "server/session/transfers/handoffs.h"

#include "server/session/calls/calls.h"
#include "server/session/players/admission.h"
#include "server/session/players/players.h"
#include "server/session/transfers/characters.h"
#include "server/session/transfers/transfers.h"

typedef void handoff_handler(session *self, const handoff *contents);

/* A copy that has no row, as when the store has been lost, is all that is left of its character. */
static void drop_stale(session *self, const handoff *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        tw_entity player = rows->players[i].entity;
        uint64_t version = characters_version(self, player);
        if (version && !rows->players[i].version)
            tw_remove(self->world, player, tw_character);
        else if (version && version != rows->players[i].version)
            players_drop(self, player);
    }
}

static void release(session *self, const handoff *wanted)
{
    tw_entity player = players_find(self, wanted->players->id);
    if (player && characters_version(self, player) == wanted->players->version)
        players_expel(self, player, TW_DEPART_REPLACED, NULL);
    calls_hand_off(self, &(handoff){ HANDOFF_RELEASED, .players = wanted->players, .count = 1 });
}

static void dispatch(session *self, const message *item,
                     handoff_handler *const handlers[HANDOFF_KINDS])
{
    control_message parsed;
    handoff contents;
    if (control_parse(&parsed, item->data, item->size, &(error){ 0 })) {
        if (handoff_read(&parsed, &contents) && handlers[contents.kind])
            handlers[contents.kind](self, &contents);
        control_free(&parsed);
    }
    self->out_of_memory |= parsed.out_of_memory;
}

void handoffs_drop_stale_copies(session *self, const message_batch *inbox)
{
    static handoff_handler *const handlers[HANDOFF_KINDS] = { [HANDOFF_CHECKED] = drop_stale };
    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);)
        if (item.kind == MESSAGE_HANDOFF)
            dispatch(self, &item, handlers);
}

void handoffs_handle(session *self, const message *item)
{
    static handoff_handler *const handlers[HANDOFF_KINDS] = {
        [HANDOFF_RESERVE] = transfers_reserve,      [HANDOFF_CANCEL] = transfers_cancel,
        [HANDOFF_DEPART] = transfers_depart,        [HANDOFF_ARRIVE] = transfers_arrive,
        [HANDOFF_SETTLED] = transfers_settle,       [HANDOFF_QUIT] = transfers_quit,
        [HANDOFF_CLAIMED] = admission_handle_claim, [HANDOFF_RELEASE] = release,
    };
    dispatch(self, item, handlers);
}
