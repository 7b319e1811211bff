#include "tools/bench/replication/tape.h"

#include "common/cli/clock.h"
#include "tools/bench/replication/heap.h"

#include <string.h>
#include <time.h>

uint64_t tape_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

tape_round tape_begin_round(const tally *totals)
{
    uint64_t cpu_ns = tape_cpu_ns();
    return (tape_round){ clock_now_ns(), cpu_ns, *totals };
}

static void scale_since(uint64_t *total, uint64_t before, double share)
{
    *total = before + (uint64_t)((double)(*total - before) * share);
}

void tape_end_round(const tape *self, tape_round round, tally *totals)
{
    double wall_ns = (double)(clock_now_ns() - round.wall_ns);
    double cpu_ns = (double)(tape_cpu_ns() - round.cpu_ns);
    if (self->rooms.items[0].executor || cpu_ns >= wall_ns)
        return;
    scale_since(&totals->game_ns, round.before.game_ns, cpu_ns / wall_ns);
    scale_since(&totals->replication_ns, round.before.replication_ns, cpu_ns / wall_ns);
}

void tape_record(tape *self, uint32_t room_number, bool measured, const message_batch *inbox)
{
    tape_tick added = { .room = room_number, .measured = measured };
    heap_require(array_extend(&added.inbox.bytes, inbox->bytes.count));
    if (inbox->bytes.count)
        memcpy(added.inbox.bytes.items, inbox->bytes.items, inbox->bytes.count);
    heap_require(array_push(&self->ticks, added));
}

static bool play_ticks(const tape *self, session **games, tally *totals, histogram *round_ms,
                       error *problem)
{
    message_batch outbox = { 0 };
    tally ignored = { 0 };
    tape_round round = { 0 };
    bool played = true;
    for (uint32_t i = 0; played && i < self->ticks.count; i++) {
        const tape_tick *each = &self->ticks.items[i];
        message_batch_clear(&outbox);
        if (each->room == 0)
            round = tape_begin_round(totals);
        played = room_run_tick(games[each->room], &each->inbox, &outbox,
                               each->measured ? totals : &ignored, problem);
        if (each->measured && each->room + 1 == self->rooms.count) {
            tape_end_round(self, round, totals);
            histogram_add(round_ms,
                          (double)(totals->replication_ns - round.before.replication_ns) / 1e6);
        }
    }
    message_batch_free(&outbox);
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
        message_batch_free(&self->ticks.items[i].inbox);
    array_free(&self->ticks);
    array_free(&self->rooms);
}
