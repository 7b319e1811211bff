#include "server/store/database/database.h"

bool database_fail(database *self, database_status status, const char *format, ...)
{
    if (database_ok(self)) {
        self->status = status;
        FORMAT_ARGUMENTS(self->problem.text, format);
    }
    return false;
}

bool database_begin(database *self, database_access access, uint32_t wait_ms)
{
    self->access = access;
    self->status = DATABASE_OK;
    self->is_in_doubt = false;
    self->driver->begin(self, wait_ms);
    return database_ok(self);
}

bool database_commit(database *self)
{
    if (database_ok(self))
        self->driver->commit(self);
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
    return self->driver->column(self, column, SQL_IS_INTEGER).type == SQL_IS_NULL;
}

int64_t database_integer(database *self, int column)
{
    return self->driver->column(self, column, SQL_IS_INTEGER).integer;
}

const char *database_text(database *self, int column)
{
    const char *text = self->driver->column(self, column, SQL_IS_TEXT).text;
    return text ? text : "";
}

sql_value database_bytes(database *self)
{
    return self->driver->column(self, 0, SQL_IS_BYTES);
}

bool database_has_table(database *self, const char *name)
{
    return self->driver->has_table(self, name);
}

uint64_t database_serial(database *self)
{
    return database_ok(self) ? self->driver->serial(self) : 0;
}

void database_notify(database *self, uint64_t daemon, const char *subject, const char *text)
{
    if (self->is_shared)
        self->driver->notify(self, daemon, subject, text);
}

int database_listen(database *self, notice_handler *handler, void *context)
{
    return self->daemon ? self->driver->listen(self, handler, context) : -1;
}

void database_close(database *self)
{
    if (self)
        self->driver->close(self);
}
