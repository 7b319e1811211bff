#include "tests/store/backend.h"
#include "tests/support/postgres.h"
#include "tests/support/scratch.h"

const size_t backend_players = 2250;

const char *backend_create(void)
{
    scratch_enter();
    return postgres_create_database();
}

void backend_destroy(void)
{
    scratch_remove();
}

void backend_lock(void)
{
    postgres_run("BEGIN; LOCK writers IN EXCLUSIVE MODE");
}

void backend_unlock(void)
{
    postgres_run("ROLLBACK");
}
