/* Gets the schema that a game's clients are sent, from the game's file or from a daemon. */
#ifndef TOOLS_CTL_GAME_SCHEMA_H
#define TOOLS_CTL_GAME_SCHEMA_H

#include "common/base/array.h"
#include "tools/ctl/common_options.h"

/* In MessagePack. The caller frees it, even on failure. */
typedef ARRAY(uint8_t) game_schema;

/* Starts one world of the game as a dry run. `settings` are "key=value", ended by NULL. */
bool game_schema_load(game_schema *schema, const char *game, const char *const *settings,
                      error *problem);

bool game_schema_fetch(game_schema *schema, const char *session_name, const common_options *common,
                       error *problem);

#endif
