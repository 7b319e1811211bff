/* A test's own calls to the store. */
#include "server/calls/store_call.h"
#include "server/harness/failure.h"
#include "server/harness/test_server.h"
#include "server/services/own_calls.h"

#include <assert.h>

/* The last reply, and the memory that it points into. */
static struct {
    tw_reply reply;
    control_writer bytes;
    control_message parsed;
} last;

static void keep_reply(void *context, const tw_reply *reply)
{
    if (last.reply.error)
        control_free(&last.parsed);
    reply_write(&last.bytes, reply);
    message item = control_as_message(&last.bytes);
    test_require_memory(!last.bytes.out_of_memory &&
                        control_parse(&last.parsed, item.data, item.size, &(error){ 0 }) &&
                        reply_read(&last.parsed, &last.reply));
    last.reply.idempotency_key = "";
    *(bool *)context = true;
}

const tw_reply *tw_test_store_sized(const tw_store_step *given, size_t size)
{
    tw_store_step step;
    error problem = { .text = "tw_test_store needs a step" };
    if (!given || !store_step_accept(&step, given, size, &problem))
        test_fail("%s", problem.text);

    own_calls calls = { .services = test_server_services() };
    bool has_reply = false;
    store_call_put_steps(own_calls_begin(&calls, STORE_SERVICE, STORE_STEPS_KEYS), &step, 1);
    own_calls_send(&calls, "(test)", keep_reply, &has_reply);
    test_server_settle();
    assert(has_reply);
    own_calls_close(&calls);
    if (last.reply.outcome != TW_SUCCEEDED && !last.reply.conflict)
        test_fail("the store: %s", last.reply.error);
    return &last.reply;
}
