#include "server/saves/element.h"

#include "protocol/schema/description.h"

static tw_field alone(const tw_field *field)
{
    return (tw_field){ "e", .type = field->type, .size = description_element_size(field) };
}

bool element_get(const tw_field *field, const void *element, tw_value *value)
{
    tw_field only = alone(field);
    return tw_field_get(&(tw_component){ TW_DESCRIBE_("", &only, 1, 0, 1) }, element, "e", value);
}

bool element_set(const tw_field *field, void *element, const tw_value *value)
{
    tw_field only = alone(field);
    return tw_field_set(&(tw_component){ TW_DESCRIBE_("", &only, 1, 0, 1) }, element, "e", value);
}
