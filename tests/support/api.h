/* Calls to a daemon's admin port. Every JSON answer is checked against
 * openapi.json, so the tests of what routes do also test how they are described. */
#ifndef TESTS_SUPPORT_API_H
#define TESTS_SUPPORT_API_H

#include "server/admin/api_call.h"
#include "tests/support/tickwired.h"
#include "tools/ctl/remote.h"

#define DEFAULT "/v1/sessions/default"

/* Sent with every call; ended by NULL. */
extern const char *api_headers[3];

/* The last answer's body. */
extern const char *api_text;

/* Fails the test on any other status. `request` is "METHOD PATH", optionally followed by a
 * body in which ' stands for ". The result, NULL if it is not JSON, lasts until the next call. */
json_t *api_of(process *daemon, long status, const char *request, ...) PRINTF_LIKE(3);
#define api(...) api_of(&tickwired, __VA_ARGS__)

/* Returns a value of the last answer, by a path such as "sessions.0.name". */
json_t *answer_at(const char *path);
#define answer_text(path) json_string_value(answer_at(path))
#define answer_number(path) json_number_value(answer_at(path))

/* Compares with JSON in which ' stands for ". */
void expect_answer(const char *path, const char *expected);

/* openapi.json, and its parts for one route. The last two are NULL if there is none. */
json_t *api_description(void);
json_t *api_operation(const route *api_route);
json_t *api_answer_schema(const route *api_route, long status);

/* Follows a "$ref" of the description, if the object is one. */
json_t *api_resolve(json_t *object);

#endif
