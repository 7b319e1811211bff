/* The client library's own structs as dictionaries, whose keys are the names in C. */
#ifndef CLIENT_LIB_BINDINGS_GODOT_NATIVE_RECORDS_H
#define CLIENT_LIB_BINDINGS_GODOT_NATIVE_RECORDS_H

#include "client_lib/bindings/godot/native/values.h"

#include <tickwire/client.h>

/* Fills zeroed options, whose texts records_free_options frees, even after a failure. */
bool records_write_options(tw_client_options *options, const variant *dictionary, error *problem);
void records_free_options(tw_client_options *options);

variant records_read_status(const tw_client_status *status);

/* With the `name` of its component or payload, and its `data` as a value. */
variant records_read_change(const tw_change *change);

variant records_read_step(const tw_step *step, const tw_component *input);

#endif
