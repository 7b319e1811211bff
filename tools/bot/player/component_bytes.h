/* The bytes that clients received, by component. A zeroed list is empty. */
#ifndef TOOLS_BOT_PLAYER_COMPONENT_BYTES_H
#define TOOLS_BOT_PLAYER_COMPONENT_BYTES_H

#include "common/base/array.h"

#include <tickwire/client.h>

typedef struct component_total {
    char name[TW_MAX_NAME + 1];
    double bytes;
} component_total;

typedef ARRAY(component_total) component_totals;

/* Adds what the client has received so far, times `weight`. False when memory runs out. */
bool component_totals_add(component_totals *self, const tw_client *client, double weight);

/* Removes components with no bytes, and puts the largest first. */
void component_totals_sort(component_totals *self);

#endif
