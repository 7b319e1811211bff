#include "server/store/database.h"

bool database_fail(database *self, database_status status, const char *format, ...)
{
    if (database_ok(self)) {
        self->status = status;
        FORMAT_ARGUMENTS(self->problem.text, format);
    }
    return false;
}

bool database_begin(database *self, bool writes, uint32_t wait_ms)
{
    self->status = DATABASE_OK;
    self->driver->begin(self, writes, wait_ms);
    return database_ok(self);
}

bool database_commit(database *self)
{
    database_run(self, "COMMIT");
    if (!database_ok(self))
        self->driver->rollback(self);
    return database_ok(self);
}

bool database_run_with(database *self, const char *sql, const sql_value *parameters, uint32_t count)
{
    return database_ok(self) && self->driver->run(self, sql, parameters, count);
}

bool database_next(database *self)
{
    return database_ok(self) && self->driver->next(self);
}

bool database_is_null(database *self, int column)
{
    return self->driver->column(self, column, false).type == SQL_IS_NULL;
}

int64_t database_integer(database *self, int column)
{
    return self->driver->column(self, column, false).integer;
}

const char *database_text(database *self, int column)
{
    const char *text = self->driver->column(self, column, true).text;
    return text ? text : "";
}

uint64_t database_serial(database *self)
{
    return database_ok(self) ? self->driver->serial(self) : 0;
}

void database_close(database *self)
{
    if (self)
        self->driver->close(self);
}
