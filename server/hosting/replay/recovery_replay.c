#include "server/hosting/replay/recovery_replay.h"

#include "common/cli/clock.h"

/* A game that is not deterministic may differ sooner on each try. The last replays no step. */
enum { MAX_TRIES = 4 };

/* Without the key, a step that needs them differs. */
static void give_secrets(session_runner *runner, journal_bytes sealed)
{
    secrets_buffer plain = { 0 };
    if (secrets_open(&runner->journal.directory->secrets, sealed, &plain))
        session_give_secrets(runner->session, plain.items, plain.count);
    array_free(&plain);
}

typedef struct progress {
    uint64_t steps, max_steps;
    error problem;
} progress;

static bool replay_record(session_runner *runner, journal_bytes steps, progress *made)
{
    for (size_t cursor = 0; cursor < steps.size && made->steps < made->max_steps; made->steps++) {
        if (session_replay(runner->session, steps.data, steps.size, &cursor, &made->problem) !=
            REPLAY_SAME)
            return false;
        message_batch_clear(&runner->calls);
        /* Only a step that does not end makes the session stuck. */
        runner->job_started_ns = clock_now_ns();
    }
    return true;
}

static bool replay_steps(session_runner *runner, const journal_contents *journal, progress *made)
{
    give_secrets(runner, journal->checkpoint_secrets);
    journal_reader reader = journal->steps;
    journal_record record;
    while (made->steps < made->max_steps && journal_read(&reader, &record) == JOURNAL_RECORD) {
        if (record.kind == JOURNAL_SECRETS)
            give_secrets(runner, record.payload);
        else if (record.kind == JOURNAL_STEPS && !replay_record(runner, record.payload, made))
            return false;
    }
    return true;
}

static void discard_session(session_runner *runner)
{
    session_set_stop_reason(runner->session, TW_STOP_DRY_RUN);
    loader_destroy_session(runner->session);
    runner->session = NULL;
    message_batch_clear(&runner->calls);
}

static void replay_while_same(session_runner *runner, const save *checkpoint,
                              const journal_contents *journal, error *difference)
{
    progress made = { .max_steps = UINT64_MAX };
    for (int tries = 1;; tries++) {
        runner_restore_exactly(runner, checkpoint);
        if (!runner->session || replay_steps(runner, journal, &made))
            return;
        *difference = tries == 1 ? made.problem : *difference;
        made = (progress){ .max_steps = tries + 1 < MAX_TRIES ? made.steps : 0 };
        discard_session(runner);
    }
}

bool recovery_replay(session_runner *runner, const save *checkpoint,
                     const journal_contents *journal, error *difference)
{
    runner->mutes_game = true;
    replay_while_same(runner, checkpoint, journal, difference);
    runner->mutes_game = false;
    message_batch_clear(&runner->calls);
    if (runner->session && !session_go_live(runner->session, runner->run, &runner->problem))
        discard_session(runner);
    return runner->session;
}
