/* What a failed call costs the loop's thread. The linker sends control_parse through here. */
#include "common/cli/log.h"
#include "server/services/services.h"

#include <criterion/criterion.h>

static unsigned parses;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
bool __real_control_parse(control_message *parsed, const void *data, size_t size, error *problem);
bool __wrap_control_parse(control_message *parsed, const void *data, size_t size, error *problem);

bool __wrap_control_parse(control_message *parsed, const void *data, size_t size, error *problem)
{
    parses++;
    return __real_control_parse(parsed, data, size, problem);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void ignore_reply(void *context, tw_entity call, const message *reply)
{
    (void)context, (void)call, (void)reply;
}

static unsigned parses_of_a_failure(log_level level)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    log_set_level(level);
    services *all = services_create(&loop, &(error){ 0 });
    service_caller caller = { "red", .on_reply = ignore_reply };
    control_writer writer = { 0 };
    call_begin(&writer, "no such service", 1, 0);
    message call = control_as_message(&writer);
    services_call(all, &caller, &call);

    parses = 0;
    while (caller.under_way)
        uv_run(&loop, UV_RUN_ONCE);
    services_close(all);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    control_writer_free(&writer);
    return parses;
}

Test(logging, a_failed_reply_is_parsed_only_for_a_line_that_is_written)
{
    cr_assert_eq(parses_of_a_failure(LOG_INFO), 0);
    cr_assert_eq(parses_of_a_failure(LOG_DEBUG), 1);
}
