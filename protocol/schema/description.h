/* Reads and checks the descriptions that games and clients compile in. They may come from an older
 * or newer header, so nothing else indexes `fields` or reads past `description_size`. */
#ifndef PROTOCOL_SCHEMA_DESCRIPTION_H
#define PROTOCOL_SCHEMA_DESCRIPTION_H

#include "common/base/error.h"

#include <tickwire/schema.h>

enum {
    DESCRIPTION_MAX_SIZE = 1 << 20, /* bytes in a component */
    DESCRIPTION_MAX_ALIGNMENT = 64,
    DESCRIPTION_MAX_FIELDS = 1024, /* in one struct; an array is one field, and a list two */
};

/* The error for a description with a known name and a different address. */
#define DESCRIPTION_IS_A_COPY "it has two descriptions; one in a header needs TW_SHARED, not static"

#define DESCRIPTION_IS_TOO_NEW "sets an option that this version of Tickwire is too old to know"

/* Copies a public descriptor of `given_size` bytes into the current struct, and zeroes the members
 * that it lacks. False if it is from a newer header and sets a member that this version lacks. */
bool description_upgrade(void *current, size_t current_size, const void *given, size_t given_size);

/* 1 to TW_MAX_NAME letters, digits and underscores. False for NULL. */
bool description_is_name(const char *name);

enum { MATCH_NONE, MATCH_WAS, MATCH_NAME };

/* Scores a name from another version of a game: it is `name`, or one of the words of `was`, which
 * may be NULL, or neither. */
uint32_t description_match(const char *other, const char *name, const char *was);

tw_field description_field(const tw_component *component, uint32_t index);

/* Bytes in one element of the field: all of it, unless it is an array. */
uint32_t description_element_size(const tw_field *field);

/* A list's count as a field of its own, whose range is from zero to the list's bound. */
tw_field description_count_field(const tw_field *list);

/* "u8", "f32", "string" and so on, for an enum tw_type. Saves and the admin API use these. */
const char *description_type_name(uint32_t type);

/* Whether the description is valid. All code that reads one relies on this check. */
bool description_check(const tw_component *component, error *problem);

/* A description that was compiled against version 1.0 ends before this member. */
static inline bool description_is_after_state(const tw_component *component)
{
    return component->description_size > offsetof(tw_component, after_state) &&
           component->after_state;
}

#endif
