/* The distinct structs that a game's clients see, named for one language. */
#ifndef TOOLS_CTL_TYPES_TYPE_SET_H
#define TOOLS_CTL_TYPES_TYPE_SET_H

#include "protocol/codec/catalog.h"
#include "tools/ctl/types/identifiers.h"
#include "tools/ctl/types/types.h"

/* A struct may have several of these. One with none is only nested in others. */
enum { ROLE_COMPONENT = 1, ROLE_INPUT = 2, ROLE_SERVER_EVENT = 4, ROLE_CLIENT_EVENT = 8 };

typedef struct type_member {
    tw_field field;
    const struct type *of; /* for a TW_STRUCT */
    uint32_t length;       /* of an array, or the bound of a list; zero for one value */
    identifier name, count_name;
} type_member;

typedef struct type {
    const tw_component *description;
    const tw_component *outer; /* the first struct that it is nested in, or NULL */
    bool is_named_by_field;    /* as in a Lua game, where a nested struct has no name of its own */
    unsigned roles;
    identifier name;
    uint32_t member_count;
    type_member members[];
} type;

typedef struct type_set {
    identifier game;    /* the namespace */
    bool is_name_given; /* by the user, and not by the game */
    ARRAY(type *) all;  /* each comes after those that it holds */
} type_set;

typedef struct language {
    naming game, types, fields;
    bool keeps_counts;   /* a list's count is a member */
    bool binds_by_name;  /* a client's struct stands for all of the game's that have its name */
    bool hides_own_name; /* a member cannot have the name of its struct */
    bool hides_game;     /* a struct cannot have the name of the game */
    void (*write)(FILE *out, const type_set *set);
} language;

extern const language c_language, csharp_language, typescript_language, lua_language;

/* Fills a set that has only its `game`. It borrows the catalog's descriptions. Free the set even on
 * failure. */
bool type_set_build(type_set *self, const catalog *schema, const language *target, error *problem);
void type_set_free(type_set *self);

/* What the field's type does not say, as "From -1 to 1. Up to 8 elements." It may be empty. */
typedef struct remark {
    char text[200];
} remark;
remark type_member_remark(const type_member *member);

#endif
