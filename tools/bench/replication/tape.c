#include "tools/bench/replication/tape.h"

#include "tools/bench/replication/heap.h"

#include <string.h>

void tape_record(tape *self, uint32_t room_number, bool measured, const mailbag *inbox)
{
    tape_tick added = { .room = room_number, .measured = measured };
    heap_require(array_extend(&added.inbox.bytes, inbox->bytes.count));
    if (inbox->bytes.count)
        memcpy(added.inbox.bytes.items, inbox->bytes.items, inbox->bytes.count);
    heap_require(array_push(&self->ticks, added));
}

static bool play_ticks(const tape *self, session **games, tally *totals, histogram *round_ms, error *problem)
{
    mailbag outbox = { 0 };
    tally ignored = { 0 };
    uint64_t round_start_ns = 0;
    bool played = true;
    for (uint32_t i = 0; played && i < self->ticks.count; i++) {
        const tape_tick *each = &self->ticks.items[i];
        mailbag_clear(&outbox);
        played = room_run_tick(games[each->room], &each->inbox, &outbox, each->measured ? totals : &ignored, problem);
        if (each->measured && each->room + 1 == self->rooms.count) {
            histogram_add(round_ms, (double)(totals->replication_ns - round_start_ns) / 1e6);
            round_start_ns = totals->replication_ns;
        }
    }
    mailbag_free(&outbox);
    return played;
}

bool tape_play(const tape *self, tally *totals, histogram *round_ms, error *problem)
{
    session **games = calloc(self->rooms.count, sizeof *games);
    heap_require(games);
    bool played = true;
    for (uint32_t i = 0; played && i < self->rooms.count; i++)
        played = (games[i] = session_create(&self->rooms.items[i], problem)) != NULL;
    played = played && play_ticks(self, games, totals, round_ms, problem);
    for (uint32_t i = 0; i < self->rooms.count; i++)
        session_destroy(games[i]);
    free(games);
    return played;
}

void tape_free(tape *self)
{
    for (uint32_t i = 0; i < self->ticks.count; i++)
        mailbag_free(&self->ticks.items[i].inbox);
    array_free(&self->ticks);
    array_free(&self->rooms);
}
