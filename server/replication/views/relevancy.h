/* Decides whether one entity is relevant to one client, that is, whether the client may see it. */
#ifndef SERVER_REPLICATION_VIEWS_RELEVANCY_H
#define SERVER_REPLICATION_VIEWS_RELEVANCY_H

#include "server/replication/capture/entities.h"
#include "server/replication/views/view.h"

/* An entity that takes longer than this to cross a view's margin gets no DIRTY_MOVED. */
#define MARGIN_TICKS 24

/* What a viewer knows of the entities that are attached to one anchor. */
typedef enum subtree_state {
    SUBTREE_PARTIAL,  /* some may be visible, and others may be missing */
    SUBTREE_COMPLETE, /* all that the rules admit are visible */
} subtree_state;

/* Where one client looks from. The caller sets `player` and `settings`, and may set `centre`. */
typedef struct viewer {
    tw_entity player;
    tw_view settings; /* with the session's defaults in place of zeros */
    uint64_t teams;   /* this and the rest are as of the last update */
    uint32_t room;
    double centre[3];
    double radius;      /* zero before the first tick */
    double margin_left; /* the distance that remains before the next search */

    /* From an anchor's slot to a subtree_state. For an anchor that is absent, no attached entity is
     * visible for being in range. So they need no attention while it stays on one side. */
    hash_map subtrees;
} viewer;

/* The state of updating one client's view. Each worker has one, and reuses it for every client. */
typedef struct interest_pass {
    const replicated_entities *entities;
    viewer *viewer;
    view *view;
    double enter_radius, leave_radius; /* the second is larger, so that nothing flickers */
    bool out_of_memory;
    slot_list uncaptured;    /* collects 2 * slot + audience for each replica that is missing */
    ARRAY(uint32_t) flagged; /* handles whose dirty flags need more than the masks */
    slot_list candidates;
    slot_list departed; /* anchors that are to be removed from `subtrees` */
    ARRAY(spatial_neighbour) neighbours;
    ARRAY(bool) marks; /* by slot; all false between uses */
} interest_pass;

static inline bool relevancy_is_within(const interest_pass *pass, const double position[3],
                                       double radius)
{
    return distance_squared(position, pass->viewer->centre) <= radius * radius;
}

static inline bool relevancy_is_visible(const interest_pass *pass, uint32_t slot)
{
    return view_find_visible(pass->view, slot) != VIEW_NO_HANDLE;
}

static inline void relevancy_add_candidate(interest_pass *pass, uint32_t slot)
{
    pass->out_of_memory |= !array_push(&pass->candidates, slot);
}

/* Adds the slot's entity to the view or removes it, according to its rules and its position.
 * `entity` is zero if the slot is empty. */
void relevancy_evaluate(interest_pass *pass, uint32_t slot, tw_entity entity);

#endif
