/* How each shared struct is sent. Nothing else in the game knows about the network. */
#include "components.h"

/* With TW_LINEAR, an entity at a constant velocity costs no bytes. A player gets their own
 * position exactly, to predict it. */
static const tw_field position[] = {
    { TW_FIELD(Position, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Position, y), .precision = 0.01, .motion = TW_LINEAR },
};
const tw_component Position_component = { TW_COMPONENT(Position, position), .sync = TW_SYNC_ALL,
                                          .predicted = true };

static const tw_field heading[] = {
    { TW_FIELD(Heading, angle), .as = TW_ANGLE, .precision = 0.01 },
};
const tw_component Heading_component = { TW_COMPONENT(Heading, heading), .sync = TW_SYNC_ALL,
                                         .predicted = true };

/* The server keeps the recent positions of entities with Health, for the beam's lag compensation.
 */
static const tw_field health[] = {
    { TW_FIELD(Health, points), .max = FULL_HEALTH },
};
const tw_component Health_component = { TW_COMPONENT(Health, health), .sync = TW_SYNC_ALL,
                                        .rewound = true };

static const tw_field player[] = {
    { TW_FIELD(Player, name) },
    { TW_FIELD(Player, coins) },
    { TW_FIELD(Player, kills) },
};
const tw_component Player_component = { TW_COMPONENT(Player, player), .sync = TW_SYNC_ALL };

static const tw_field inventory[] = {
    { TW_FIELD(Inventory, cells), .max = MAX_CELLS },
    { TW_FIELD(Inventory, beam_ready_tick) },
};
const tw_component Inventory_component = { TW_COMPONENT(Inventory, inventory),
                                           .sync = TW_SYNC_OWNER };

static const tw_field shots[] = { { TW_FIELD(Shots, count) }, { TW_FIELD(Shots, ready_tick) } };
const tw_component Shots_component = { TW_COMPONENT(Shots, shots), .sync = TW_SYNC_OWNER,
                                       .predicted = true };

/* A deadline is sent once, where a countdown would be sent on every tick. */
static const tw_field dead[] = {
    { TW_FIELD(Dead, until_tick) },
};
const tw_component Dead_component = { TW_COMPONENT(Dead, dead), .sync = TW_SYNC_ALL };

static const tw_field magnetic[] = {
    { TW_FIELD(Magnetic, until_tick) },
};
const tw_component Magnetic_component = { TW_COMPONENT(Magnetic, magnetic), .sync = TW_SYNC_ALL };

/* The server clamps every input to these ranges before the game sees it. */
static const tw_field controls[] = {
    { TW_FIELD(Controls, move_x), .min = -1, .max = 1, .precision = 1.0 / 64 },
    { TW_FIELD(Controls, move_y), .min = -1, .max = 1, .precision = 1.0 / 64 },
    { TW_FIELD(Controls, aim), .as = TW_ANGLE, .precision = 0.001 },
    { TW_FIELD(Controls, fire) },
    { TW_FIELD(Controls, beam) },
};
const tw_component Controls_component = { TW_COMPONENT(Controls, controls) };

const tw_component Enemy_component = { TW_TAG(Enemy), .sync = TW_SYNC_ALL };
const tw_component Bullet_component = { TW_TAG(Bullet), .sync = TW_SYNC_ALL };
const tw_component Coin_component = { TW_TAG(Coin), .sync = TW_SYNC_ALL };
const tw_component Magnet_component = { TW_TAG(Magnet), .sync = TW_SYNC_ALL };

static const tw_field say[] = { { TW_FIELD(Say, text) } };
const tw_component Say_component = { TW_COMPONENT(Say, say) };

static const tw_field chat[] = { { TW_FIELD(Chat, name) }, { TW_FIELD(Chat, text) } };
const tw_component Chat_component = { TW_COMPONENT(Chat, chat) };

static const tw_field kill[] = { { TW_FIELD(Kill, killer) }, { TW_FIELD(Kill, victim) } };
const tw_component Kill_component = { TW_COMPONENT(Kill, kill) };

static const tw_field beam[] = {
    { TW_FIELD(Beam, shooter), .as = TW_ENTITY },
    { TW_FIELD(Beam, victim), .as = TW_ENTITY },
    { TW_FIELD_OF(Beam, from, Position) },
    { TW_FIELD_OF(Beam, to, Position) },
};
const tw_component Beam_component = { TW_COMPONENT(Beam, beam) };
