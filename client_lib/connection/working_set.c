#include "client_lib/connection/working_set.h"

#include "client_lib/connection/connection.h"
#include "client_lib/core/state.h"
#include "common/base/prefetch.h"

/* A transport and its peer each start a larger struct, which only that transport knows. */
enum { TRANSPORT_BYTES = 4 * CACHE_LINE };

/* Adds a struct from one member to its end. */
#define add_from(lines, whole, member)       \
    working_set_add(lines, &(whole)->member, \
                    (size_t)((const char *)((whole) + 1) - (const char *)&(whole)->member))

/* The options before the timeout are kilobytes of hello and ticket. */
static void list_connector(const connector *self, working_set *lines)
{
    working_set_add(lines, &self->client, sizeof(tw_client *));
    working_set_add(lines, &self->options.login.kind, sizeof self->options.login.kind);
    add_from(lines, self, options.timeout_ms);
    working_set_add(lines, self->via, TRANSPORT_BYTES);
    working_set_add(lines, self->active.peer, TRANSPORT_BYTES);
    link_list_working_set(self->down, lines);
    link_list_working_set(self->up, lines);
    working_set_add(lines, self->plain.items, CACHE_LINE);
    working_set_add_array(lines, &self->outbox.bytes);
}

void client_list_working_set(const tw_client *client, working_set *lines)
{
    list_connector(client_context(client), lines);

    /* All of the struct but the unused room in the current input. */
    working_set_add(lines, client, offsetof(tw_client, inputs.current) + sizeof(uint64_t));
    add_from(lines, client, inputs.pressed);

    const input_history *inputs = &client->inputs.history;
    working_set_add(lines, inputs->words, inputs->capacity * input_history_slot_size(inputs));
    working_set_add_array(lines, &client->mirror.components.input_layout.leaves);
    if (client->status.input) {
        working_set_add(lines, client->status.input, sizeof(tw_component));
        working_set_add(lines, client->status.input->fields, sizeof(tw_field));
    }
}
