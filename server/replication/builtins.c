/* The descriptions of the components in <tickwire/interest.h>. */
#include <tickwire/interest.h>

static const tw_field owner_fields[] = {
    { TW_FIELD(tw_owner, player), .as = TW_ENTITY },
};
const tw_component tw_owner_component = { TW_COMPONENT(tw_owner, owner_fields) };

static const tw_field only_player_fields[] = {
    { TW_FIELD(tw_only_player, player), .as = TW_ENTITY },
};
const tw_component tw_only_player_component = { TW_COMPONENT(tw_only_player, only_player_fields) };

static const tw_field only_teams_fields[] = {
    { TW_FIELD(tw_only_teams, teams) },
};
const tw_component tw_only_teams_component = { TW_COMPONENT(tw_only_teams, only_teams_fields) };

static const tw_field only_room_fields[] = {
    { TW_FIELD(tw_only_room, room) },
};
const tw_component tw_only_room_component = { TW_COMPONENT(tw_only_room, only_room_fields) };

static const tw_field visibility_fields[] = {
    { TW_FIELD(tw_visibility, scope) },
    { TW_FIELD(tw_visibility, importance) },
};
const tw_component tw_visibility_component = { TW_COMPONENT(tw_visibility, visibility_fields) };

static const tw_field view_fields[] = {
    { TW_FIELD(tw_view, focus), .as = TW_ENTITY },
    { TW_FIELD(tw_view, teams) },
    { TW_FIELD(tw_view, x) },
    { TW_FIELD(tw_view, y) },
    { TW_FIELD(tw_view, z) },
    { TW_FIELD(tw_view, radius) },
    { TW_FIELD(tw_view, room) },
    { TW_FIELD(tw_view, bytes_per_second) },
};
const tw_component tw_view_component = { TW_COMPONENT(tw_view, view_fields) };
