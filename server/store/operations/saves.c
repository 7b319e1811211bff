#include "server/store/operations/saves.h"

#include <time.h>

enum { PART_BYTES = 1 << 20 };

/* A commit that was given up for lost may still arrive, so only a later save replaces one. */
static void publish(database *db, const save_upload *upload)
{
    database_run(db,
                 "INSERT INTO saves (session, serial, dormant, size, saved_at_s, lost_daemons)"
                 " VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT (session) DO UPDATE"
                 " SET serial = $2, dormant = $3, size = $4, saved_at_s = $5, lost_daemons = 0"
                 " WHERE saves.serial < $2",
                 SQL_TEXT(upload->session), SQL_INTEGER(upload->serial),
                 SQL_INTEGER(upload->dormant), SQL_INTEGER(upload->size), SQL_INTEGER(time(NULL)));
    database_run(db, "DELETE FROM save_parts WHERE session = $1 AND serial < $2",
                 SQL_TEXT(upload->session), SQL_INTEGER(upload->serial));
}

size_t saves_write_part(database *db, save_upload *upload)
{
    size_t left = upload->size - upload->written, size = left < PART_BYTES ? left : PART_BYTES;
    if (!upload->written)
        upload->serial = database_serial(db);
    database_run(db,
                 "INSERT INTO save_parts (session, serial, start, bytes) VALUES ($1, $2, $3, $4)",
                 SQL_TEXT(upload->session), SQL_INTEGER(upload->serial),
                 SQL_INTEGER(upload->written), SQL_BYTES(upload->bytes + upload->written, size));
    if (size == left)
        publish(db, upload);
    return upload->written + size;
}

bool saves_exist(database *db, const char *session)
{
    return database_run(db, "SELECT 1 FROM saves WHERE session = $1", SQL_TEXT(session));
}

void saves_read(database *db, const char *session, save_part_handler *take, void *context)
{
    database_run(db, "SELECT serial, size FROM saves WHERE session = $1", SQL_TEXT(session));
    int64_t serial = database_integer(db, 0), size = database_integer(db, 1);
    for (int64_t start = 0; start < size;) {
        database_run(
            db, "SELECT bytes FROM save_parts WHERE session = $1 AND serial = $2 AND start = $3",
            SQL_TEXT(session), SQL_INTEGER(serial), SQL_INTEGER(start));
        sql_value part = database_bytes(db);
        start += part.integer;
        if (!part.integer || start > size)
            database_fail(db, DATABASE_FAILED, "the parts of the save do not fit together");
        else if (!take(context, (const uint8_t *)part.text, (size_t)part.integer, (size_t)size))
            database_fail(db, DATABASE_FAILED, "out of memory");
        if (!database_ok(db))
            return;
    }
}

void saves_erase(database *db, const char *session)
{
    database_run(db, "DELETE FROM saves WHERE session = $1", SQL_TEXT(session));
    database_run(db, "DELETE FROM save_parts WHERE session = $1", SQL_TEXT(session));
}
