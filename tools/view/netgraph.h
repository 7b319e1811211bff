/* The network graph: a plot and statistics of the connection's last few seconds. */
#ifndef TOOLS_VIEW_NETGRAPH_H
#define TOOLS_VIEW_NETGRAPH_H

#include "tools/view/viewport.h"

enum { NETGRAPH_SAMPLES = 81, NETGRAPH_WIDTH = 264, NETGRAPH_HEIGHT = 186 };

typedef struct net_sample {
    double time;
    tw_client_status status;
} net_sample;

typedef struct netgraph {
    net_sample samples[NETGRAPH_SAMPLES]; /* the newest first */
    int count;
} netgraph;

/* Call it on every frame; it keeps ten samples a second. */
void netgraph_sample(netgraph *self, const viewport *vp);

void netgraph_draw(const netgraph *self, canvas *screen, point corner);

#endif
