/* One element of a described field, whatever its type, by its address and not by a path. */
#ifndef SERVER_SAVES_ELEMENT_H
#define SERVER_SAVES_ELEMENT_H

#include <tickwire/schema.h>

/* As tw_field_get and tw_field_set. The field is no struct. */
bool element_get(const tw_field *field, const void *element, tw_value *value);
bool element_set(const tw_field *field, void *element, const tw_value *value);

#endif
