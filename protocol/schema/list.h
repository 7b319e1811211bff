/* A list is an array with a count. The count is the game's to write, so it may hold anything, and
 * so may the elements past it. In each function `data` is the struct that the offsets refer to. */
#ifndef PROTOCOL_SCHEMA_LIST_H
#define PROTOCOL_SCHEMA_LIST_H

#include <tickwire/schema.h>

/* The elements in use: a list's count, taken as the nearest from zero to its bound. For any other
 * field, all of them. */
uint32_t list_length(const tw_field *field, const void *data);

/* In bytes. */
uint32_t list_count_size(const tw_field *list);

/* Writes the count, and nothing else. */
void list_set_count(const tw_field *list, void *data, uint32_t count);

/* Sets the length, which is within the bound. Elements that it adds are zero. */
void list_resize(const tw_field *list, void *data, uint32_t length);

/* The elements up to the last that is not zero. This is the length of an array that has no count,
 * when it becomes a list. */
uint32_t list_extent(const tw_field *array, const void *data);

/* For matching a list with an array in another version of its struct. If `owner` has a plain
 * integer with the name of the list's count, this makes that the array's count, and returns true.
 * `base` is the offset of `owner`. */
bool list_find_count(tw_field *array, const tw_component *owner, uint32_t base,
                     const tw_field *list);

/* Whether the struct has a list, at any depth. */
bool list_is_within(const tw_component *description);

/* Brings every count within its bound, and zeroes the elements past it. */
void list_tidy_all(const tw_component *description, void *data);

/* Lengthens every list to take in its last element that is not zero. */
void list_cover_all(const tw_component *description, void *data);

#endif
