#include "server/hosting/runner/quarantine.h"

#include "common/cli/clock.h"
#include "server/hosting/runner/dry_run.h"

enum { PROBATION_S = 600, MIN_REPLAY_S = 60, REPLAY_MARGIN_S = 5 };

/* The crash came within one autosave of the save, so the dry run plays that far. An error that the
 * child survives is no danger to the daemon. */
static bool survives_dry_run(const quarantine *self, const manager_config *config,
                             loaded_game *game, const save_bytes *world, error *problem)
{
    uint32_t seconds =
        config->autosave_s > MIN_REPLAY_S ? (uint32_t)config->autosave_s : MIN_REPLAY_S;
    dry_run trial = { config, .timeout_s = config->dry_run_timeout_s };
    bool survived =
        !dry_run_load(&trial, &game->files, problem) ||
        dry_run_world(&trial, self->session, world, seconds + REPLAY_MARGIN_S, problem) ||
        trial.child;
    dry_run_end(&trial);
    return survived;
}

bool quarantine_admit(quarantine *self, const manager_config *config, loaded_game *game,
                      const save_bytes *world, error *problem)
{
    crash_record last;
    self->next = (crash_record){ game->hash, .count = 1 };
    /* Or else it would crash one daemon after another, as each adopts it. */
    if (self->lost_daemons >= CRASHES_TO_SET_ASIDE &&
        !survives_dry_run(self, config, game, world, problem))
        return error_fail(problem, "%u daemons were lost with it, and it is set aside because %s",
                          self->lost_daemons, problem->text);
    if (!self->saves || !save_directory_read_crash(self->saves, self->session, &last))
        return true;

    if (last.code_hash == game->hash && last.count >= CRASHES_TO_SET_ASIDE && !self->retries)
        return error_fail(problem,
                          "it has crashed the daemon, and is set aside until the game's code "
                          "changes or `tickwire-ctl create %s` is run",
                          self->session);
    self->next.count = CRASHES_TO_SET_ASIDE;
    if (!survives_dry_run(self, config, game, world, problem)) {
        quarantine_record_crash(self);
        return error_fail(problem, "it has crashed the daemon, and is set aside because %s",
                          problem->text);
    }
    save_directory_write_crash(self->saves, self->session,
                               (crash_record){ game->hash, .count = 1 });
    self->probation_end_us = clock_now_us() + microseconds(PROBATION_S);
    return true;
}

void quarantine_end_probation(quarantine *self)
{
    if (self->probation_end_us)
        save_directory_clear_crash(self->saves, self->session);
    self->probation_end_us = 0;
    self->next.count = 1;
}

void quarantine_record_crash(const quarantine *self)
{
    if (self->saves)
        save_directory_write_crash(self->saves, self->session, self->next);
}
