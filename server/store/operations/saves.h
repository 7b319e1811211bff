/* The tables that hold a fleet's saves, one for each session. A save is cut into parts, and a large
 * one takes several transactions, so that it holds up no other writer. Until its last part is
 * there, the previous save stands. */
#ifndef SERVER_STORE_OPERATIONS_SAVES_H
#define SERVER_STORE_OPERATIONS_SAVES_H

#include "server/store/database/database.h"

/* Set the first four members. */
typedef struct save_upload {
    const char *session;
    const uint8_t *bytes;
    size_t size;
    bool dormant;

    uint64_t serial;
    size_t written;
} save_upload;

/* Writes the part at `written`, and returns where the next begins. */
size_t saves_write_part(database *db, save_upload *upload);

bool saves_exist(database *db, const char *session);

/* Calls `take` with each part in order, unless that returns false. */
typedef bool save_part_handler(void *context, const uint8_t *bytes, size_t size, size_t total_size);
void saves_read(database *db, const char *session, save_part_handler *take, void *context);

void saves_erase(database *db, const char *session);

#endif
