/* Keeps a session that crashed the daemon from doing so again and again.
 *
 * A crash leaves a record beside the session's saves. A session with a record must pass a dry run
 * before it is restored, and is then on probation. If it fails that, or crashes the same code again
 * on probation, it is set aside: its files stay as they are, and it does not run until the code
 * changes or an operator asks for it. */
#ifndef SERVER_HOSTING_RUNNER_QUARANTINE_H
#define SERVER_HOSTING_RUNNER_QUARANTINE_H

#include "server/hosting/config.h"
#include "server/loader/loader.h"
#include "server/saves/directory.h"

typedef struct quarantine {
    save_directory *saves; /* without one, nothing is recorded */
    const char *session;
    uint32_t lost_daemons; /* of a fleet, that were running it since its last save */
    bool retries;      /* an operator asks for it, so it gets a dry run even if it was set aside */
    crash_record next; /* what a crash would record now */
    uint64_t probation_end_us; /* zero unless it is on probation */
} quarantine;

/* Before the session is created. `world` is its save, or NULL. False if it is set aside. */
bool quarantine_admit(quarantine *self, const manager_config *config, loaded_game *game,
                      const save_bytes *world, error *problem);

/* Deletes the record, if the session is on probation. */
void quarantine_end_probation(quarantine *self);

/* Safe in a signal handler. */
void quarantine_record_crash(const quarantine *self);

#endif
