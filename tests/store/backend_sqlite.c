#include "tests/store/backend.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <sqlite3.h>

const size_t backend_players = 6000;

static sqlite3 *other_program;

const char *backend_create(void)
{
    scratch_enter();
    return "sqlite:test.sqlite";
}

void backend_destroy(void)
{
    scratch_remove();
}

void backend_lock(void)
{
    cr_assert_eq(sqlite3_open("test.sqlite", &other_program), SQLITE_OK);
    sqlite3_busy_timeout(other_program, 30000);
    cr_assert_eq(sqlite3_exec(other_program, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
}

void backend_unlock(void)
{
    sqlite3_close(other_program);
}
