/* Writes a world as bytes, and restores it by matching names. docs/formats.md gives the format. */
#ifndef SERVER_SAVES_SAVE_H
#define SERVER_SAVES_SAVE_H

#include "common/base/little_endian.h"
#include "protocol/wire/control.h"

#include <tickwire/ecs.h>

#define SAVE_TYPE "tickwire-save"

/* The newest version. A world that needs nothing from it is still written as version 1. */
enum { SAVE_VERSION = 2, SAVE_MAX_BYTES = INT32_MAX };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a save holds values as memory does");

/* What a save records about its session, apart from the world. */
typedef struct save_label {
    const char *game;
    const char *const *settings; /* the session's own "key=value", ended by NULL; optional */
    bool kept;                   /* the session keeps running while it is empty */
    uint64_t game_version;

    /* Makes the save a checkpoint: see session_capture. Optional. */
    const uint8_t *exact;
    size_t exact_size;
} save_label;

typedef ARRAY(uint8_t) save_bytes;

/* ---- Writing ---- */

/* A slight overestimate of the size of a capture. Quick for a world of any size. */
size_t save_size_estimate(tw_world *world);

/* Whether the world's ids and values, retained ones included, are within SAVE_MAX_BYTES. */
bool save_fits(tw_world *world);

/* Allocates and touches the memory for a capture, on any thread. The first write to a new page
 * costs more than the rest of the capture. */
void save_prepare(save_bytes *bytes, size_t size);

/* Copies the world, between two steps, into empty or prepared bytes, which the caller frees. They
 * refer to neither the world nor the game's code. save_finish turns them into a save. */
bool save_capture(tw_world *world, const save_label *label, save_bytes *bytes, error *problem);

/* Fills in the checksum. This is the slow part, and any thread may do it. */
void save_finish(save_bytes *bytes);

/* ---- Reading ---- */

/* Little-endian 32-bit numbers, not aligned. */
typedef struct save_numbers {
    const char *bytes;
    uint32_t count;
} save_numbers;

static inline uint32_t save_number(save_numbers numbers, uint32_t at)
{
    return le_load_32((const uint8_t *)numbers.bytes + (size_t)at * 4);
}

/* These three refer to entities by index. */
typedef struct saved_component {
    const tw_component *layout;
    save_numbers entities;
    const char *values;
    bool is_retained; /* the code that made the save had no place for it */
    bool whole;       /* true unless it is retained; see retained_component for these two */
    bool superseded;
} saved_component;

typedef struct saved_relation {
    const char *name;
    save_numbers ends; /* a source, its target, the next source... */
    bool is_retained, superseded;
} saved_relation;

typedef struct saved_name {
    const char *text;
    uint32_t entity;
} saved_name;

typedef struct save {
    save_bytes bytes;
    control_message parsed; /* its zone holds the layouts, all text and unpacked values */
    uint64_t unpacked_size;

    save_label label;
    uint64_t tick, random_state;
    save_numbers generations;
    const uint8_t *alive;              /* a bit for each index */
    ARRAY(saved_component) components; /* those that are retained come last, newest first */
    ARRAY(saved_relation) relations;   /* likewise */
    ARRAY(saved_name) names;
} save;

static inline bool save_is_alive(const save *self, uint32_t index)
{
    return index < self->generations.count && self->alive[index / 8] >> index % 8 & 1;
}

static inline tw_entity save_id(const save *self, uint32_t index)
{
    return (tw_entity)save_number(self->generations, index) << 32 | index;
}

typedef enum save_status { SAVE_VALID, SAVE_DAMAGED, SAVE_NEWER, SAVE_NO_MEMORY } save_status;

/* Checks all that can be checked without the game. Takes ownership of the bytes in every case.
 * Only a valid save needs closing, and it must not move until then. */
save_status save_open(save *self, save_bytes *bytes, error *problem);
void save_close(save *self);

/* Receives a warning, one line each, for what a save holds that the game has no place for. */
typedef struct save_listener {
    void (*warn)(void *context, const char *line); /* optional */
    void *context;
} save_listener;

void save_warn(save_listener listener, const char *format, ...) PRINTF_LIKE(2);

/* Makes the world's error the problem. Always false. */
bool save_fail_as_world(tw_world *world, error *problem);

/* Changes what names alone cannot, once all else is restored. False stops the restore. */
struct ecs_saved_values;
typedef bool save_migrator(tw_world *world, const struct ecs_saved_values *saved, error *problem);

/* Fills a world that has never had an entity, and retains what it has no place for. False if the
 * save does not fit the world's components, and then the caller must destroy the world. `migrate`
 * is optional. */
bool save_restore_with(const save *self, tw_world *world, save_migrator *migrate,
                       save_listener listener, error *problem);

static inline bool save_restore(const save *self, tw_world *world, save_listener listener,
                                error *problem)
{
    return save_restore_with(self, world, NULL, listener, problem);
}

#endif
