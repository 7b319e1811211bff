/* A game in C, which can do two things that a script cannot: have an enum, and use a name twice. */
#include <tickwire/game.h>

typedef struct Unit {
    enum { RED, BLUE } team;
    enum { BACK = -1, AHEAD = 1 } ways[2];
} Unit;

static const tw_field unit_fields[] = { { TW_FIELD(Unit, team) }, { TW_FIELD(Unit, ways) } };
static const tw_component Unit_component = { TW_COMPONENT(Unit, unit_fields), .sync = TW_SYNC_ALL };

#ifdef NAME_TWICE
static const tw_component event = { TW_TAG(Unit) };
#else
static const tw_component event = { TW_TAG(Alarm) };
#endif

TW_GAME(.name = "enums", .components = TW_COMPONENTS(&Unit_component),
        .server_events = TW_COMPONENTS(&event));
