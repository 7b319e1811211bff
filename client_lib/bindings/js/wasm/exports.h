/* What the WebAssembly module offers to src/core.js, besides <tickwire/client.h>. Each client has
 * an instance of the module to itself. */
#ifndef CLIENT_LIB_BINDINGS_JS_WASM_EXPORTS_H
#define CLIENT_LIB_BINDINGS_JS_WASM_EXPORTS_H

#include <tickwire/client.h>

/* transport.c */

/* Queues an OPEN, RELIABLE, UNRELIABLE or CLOSE message for the next poll. */
TW_API void js_deliver(tw_client *client, uint32_t connection, uint32_t kind, const void *data,
                       size_t size);

/* descriptions.c. With these, JavaScript needs to know the offset of no member. */

TW_API const char *js_component_name(const tw_component *component);
TW_API uint32_t js_component_size(const tw_component *component);

/* NULL past the last. */
TW_API const tw_field *js_field_at(const tw_component *component, uint32_t index);
TW_API const char *js_field_name(const tw_field *field);
TW_API const char *js_field_type(const tw_field *field);
TW_API const tw_component *js_field_struct(const tw_field *field);
TW_API uint32_t js_field_offset(const tw_field *field);
TW_API uint32_t js_field_size(const tw_field *field);

/* For a list, the bytes of its count, and how far before its elements that is. Otherwise zero. */
TW_API uint32_t js_field_count_size(const tw_field *field);
TW_API uint32_t js_field_count_distance(const tw_field *field);

/* Describes a struct of <tickwire/client.h>, such as "tw_step". A pointer is a number. */
TW_API const tw_component *js_struct_named(const char *name);

/* An event that the server sends, or NULL. */
TW_API const tw_component *js_server_event_named(const tw_client *client, const char *name);

#endif
