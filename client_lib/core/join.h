/* Handles a welcome: the first, or a later one after resuming or after a reload of the game. */
#ifndef CLIENT_LIB_CORE_JOIN_H
#define CLIENT_LIB_CORE_JOIN_H

#include "client_lib/core/state.h"

bool client_receive_welcome(tw_client *self, const control_message *parsed, error *problem);

#endif
