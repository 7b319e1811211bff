/* A window on one connection. It plays the game if that is arena, and otherwise spectates. */
#ifndef TOOLS_VIEW_VIEWER_H
#define TOOLS_VIEW_VIEWER_H

#include "tools/view/arena.h"
#include "tools/view/netgraph.h"
#include "tools/view/spectator.h"

typedef struct viewer_options {
    tw_client_options client; /* its strings must outlive the viewer */
    uint32_t width, height;
    bool spectate;
} viewer_options;

typedef struct viewer {
    viewer_options options;
    viewport vp;
    uint32_t state;   /* enum tw_client_state */
    uint32_t mode;    /* enum tw_mode */
    uint32_t schemas; /* the client's schema count when `plays` was decided */
    bool plays;
    bool hides_graph, wants_screenshot, wants_to_quit;

    arena game;
    spectator spectating;
    netgraph graph;
    text_feed notices;
} viewer;

/* Call viewer_close even if this fails. */
bool viewer_open(viewer *self, const viewer_options *options, error *problem);
void viewer_close(viewer *self);

/* Handles the window's events, polls the client and draws, without presenting. False if the client
 * has closed without ever joining. */
bool viewer_frame(viewer *self, double now, error *problem);

#endif
