#include "server/store/operations/operations.h"

#include "server/calls/character_call.h"
#include "server/calls/directory_call.h"
#include "server/calls/fleet_call.h"
#include "server/calls/routing_call.h"
#include "server/store/operations/characters.h"
#include "server/store/operations/daemons.h"
#include "server/store/operations/listings.h"
#include "server/store/operations/match_queue.h"
#include "server/store/operations/owners.h"
#include "server/store/operations/routing.h"
#include "server/store/operations/values.h"

static const store_operation operations[] = {
    { "read", values_run_steps, .writes = false },
    { "write", values_run_steps, .writes = true },
    { "collections", values_list_collections, .writes = false },
    { CHARACTERS_READ, characters_run_transactions, .writes = false },
    { CHARACTERS_WRITE, characters_run_transactions, .writes = true },
    { FLEET_RENEW, daemons_renew, .writes = true },
    { FLEET_SURVEY, daemons_survey, .writes = false },
    { FLEET_REVOKE, daemons_revoke, .writes = true },
    { FLEET_ADOPT, owners_adopt, .writes = true },
    { FLEET_RELEASE, owners_release, .writes = true },
    { LISTINGS_READ, listings_read, .writes = false },
    { LISTINGS_WRITE, listings_write, .writes = true },
    { MATCH_ROUND, match_queue_run_round, .writes = true },
    { ROUTING_LOCATE, routing_locate, .writes = false },
    { ROUTING_PLACE, routing_place, .writes = true },
    { ROUTING_SEND, routing_send, .writes = true },
};

const store_operation *operations_find(const control_message *request)
{
    const msgpack_object *name = control_find(&request->root, "operation", MSGPACK_OBJECT_STR);
    for (size_t i = 0; name && i < COUNT_OF(operations); i++)
        if (control_text_equals(name, operations[i].name))
            return &operations[i];
    return NULL;
}
