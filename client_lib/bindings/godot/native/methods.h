/* The methods of the class TickwireNative: <tickwire/client.h>, with names for descriptions and
 * dictionaries for structs. None calls a script or gives it a pointer, so none can be re-entered,
 * and nothing that a script holds can dangle. */
#ifndef CLIENT_LIB_BINDINGS_GODOT_NATIVE_METHODS_H
#define CLIENT_LIB_BINDINGS_GODOT_NATIVE_METHODS_H

#include "client_lib/bindings/godot/native/variant.h"
#include "common/base/error.h"

#include <tickwire/client.h>

enum { METHOD_MAX_PARAMETERS = 3 };

/* No method has two parameters of one kind, so its arguments are known by their kinds. */
typedef struct method_call {
    tw_client *client; /* NULL unless it is open; `open` and `close` replace it */
    int64_t integer;
    double number;
    char *name;
    const variant *dictionary;
    error misuse; /* for Godot to report; empty if the script did nothing wrong */
} method_call;

typedef struct method {
    const char *name;
    variant (*run)(method_call *call);
    variant_kind parameters[METHOD_MAX_PARAMETERS + 1]; /* ended by zero */
} method;

/* Ended by one without a name. */
extern const method methods[];

/* Checks the arguments and runs the method. */
variant method_run(const method *self, method_call *call, const variant *const *arguments,
                   int64_t count);

#endif
