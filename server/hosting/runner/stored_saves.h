/* A fleet's saves, which are in the store. Any thread but the loop's may call these, since they
 * wait for the database. They share a connection of their own, so that no game's call waits behind
 * one. */
#ifndef SERVER_HOSTING_RUNNER_STORED_SAVES_H
#define SERVER_HOSTING_RUNNER_STORED_SAVES_H

#include "server/saves/directory.h"

typedef struct stored_saves stored_saves;

/* `address` is the value of --store. Without the id of a daemon, it can only list and read. */
stored_saves *stored_saves_open(const char *address, uint64_t daemon, error *problem);
void stored_saves_close(stored_saves *self); /* NULL is allowed */

/* What is learnt in taking a session. */
typedef struct acquire_result {
    uint64_t other_owner;  /* the daemon that has it, if that is why it failed */
    bool store_failed;     /* so it is worth another try */
    uint32_t lost_daemons; /* that were running it, since its last save */
    uint32_t save_count;   /* of all sessions, roughly */
} acquire_result;

/* Makes this daemon the session's owner, for the host of that run, and opens its save. */
save_directory_result stored_saves_load(stored_saves *self, const char *name, uint64_t run,
                                        save *found, acquire_result *acquired, error *problem);

/* Each is as its namesake in server/saves/directory.h. Those that change a session's save fail if
 * another daemon has the session. */
save_directory_result stored_saves_read(stored_saves *self, const char *name, save *found,
                                        error *problem);
bool stored_saves_write(stored_saves *self, const char *name, const save_bytes *bytes, bool dormant,
                        error *problem);
bool stored_saves_erase(stored_saves *self, const char *name, error *problem);
bool stored_saves_list(stored_saves *self, save_entries *entries, error *problem);

/* True if the session is saved or has an owner, and also if the store cannot tell. */
bool stored_saves_may_have(stored_saves *self, const char *name);

#endif
