/* The store's service in the test's own process, called as the daemon calls it. */
#ifndef TESTS_STORE_FIXTURE_H
#define TESTS_STORE_FIXTURE_H

#include "server/calls/store_call.h"
#include "tests/store/backend.h"
#include "tests/support/await.h"

/* For a suite's init and fini. */
void store_set_up(void);
void store_tear_down(void);

/* The sessions are shared out among that many services, each as a daemon has one. */
void store_set_up_on(const char *database_address, uint32_t daemons);
const char *store_address_in_use(void);

/* Stops the service, and starts it again on the same database, or on another. */
void store_restart(void);
void store_restart_on(const char *database_address);

enum { STORE_SESSIONS = 3 };

/* Each starts a call for one of the sessions, and returns its id. The first writes its own keys. */
control_writer *store_begin(uint32_t keys);
tw_entity store_send(uint32_t session);
tw_entity store_start(uint32_t session, const tw_store_step *steps, uint32_t count);

/* The reply lasts until the test ends. */
const tw_reply *store_await(tw_entity call);

/* How many replies came before the call's own. */
uint32_t store_reply_order(tw_entity call);

#define STEPS(...) \
    (const tw_store_step[]){ __VA_ARGS__ }, COUNT_OF(((const tw_store_step[]){ __VA_ARGS__ }))
#define TRANSACT(...) store_await(store_start(0, STEPS(__VA_ARGS__)))
#define TRY(...) TRANSACT({ __VA_ARGS__ })

/* The step must succeed, and give one row. */
#define DO(...) only_row(TRY(__VA_ARGS__))
const tw_row *only_row(const tw_reply *reply);

const tw_reply *expect_success(const tw_reply *reply);
void expect_failure(const tw_reply *reply, const char *cause);

/* A JSON string of that many bytes, quotes included. It lasts until the next call. */
const char *json_of_size(size_t size);

#endif
