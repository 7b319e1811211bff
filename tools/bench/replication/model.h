/* The recent true state of one session, and which changes count as updates. It knows the scene's
 * rules and nothing about replication, so what the server sends cannot change the count. */
#ifndef TOOLS_BENCH_REPLICATION_MODEL_H
#define TOOLS_BENCH_REPLICATION_MODEL_H

#include "tools/bench/replication/frame.h"

enum { MODEL_TICKS = 16 };

/* Set `view_radius` and leave the rest zero. */
typedef struct model {
    double view_radius; /* INFINITY for everything */
    frame frames[MODEL_TICKS];
    ARRAY(struct located_entity) west_to_east;
} model;

/* Takes over the states of `truth` in exchange for spare memory, and marks those that changed. */
void model_record(model *self, frame *truth);

/* NULL unless the tick is among the last MODEL_TICKS recorded. */
const frame *model_frame(const model *self, uint64_t tick);

/* What one avatar sees at one tick. */
typedef struct viewpoint {
    double radius;
    const frame *truth;
    const entity_state *avatar; /* NULL if it or the tick is unknown; then nothing is seen */
} viewpoint;

viewpoint model_viewpoint(const model *self, uint64_t tick, tw_entity avatar);
double viewpoint_distance(const viewpoint *self, const entity_state *subject);
bool viewpoint_sees(const viewpoint *self, const entity_state *subject);

/* Whether an entity that is seen `now` changed or was not seen the tick `before`. */
bool viewpoint_has_update(const viewpoint *now, const viewpoint *before,
                          const entity_state *subject);

/* For all avatars together. The tick must have been recorded. */
uint64_t model_count_updates(model *self, uint64_t tick);

void model_free(model *self);

#endif
