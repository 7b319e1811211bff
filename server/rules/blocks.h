/* The kinds of block. One table checks a rules file, turns it into Lua, and draws the editor.
 *
 * In a file a block is an array: its name, and then an argument for each slot of its label. */
#ifndef SERVER_RULES_BLOCKS_H
#define SERVER_RULES_BLOCKS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { BLOCK_MAX_SLOTS = 6 };

typedef enum slot_class {
    SLOT_VALUE,    /* a block that gives a value of the slot's type, or a constant */
    SLOT_LIST,     /* an array of blocks of one shape */
    SLOT_CHOICE,   /* one of the slot's words */
    SLOT_LABEL,    /* any text */
    SLOT_NAME,     /* of something that the block declares */
    SLOT_VARIABLE, /* the name of one that the block reads or sets */
    SLOT_BINDING,  /* the name of a variable that exists in the block's list */
    SLOT_REFERENCE /* to a component or an event, or to one of its fields */
} slot_class;

typedef struct block_choice {
    const char *word, *lua;
    uint32_t precedence; /* of an operator, as in Lua */
} block_choice;

typedef struct slot_kind {
    const char *name;
    slot_class class;
    bool is_event, is_field, is_optional; /* of a reference */
    const char *shape;                    /* of a value or a list */
    const block_choice *choices;          /* ended by one with no word */
} slot_kind;

typedef struct block_kind {
    const char *name, *category;

    /* Where it fits: "rule", "action", "part", "event part" or "field". For a value it is the type:
     * "number", "text", "flag", "entity" or "any". */
    const char *shape;

    const char *label; /* with a {slot kind} or a {slot kind=default} for each argument */
    const char *lua;   /* templates.h explains its $ codes */
    uint32_t precedence;
} block_kind;

/* NULL if there is none of that name. */
const block_kind *block_find(const char *name);

/* Returns how many it has. */
uint32_t block_slots(const block_kind *kind, const slot_kind *slots[BLOCK_MAX_SLOTS]);

const block_choice *slot_find_choice(const slot_kind *slot, const char *word);

bool shape_is_value(const char *shape);

/* Both tables, for the editor. */
json_t *blocks_describe(void);

#endif
