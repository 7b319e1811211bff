/* The last bytes of a save are a digest of all the others. */
#ifndef SERVER_SAVES_CHECKSUM_H
#define SERVER_SAVES_CHECKSUM_H

#include "server/saves/save.h"

enum { CHECKSUM_BYTES = 32 };

bool checksum_matches(const save_bytes *bytes);

#endif
