/* The client library's own structs as dictionaries, whose keys are the names in C. */
#ifndef CLIENT_LIB_BINDINGS_GODOT_NATIVE_STRUCTS_H
#define CLIENT_LIB_BINDINGS_GODOT_NATIVE_STRUCTS_H

#include "client_lib/bindings/godot/native/values.h"

#include <tickwire/client.h>

/* Fills zeroed options, whose texts structs_free_options frees, even after a failure. */
bool structs_write_options(tw_client_options *options, const variant *dictionary, error *problem);
void structs_free_options(tw_client_options *options);

variant structs_read_status(const tw_client_status *status);

/* With the `name` of its component or payload, and its `data` as a value. */
variant structs_read_change(const tw_change *change);

variant structs_read_step(const tw_step *step, const tw_component *input);

#endif
