#include "tools/bench/replication/recording.h"

#include "common/cli/clock.h"
#include "tools/bench/heap.h"

#include <string.h>
#include <time.h>

uint64_t thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

round_timer recording_begin_round(const tally *totals)
{
    uint64_t cpu_ns = thread_cpu_ns();
    return (round_timer){ clock_now_ns(), cpu_ns, *totals };
}

static void scale_since(uint64_t *total, uint64_t before, double share)
{
    *total = before + (uint64_t)((double)(*total - before) * share);
}

void recording_end_round(const recording *self, round_timer round, tally *totals)
{
    double wall_ns = (double)(clock_now_ns() - round.wall_ns);
    double cpu_ns = (double)(thread_cpu_ns() - round.cpu_ns);
    if (self->configs.items[0].executor || cpu_ns >= wall_ns)
        return;
    scale_since(&totals->game_ns, round.before.game_ns, cpu_ns / wall_ns);
    scale_since(&totals->replication_ns, round.before.replication_ns, cpu_ns / wall_ns);
}

void recording_add(recording *self, uint32_t session_index, bool measured,
                   const message_batch *inbox)
{
    recorded_tick added = { .session_index = session_index, .measured = measured };
    heap_require(array_extend(&added.inbox.bytes, inbox->bytes.count));
    if (inbox->bytes.count)
        memcpy(added.inbox.bytes.items, inbox->bytes.items, inbox->bytes.count);
    heap_require(array_push(&self->ticks, added));
}

static bool play_ticks(const recording *self, session **games, tally *totals, histogram *round_ms,
                       error *problem)
{
    message_batch outbox = { 0 };
    tally ignored = { 0 };
    round_timer round = { 0 };
    bool played = true;
    for (uint32_t i = 0; played && i < self->ticks.count; i++) {
        const recorded_tick *each = &self->ticks.items[i];
        message_batch_clear(&outbox);
        if (each->session_index == 0)
            round = recording_begin_round(totals);
        played = trial_run_tick(games[each->session_index], &each->inbox, &outbox,
                                each->measured ? totals : &ignored, problem);
        if (each->measured && each->session_index + 1 == self->configs.count) {
            recording_end_round(self, round, totals);
            histogram_add(round_ms,
                          (double)(totals->replication_ns - round.before.replication_ns) / 1e6);
        }
    }
    message_batch_free(&outbox);
    return played;
}

bool recording_replay(const recording *self, tally *totals, histogram *round_ms, error *problem)
{
    session **games = calloc(self->configs.count, sizeof *games);
    heap_require(games);
    bool played = true;
    for (uint32_t i = 0; played && i < self->configs.count; i++)
        played = (games[i] = session_create(&self->configs.items[i], problem)) != NULL;
    played = played && play_ticks(self, games, totals, round_ms, problem);
    for (uint32_t i = 0; i < self->configs.count; i++)
        session_destroy(games[i]);
    free(games);
    return played;
}

void recording_free(recording *self)
{
    for (uint32_t i = 0; i < self->ticks.count; i++)
        message_batch_free(&self->ticks.items[i].inbox);
    array_free(&self->ticks);
    array_free(&self->configs);
}
