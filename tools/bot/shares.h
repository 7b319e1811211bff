/* How the bytes that clients received divide among the game's components. The zero list is empty.
 */
#ifndef TOOLS_BOT_SHARES_H
#define TOOLS_BOT_SHARES_H

#include "common/base/array.h"

#include <tickwire/client.h>

typedef struct share {
    char name[TW_MAX_NAME + 1];
    double bytes;
} share;

typedef ARRAY(share) shares;

/* Adds what the client has received so far, times `weight`. False when memory runs out. */
bool shares_add(shares *self, const tw_client *client, double weight);

/* Drops those with no bytes, and puts the largest first. */
void shares_rank(shares *self);

#endif
