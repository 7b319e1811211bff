#include "tools/ctl/commands.h"

#define IN_SESSION "/v1/sessions/{session}"
#define SESSION_COLUMNS \
    "name tick players away entities tick_ms dropped_ticks paused stuck saved_tick"

/* clang-format off */
#define SESSION { "session", "SESSION", "The session's name", .preset = "default" }
#define ENTITY { "entity", "ENTITY", .help = "The entity's id" }
#define COMPONENTS { "components", "JSON", "Such as '{\"Health\": {\"points\": 5}}'", "{}", .kind = ARGUMENT_JSON }
#define NAME_AND_PARENT { "name", "NAME", .help = "A name for it" }, { "parent", "ENTITY", .help = "Its parent; 0 for none" }
#define PAGING { "limit", "N", .help = "How many to show" }, { "cursor", "N", .help = "Where to go on from" }
/* clang-format on */

const command commands[] = {
    { "status", "Show the daemon", "GET", .path = "/v1/status" },
    { "sessions", "List the sessions", "GET", "/v1/sessions",
      .tables = { { "sessions", SESSION_COLUMNS } } },
    { "saves", "List the saved sessions, dormant ones too", "GET", "/v1/saves", .flags = { PAGING },
      .tables = { { "saves", "name dormant set_aside bytes saved_at" } } },
    { "create", "Create a session", "POST", "/v1/sessions",
      .args = { { "name", "SESSION", .help = "Its name" } },
      .flags = { { "settings", "KEY=VALUE", "One of the game's settings; may be repeated",
                   .kind = ARGUMENT_SETTINGS, .flag = "set" },
                 { "kept", .help = "Let it run on while it is empty", .kind = ARGUMENT_FLAG } } },
    { "end", "End a session, and delete its saves", "DELETE", IN_SESSION,
      .args = { { "session", "SESSION", .help = "The session's name" } },
      .done = "The session has ended." },
    { "save", "Save a session, or every one", "POST", IN_SESSION "/save",
      .args = { { "session", "SESSION", "The session's name", .preset = "" } },
      .tables = { { "sessions", "name saved_tick" } }, .for_each_session = true },
    { "pause", "Stop a session's ticks", "POST", IN_SESSION "/pause", .args = { SESSION } },
    { "resume", "Let it tick again", "POST", IN_SESSION "/resume", .args = { SESSION } },
    { "step", "Run some ticks and pause", "POST", IN_SESSION "/step", .args = { SESSION },
      .flags = { { "ticks", "N", "How many", .preset = "1" } } },
    { "players", "List a session's players", "GET", IN_SESSION "/players", .args = { SESSION },
      .flags = { { "connected", "true|false", .help = "Only those who are, or are not" }, PAGING },
      .tables = { { "players", "entity id name connected seated round_trip_ms loss_percent "
                               "budget_bytes_per_second" } } },
    { "kick", "End a player's game", "POST", IN_SESSION "/kick",
      .args = { SESSION, { "player", "PLAYER", .help = "The player's id or entity" } },
      .flags = { { "reason", "TEXT", .help = "What the player is told" } },
      .done = "The player is kicked." },
    { "event", "Send the game an event", "POST", IN_SESSION "/events",
      .args = { SESSION,
                { "name", "EVENT", .help = "One of the game's client events" },
                { "value", "JSON", "Its fields", "{}", .kind = ARGUMENT_JSON } },
      .done = "The game has the event." },
    { "entities", "List entities", "GET", IN_SESSION "/entities", .args = { SESSION },
      .flags = { { "with", "A,B", .help = "Only those with these components" },
                 { "without", "A,B", .help = "Only those without these" },
                 { "parent", "ENTITY", .help = "Only its children; 0 for those with no parent" },
                 { "name", "TEXT", .help = "Only those with this in their names" },
                 { "player", "ENTITY", .help = "Only those that this player sees" },
                 PAGING },
      .tables = { { "entities", "id name parent components" } } },
    { "entity", "Show an entity", "GET", IN_SESSION "/entities/{entity}",
      .args = { SESSION, ENTITY } },
    { "edit", "Set, add or with null remove components", "PATCH", IN_SESSION "/entities/{entity}",
      .args = { SESSION, ENTITY, COMPONENTS }, .flags = { NAME_AND_PARENT } },
    { "spawn", "Spawn an entity", "POST", IN_SESSION "/entities", .args = { SESSION, COMPONENTS },
      .flags = { NAME_AND_PARENT } },
    { "despawn", "Despawn an entity", "DELETE", IN_SESSION "/entities/{entity}",
      .args = { SESSION, ENTITY }, .done = "The entity is despawned." },
    { "schema", "List the game's components", "GET", IN_SESSION "/schema", .args = { SESSION },
      .tables = { { "components", "name entities size sync storage transient" },
                  { "events", "name fields" } } },
    { "tables", "List a world's tables", "GET", IN_SESSION "/tables", .args = { SESSION },
      .flags = { PAGING }, .tables = { { "tables", "entities bytes pairs components" } } },
    { "profile", "Show each system's time and each component's bytes", "GET", IN_SESSION "/profile",
      .args = { SESSION },
      .tables = { { "systems", "name runs last_ns total_ns" }, { "components", "name bytes" } } },
    { "retained", "List the saved data that the game has no place for", "GET",
      IN_SESSION "/retained", .args = { SESSION },
      .flags = { { "entity", "ENTITY", .help = "Only this entity's, with its values" }, PAGING },
      .tables = { { "retained", "name kind count superseded value" } } },
    { "discard", "Discard retained data for good", "DELETE", IN_SESSION "/retained",
      .args = { SESSION, { "name", "NAME", .help = "Such as Purse or Purse.gold; '*' for all" } },
      .done = "It is discarded." },
    { "reload", "Load the game's code again", "POST", "/v1/reload",
      .done = "The game is reloaded." },
    { "drain", "Take no new player, then save and exit", "POST", "/v1/drain",
      .flags = { { "timeout_s", "S", "How long to wait (default: the daemon's --drain-timeout)",
                   .flag = "timeout" } },
      .done = "The daemon is draining." },
    { "ticket", .help = "Issue a ticket; this asks no daemon" },
    { 0 },
};
