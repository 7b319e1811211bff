#include "tests/store/fixture.h"

#include "server/services/services.h"
#include "server/store/store.h"

typedef struct received {
    control_message parsed;
    tw_reply reply;
    uint32_t order;
    uint8_t bytes[];
} received;

static const char *address;
static services *running[STORE_SESSIONS];
static uint32_t daemon_count;
static service_caller sessions[STORE_SESSIONS];
static control_writer writer;
static ARRAY(received *) replies; /* by id - 1 */
static uint32_t reply_count;

static void on_reply(void *context, tw_entity call, const message *item)
{
    (void)context;
    received *kept = calloc(1, sizeof *kept + item->size);
    memcpy(kept->bytes, item->data, item->size);
    cr_assert(control_parse(&kept->parsed, kept->bytes, item->size, &(error){ 0 }) &&
              reply_read(&kept->parsed, &kept->reply) && !replies.items[call - 1]);
    kept->order = reply_count++;
    replies.items[call - 1] = kept;
}

static void start_service(void)
{
    static const char *const names[STORE_SESSIONS] = { "first", "second", "third" };
    for (uint32_t i = 0; i < daemon_count; i++) {
        error problem;
        running[i] = services_create(uv_default_loop(), &problem);
        cr_assert(services_add(running[i], store_create(address, NULL, &problem), &problem), "%s",
                  problem.text);
    }
    for (uint32_t i = 0; i < STORE_SESSIONS; i++)
        sessions[i] = (service_caller){ names[i], .on_reply = on_reply };
}

static void stop_service(void)
{
    for (uint32_t i = 0; i < STORE_SESSIONS; i++)
        services_forget(running[i % daemon_count], &sessions[i]);
    for (uint32_t i = 0; i < daemon_count; i++)
        services_close(running[i]);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

void store_set_up_on(const char *database_address, uint32_t daemons)
{
    address = database_address;
    daemon_count = daemons;
    start_service();
}

void store_set_up(void)
{
    store_set_up_on(backend_create(), 1);
}

const char *store_address_in_use(void)
{
    return address;
}

void store_tear_down(void)
{
    stop_service();
    backend_destroy();
}

void store_restart_on(const char *database_address)
{
    stop_service();
    store_set_up_on(database_address, daemon_count);
}

void store_restart(void)
{
    store_restart_on(address);
}

control_writer *store_begin(uint32_t keys)
{
    cr_assert(array_push(&replies, NULL));
    call_begin(&writer, STORE_SERVICE, replies.count, keys);
    return &writer;
}

tw_entity store_send(uint32_t session)
{
    message item = control_as_message(&writer);
    services_call(running[session % daemon_count], &sessions[session], &item);
    return replies.count;
}

tw_entity store_start(uint32_t session, const tw_store_step *steps, uint32_t count)
{
    store_call_put_steps(store_begin(STORE_STEPS_KEYS), steps, count);
    return store_send(session);
}

const tw_reply *store_await(tw_entity call)
{
    while (!replies.items[call - 1])
        uv_run(uv_default_loop(), UV_RUN_ONCE);
    return &replies.items[call - 1]->reply;
}

uint32_t store_reply_order(tw_entity call)
{
    store_await(call);
    return replies.items[call - 1]->order;
}

const tw_reply *expect_success(const tw_reply *reply)
{
    if (reply->outcome != TW_SUCCEEDED)
        cr_assert_fail("%s", reply->error);
    return reply;
}

const tw_row *only_row(const tw_reply *reply)
{
    cr_assert_eq(expect_success(reply)->row_count, 1);
    return reply->rows[0];
}

void expect_failure(const tw_reply *reply, const char *cause)
{
    assert_contains(reply->error, cause);
    cr_assert(reply->outcome == TW_FAILED && !reply->conflict && !reply->row_count);
}

const char *json_of_size(size_t size)
{
    static char text[2 << 20];
    memset(text, 'x', size);
    text[0] = text[size - 1] = '"';
    text[size] = '\0';
    return text;
}
