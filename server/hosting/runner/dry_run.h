/* A dry run tries a game's code in a child process, one step at a time, each under a deadline. A
 * loop, a crash or a damaged file then costs only that process. Each function blocks, so it is not
 * for the loop's thread. One thread makes all the calls of a dry run. */
#ifndef SERVER_HOSTING_RUNNER_DRY_RUN_H
#define SERVER_HOSTING_RUNNER_DRY_RUN_H

#include "server/hosting/config.h"
#include "server/hosting/runner/dry_run_channel.h"

#include <sys/types.h>

typedef struct dry_run {
    const manager_config *config;
    double timeout_s;             /* for each step; a large world is given more */
    const atomic_bool *cancelled; /* optional; another thread may set it to end the step at once */

    pid_t child; /* zero if there is none, as after a crash */
    channel to_child;
} dry_run;

/* Set the first three members. Starts the child, which loads the game from `files` if they are
 * complete. Otherwise the child reads the disk, and what it read is added to them, even on failure.
 */
bool dry_run_load(dry_run *self, game_files *files, error *problem);

/* Restores a copy of a session from its finished save, or starts a new world if that is NULL. Runs
 * one tick, and then `seconds` more of game time, as far as a few real seconds allow. */
bool dry_run_world(dry_run *self, const char *name, const save_bytes *world, uint32_t seconds,
                   error *problem);

/* Unloading runs a game's destructors and finalizers. */
bool dry_run_unload(dry_run *self, error *problem);

/* Ends the child, if there is one. */
void dry_run_end(dry_run *self);

/* The child's `main`, for a program whose one argument is DRY_RUN_ARGUMENT. In dry_run_child.c. */
_Noreturn void dry_run_child_main(void);

#endif
