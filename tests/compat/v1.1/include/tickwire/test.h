/* Tests of a game in C. Compile them with the game's sources into one shared library, and give that
 * to tickwire-test, which provides these functions and those of the game and the client.
 *
 * Each test has a process and a server of its own, on a virtual clock. Time passes only in the
 * functions that say so. A wrong call fails the test, with a message, and so does a session that
 * fails or a mirror that differs from its world. */
#ifndef TICKWIRE_TEST_H
#define TICKWIRE_TEST_H

#include <tickwire/client.h>
#include <tickwire/game.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tests and checks ---- */

typedef struct tw_test {
    const char *name;
    void (*run)(void);
    const char *const *settings; /* TW_SETTINGS, as for --set */
    uint32_t tickets;            /* if not zero, every client needs one: see tw_test_ticket */
    uint32_t reserved;           /* zero */
} tw_test;

/* TW_TEST(a_coin_is_picked_up, .settings = TW_SETTINGS("coins=0")) { ... } */
#define TW_TEST(...) TW_TEST_(__VA_ARGS__, .reserved = 0)
#define TW_TEST_(function, ...)                                                                 \
    static void function(void);                                                                 \
    static const tw_test function##_test = { .name = #function, .run = function, __VA_ARGS__ }; \
    __attribute__((constructor)) static void function##_add(void)                               \
    {                                                                                           \
        tw_test_add_sized(&function##_test, sizeof(tw_test));                                   \
    }                                                                                           \
    static void function(void)

/* Only while the library is being loaded. */
TW_API void tw_test_add_sized(const tw_test *test, size_t size);

#define TW_CHECK(condition) \
    ((condition) ? (void)0 : tw_test_fail(__FILE__, __LINE__, "this is false: " #condition))

/* Steps until the condition holds, for up to TW_TEST_PATIENCE_SECONDS of the game's time. */
#define TW_AWAIT(condition)                      \
    for (uint32_t tw_waited_ = 0; !(condition);) \
    tw_test_wait(&tw_waited_)                    \
        ? (void)0                                \
        : tw_test_fail(__FILE__, __LINE__, "this never became true: " #condition)

enum { TW_TEST_PATIENCE_SECONDS = 60 };

/* Ends the test. */
TW_API __attribute__((noreturn)) void tw_test_fail(const char *file, uint32_t line,
                                                   const char *message);

/* Steps once and counts it, or is false if the patience has run out. */
TW_API bool tw_test_wait(uint32_t *ticks_waited);

/* ---- The server ---- */

/* For each tick of the default session: runs every session for that long, and then polls every
 * client. */
TW_API void tw_test_step(uint32_t ticks);

/* The test may read and change it, until time passes. NULL if the session is not running. No name
 * is the default session's. */
TW_API tw_world *tw_test_world(const char *session);

/* Saves every session. There is no autosave. */
TW_API void tw_test_save(void);

/* Each starts a new server from the old one's files, and the clients lose their connections. A
 * restart saves every session first, as a shutdown does. A crash does not. */
TW_API void tw_test_restart(void);
TW_API void tw_test_crash(void);

/* Takes one step in the store at once, as tw_store would, to fill it or to check it. A failure
 * fails the test, unless it is a conflict. The reply lasts until the next of these calls. */
#define tw_test_store(...) \
    tw_test_store_sized(TW_VALUE_(tw_store_step, __VA_ARGS__), sizeof(tw_store_step))

TW_API const tw_reply *tw_test_store_sized(const tw_store_step *step, size_t size);

/* ---- Clients ---- */

/* tw_client_connect reaches the test's server, whatever its address, and the test may destroy a
 * client. This also steps until the client has all of its view. Without `.components`, the client
 * has the game's own descriptions.
 *
 *     tw_client *ada = tw_test_join(.name = "Ada"); */
#define tw_test_join(...) \
    tw_test_join_sized(TW_VALUE_(tw_client_options, __VA_ARGS__), sizeof(tw_client_options))

TW_API tw_client *tw_test_join_sized(const tw_client_options *options, size_t size);

/* The oldest event or answer of this type that has not been returned yet, or NULL. It lasts as long
 * as the client. */
#define tw_test_next_event(client, T) ((const T *)tw_test_event_next(client, &T##_component))

TW_API const void *tw_test_event_next(tw_client *client, const tw_component *kind);

/* Runs after each of the client's polls, to read its changes or to predict. */
TW_API void tw_test_set_frame(tw_client *client, void (*frame)(tw_client *client, void *context),
                              void *context);

typedef struct tw_test_link {
    uint32_t latency_ms, jitter_ms; /* as in tw_client_options */
    double loss_percent;
    uint32_t offline;  /* if not zero, the connection breaks, and the client cannot resume yet */
    uint32_t reserved; /* zero */
} tw_test_link;

/* Replaces all of the link's conditions: tw_test_set_link(ada, .loss_percent = 20) */
#define tw_test_set_link(client, ...) \
    tw_test_set_link_sized(client, TW_VALUE_(tw_test_link, __VA_ARGS__), sizeof(tw_test_link))

TW_API void tw_test_set_link_sized(tw_client *client, const tw_test_link *link, size_t size);

/* ---- The backend ---- */

/* A ticket for one login. The session and the data, which is JSON, are optional. */
TW_API const char *tw_test_ticket(const char *player, const char *session, const char *data);

/* The game's oldest HTTP call that has not been returned yet, or NULL. Its `url` has its arguments
 * in it. It lasts to the end of the test, and times out unless it is answered. */
TW_API const tw_http_request *tw_test_next_call(void);

/* A status of zero is a backend that cannot be reached. The body is optional. */
TW_API void tw_test_answer(const tw_http_request *call, uint32_t status, const char *body);

/* One of the game's `messages`, for the session's next tick. */
#define tw_test_send_message(session, T, ...) \
    tw_test_message_send(session, &T##_component, TW_VALUE_(T, __VA_ARGS__))

TW_API void tw_test_message_send(const char *session, const tw_component *kind, const void *data);

#ifdef __cplusplus
}
#endif

#endif
