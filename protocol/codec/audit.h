/* An audit holds the world's values at one tick, for a client that asked to verify its mirror. It
 * is read straight from the world and sent as plain MessagePack, bypassing the code that it checks:
 *
 *     {"type": "audit", "tick": T, "whole": 1, "entities": [
 *         [id, tick of its version, parent, owned, [[component number, value, ...], ...]], ...]}
 *
 * "whole" is 0 when a view is too large, and the entities are a sample of it. */
#ifndef PROTOCOL_CODEC_AUDIT_H
#define PROTOCOL_CODEC_AUDIT_H

#include "protocol/codec/leaf.h"
#include "protocol/wire/control.h"

enum audit_item { AUDIT_ID, AUDIT_TICK, AUDIT_PARENT, AUDIT_OWNED, AUDIT_COMPONENTS, AUDIT_ITEMS };

void audit_put_value(msgpack_packer *packer, const leaf *self, const void *data);

/* Whether the value in `data` equals the expected one, within the leaf's precision. */
bool audit_value_agrees(const msgpack_object *expected, const leaf *self, const void *data);

#endif
