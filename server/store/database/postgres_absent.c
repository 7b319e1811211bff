/* For a build without libpq. */
#include "server/store/database/postgres.h"

static void close_connection(database *self)
{
    free(self);
}

database *postgres_open(const char *url, bool sets_up)
{
    (void)url, (void)sets_up;
    static const database_driver driver = { .close = close_connection };
    database *self = calloc(1, sizeof *self);
    if (self) {
        self->driver = &driver;
        database_fail(self, DATABASE_FAILED, "this daemon was built with TICKWIRE_POSTGRES off");
    }
    return self;
}
