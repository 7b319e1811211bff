/* How a session's calls and their replies are encoded. Each is a control message.
 *
 * A MESSAGE_CALL has the name of a service as its type, an "id", and that service's own keys. An id
 * of zero asks for no reply. A MESSAGE_REPLY has the same "id". */
#ifndef SERVER_CALLS_CALL_H
#define SERVER_CALLS_CALL_H

#include "protocol/wire/control.h"

#include <tickwire/services.h>

/* Starts a call that has `keys` more entries. */
void call_begin(control_writer *writer, const char *service, tw_entity id, uint32_t keys);

/* An entry that is an array of the texts, which end with NULL. No list is an empty one. */
void call_put_texts_entry(control_writer *writer, const char *key, const char *const *texts);

/* These two give copies that last as long as `parsed`. They are "" and an empty list if there is no
 * such entry. When memory runs out they are that too, and `parsed->out_of_memory` is set. */
const char *call_get_text(control_message *parsed, const msgpack_object *map, const char *key);
const char *const *call_get_texts(control_message *parsed, const msgpack_object *map,
                                  const char *key);

/* The same for a text at the top of the message. */
static inline const char *call_text_at(control_message *parsed, const char *key)
{
    return call_get_text(parsed, &parsed->root, key);
}

/* Memory that lasts as long as `parsed`. If it is NULL, `parsed->out_of_memory` is set. */
void *call_allocate(control_message *parsed, size_t size);

/* A copy that lasts as long. It is "" if memory runs out. */
const char *call_copy_text(control_message *parsed, const char *text);

/* Empty if there is no such entry. */
msgpack_object_array call_get_array(const msgpack_object *map, const char *key);

void call_put_integer_entry(control_writer *writer, const char *key, int64_t integer);

/* Each is zero if there is no such entry. */
int64_t call_get_integer(const msgpack_object *map, const char *key);
uint64_t call_get_number(const msgpack_object *map, const char *key);

/* A text that is NULL is written as empty. The idempotency key is left out: the session has it. */
void reply_write(control_writer *writer, const tw_reply *reply);

/* The reply's texts last as long as `parsed`. */
bool reply_read(control_message *parsed, tw_reply *reply);

#endif
