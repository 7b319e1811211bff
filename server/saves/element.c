#include "server/saves/element.h"

#include "protocol/schema/description.h"

static const char *const type_names[] = {
    [TW_BOOL] = "bool",     [TW_I8] = "i8",         [TW_I16] = "i16", [TW_I32] = "i32",
    [TW_I64] = "i64",       [TW_U8] = "u8",         [TW_U16] = "u16", [TW_U32] = "u32",
    [TW_U64] = "u64",       [TW_F32] = "f32",       [TW_F64] = "f64", [TW_QUAT] = "quat",
    [TW_STRING] = "string", [TW_STRUCT] = "struct",
};

const char *element_type_name(uint32_t type)
{
    return type_names[type];
}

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
