/* Applies a snapshot, or a fragment of one, to the mirror, the predictor and the render state. */
#ifndef CLIENT_LIB_CORE_SNAPSHOTS_H
#define CLIENT_LIB_CORE_SNAPSHOTS_H

#include "client_lib/core/state.h"

bool client_receive_packet(tw_client *self, const message *packet, error *problem);

#endif
