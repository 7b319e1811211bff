/* The socket between the daemon and the child process of a dry run. Both ends are the same program.
 * Each frame is a kind, a number, a text and some bytes. The daemon sends the configuration and
 * then one step at a time, and the child answers each step with FRAME_PASSED, FAILED or
 * INTERRUPTED. */
#ifndef SERVER_HOSTING_RUNNER_DRY_RUN_CHANNEL_H
#define SERVER_HOSTING_RUNNER_DRY_RUN_CHANNEL_H

#include "server/loader/game_files.h"
#include "server/saves/save.h"

#include <signal.h>
#include <stdatomic.h>

#define DRY_RUN_ARGUMENT "--dry-run-child"

enum {
    DRY_RUN_DESCRIPTOR = 3,
    DRY_RUN_MAX_PLAY_US = 2000000,    /* of real time, for the ticks after the first */
    DRY_RUN_TIMEOUT_SIGNAL = SIGUSR2, /* asks a child that is past its deadline where it is */
};

typedef enum frame_kind {
    FRAME_SETTING, /* text */
    FRAME_SEED,    /* number, as in the next two */
    FRAME_MAX_ENTITIES,
    FRAME_MAX_PLAYERS,
    FRAME_FILE, /* either way: text is the path, and number is whether the file exists */

    FRAME_LOAD,  /* text is the game. Unless files came before, the child reads them and sends them
                    back */
    FRAME_WORLD, /* text is the session, bytes are its save if any, and number is the seconds to
                    play after the first tick */
    FRAME_UNLOAD,

    FRAME_PASSED,
    FRAME_FAILED,      /* text is the cause */
    FRAME_INTERRUPTED, /* text is where the child was, and bytes name the signal of a crash */
} frame_kind;

typedef struct channel {
    int socket;
    uint64_t deadline_us;         /* zero for none */
    const atomic_bool *cancelled; /* optional */
} channel;

typedef struct frame {
    frame_kind kind;
    uint64_t number;
    ARRAY(char) text; /* with a NUL */
    save_bytes bytes;
} frame;

/* Each blocks, and is false if the other end is gone, the deadline passes, the channel is cancelled
 * or memory runs out. Sending is safe in a signal handler. */
bool channel_send(const channel *self, frame_kind kind, uint64_t number, const char *text,
                  const void *bytes, size_t size);
bool channel_send_files(const channel *self, const game_files *files);
bool channel_receive(const channel *self, frame *received);

/* Adds a FRAME_FILE to the files. False when memory runs out. */
bool frame_add_file(const frame *self, game_files *files);
void frame_free(frame *self);

#endif
