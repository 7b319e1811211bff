/* Where the store's database is, and opening it. An address may hold a password, so no message
 * quotes one. */
#ifndef SERVER_STORE_DATABASE_ADDRESS_H
#define SERVER_STORE_DATABASE_ADDRESS_H

#include "server/store/database/database.h"

#include <linux/limits.h>

#define STORE_DEFAULT_FILE "store.sqlite"

typedef struct store_address {
    bool is_shared;
    char text[PATH_MAX]; /* PostgreSQL's URL, or SQLite's path, which is empty for memory */
} store_address;

/* Each takes the value of --store, which is optional. */
bool store_is_shared(const char *address);
const char *store_file(const char *address); /* NULL if it names no file */

/* Without an address the store is in the state directory, and without that in memory. */
bool store_address_parse(store_address *self, const char *address, const char *state_dir,
                         error *problem);

/* Each opens and migrates the database. The second leaves `*opened` as it is, and succeeds, for a
 * file that does not exist yet or is on a full disk. */
bool store_address_open(const store_address *self, database **opened, error *problem);
bool store_address_open_existing(const store_address *self, database **opened, error *problem);

/* The same, but it migrates nothing. */
bool store_address_open_unchanged(const store_address *self, database **opened, error *problem);

/* Whether a daemon could start with this store. It migrates nothing. */
bool store_check(const char *address, const char *state_dir, error *problem);

#endif
