/* The routes for the sessions' calls to services. */
#include "server/admin/routes.h"

#include "common/cli/clock.h"

/* The oldest are the ones that an operator is looking for. */
enum { MAX_LISTED = 200 };

void calls_get(api_call *self)
{
    const services *all = manager_services(self->sessions);
    const service_call *each = all ? services_oldest_call(all) : NULL;
    json_t *calls = json_array();
    uint64_t now_us = clock_now_us();
    json_int_t count = 0;
    for (; each; each = each->newer)
        if (count++ < MAX_LISTED)
            json_array_append_new(calls, json_pack("{ss ss ss sf}", "session", each->session,
                                                   "service", each->kind ? each->kind->name : "",
                                                   "summary", each->summary, "age_ms",
                                                   (double)(now_us - each->started_us) / 1000));
    self->answer = json_pack("{so sI}", "calls", calls, "count", count);
}
