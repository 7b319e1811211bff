#include "protocol/schema/description.h"

#include "protocol/schema/scalar.h"

#include <assert.h>
#include <math.h>

bool description_upgrade(void *current, size_t current_size, const void *given, size_t given_size)
{
    memset(current, 0, current_size);
    memcpy(current, given, given_size < current_size ? given_size : current_size);
    for (size_t i = current_size; i < given_size; i++)
        if (((const char *)given)[i])
            return false;
    return true;
}

static bool upgrade_field(const tw_component *component, uint32_t index, tw_field *field)
{
    const char *given = (const char *)component->fields + (size_t)index * component->field_stride;
    return description_upgrade(field, sizeof *field, given, component->field_stride);
}

tw_field description_field(const tw_component *component, uint32_t index)
{
    tw_field field;
    upgrade_field(component, index, &field);
    return field;
}

uint32_t description_element_size(const tw_field *field)
{
    static const uint8_t sizes[] = {
        [TW_BOOL] = 1, [TW_I8] = 1,  [TW_I16] = 2, [TW_I32] = 4, [TW_I64] = 8, [TW_U8] = 1,
        [TW_U16] = 2,  [TW_U32] = 4, [TW_U64] = 8, [TW_F32] = 4, [TW_F64] = 8, [TW_QUAT] = 16,
    };
    if (field->type == TW_STRUCT)
        return field->of->size;
    return field->type == TW_STRING ? field->size : sizes[field->type];
}

tw_field description_count_field(const tw_field *list)
{
    assert(scalar_is_integer(list->count_type));
    uint32_t bound = list->size / description_element_size(list);
    tw_field count = { .name = list->count_name,
                       .type = list->count_type,
                       .offset = list->count_offset,
                       .max = bound,
                       .sync = list->sync };
    count.size = description_element_size(&count);
    return count;
}

const char *description_type_name(uint32_t type)
{
    static const char *const names[] = {
        [TW_BOOL] = "bool",     [TW_I8] = "i8",         [TW_I16] = "i16", [TW_I32] = "i32",
        [TW_I64] = "i64",       [TW_U8] = "u8",         [TW_U16] = "u16", [TW_U32] = "u32",
        [TW_U64] = "u64",       [TW_F32] = "f32",       [TW_F64] = "f64", [TW_QUAT] = "quat",
        [TW_STRING] = "string", [TW_STRUCT] = "struct",
    };
    return names[type];
}

bool description_is_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    size_t length = name ? strspn(name, allowed) : 0;
    return length > 0 && length <= TW_MAX_NAME && name[length] == '\0';
}

uint32_t description_match(const char *other, const char *name, const char *was)
{
    if (strcmp(other, name) == 0)
        return MATCH_NAME;
    while (was && *was) {
        size_t length = strcspn(was, " ");
        if (length && length == strlen(other) && memcmp(was, other, length) == 0)
            return MATCH_WAS;
        was += length + (was[length] == ' ');
    }
    return MATCH_NONE;
}

static bool range_fits_integer(const tw_field *field)
{
    bool is_signed = scalar_is_signed(field->type);
    double limit = ldexp(1, 8 * (int)description_element_size(field) - is_signed);
    return field->min == floor(field->min) && field->max == floor(field->max) &&
           field->min >= (is_signed ? -limit : 0) && field->max < limit;
}

/* What is wrong with the options of a field, or NULL. */
static const char *option_error(const tw_field *field)
{
    bool real = scalar_is_real(field->type);
    bool integer = scalar_is_integer(field->type);
    bool ranged = field->min != 0 || field->max != 0;

    if (field->as > TW_ENTITY || field->motion > TW_LINEAR || field->sync > TW_SYNC_NONE)
        return "has an unknown .as, .motion or .sync";
    if (field->as == TW_ANGLE && !real)
        return "must be a float or a double to be an angle";
    if (field->as == TW_ENTITY && field->type != TW_U64)
        return "must be a tw_entity to refer to one";
    if (field->precision != 0 && !real && field->type != TW_QUAT)
        return "has a precision, which only floats, doubles and quaternions take";
    if (field->precision != 0 && !(field->precision >= 1e-9 && field->precision <= 1e9))
        return "needs a precision from 1e-9 to 1e9";
    if (field->motion == TW_LINEAR && (!real || field->precision == 0))
        return "must be a float or a double with a precision to be TW_LINEAR";
    if (ranged && (!(real || integer) || field->as))
        return "has a range, which only plain numbers take";
    if (ranged && !(isfinite(field->min) && isfinite(field->max) && field->min < field->max))
        return "needs a finite .min below its .max";
    if (ranged && integer && !range_fits_integer(field))
        return "has a range that its type cannot hold";
    return NULL;
}

static const char *placement_error(const tw_component *component, const tw_field *field)
{
    uint32_t element_size = description_element_size(field);
    if (field->size == 0 || element_size == 0 || field->size % element_size != 0)
        return "has a size that does not match its type";
    if ((uint64_t)field->offset + field->size > component->size)
        return "lies outside its struct";
    return NULL;
}

static const char *clash_error(const tw_field *field, const tw_field *other)
{
    if (strcmp(other->name, field->name) == 0)
        return "is described twice";
    if (field->offset < other->offset + other->size && other->offset < field->offset + field->size)
        return "overlaps another field";
    return NULL;
}

/* Overlap is refused, which also bounds the work of walking a description by its size. */
static const char *conflict_error(const tw_component *component, const tw_field *field,
                                  uint32_t index)
{
    for (uint32_t i = 0; i < index; i++) {
        tw_field other = description_field(component, i);
        const char *reason = clash_error(field, &other);
        if (reason)
            return reason;
        tw_field count = other.count_type ? description_count_field(&other) : other;
        if (other.count_type && clash_error(field, &count))
            return "clashes with the count of a list, which needs no field of its own";
    }
    return NULL;
}

static const char *count_error(const tw_component *component, const tw_field *list, uint32_t index)
{
    if (list->type == TW_STRING)
        return "is a string, which cannot be a list";
    if (!scalar_is_integer(list->count_type))
        return "needs an integer as its count: name one with TW_COUNTED_BY";
    if (!description_is_name(list->count_name))
        return "has a count whose name is too long, or is not letters, digits and '_'";
    tw_field count = description_count_field(list);
    if (!range_fits_integer(&count))
        return "has more elements than the type of its count can hold";
    if (placement_error(component, &count))
        return "has a count that lies outside its struct";
    if (clash_error(&count, list) || conflict_error(component, &count, index))
        return "has a count that clashes with a field or another count; a count needs no field";
    return NULL;
}

static bool check_struct(const tw_component *component, uint32_t depth, error *problem);

static bool check_field(const tw_component *component, uint32_t index, uint32_t depth,
                        error *problem)
{
    tw_field field;
    if (!upgrade_field(component, index, &field))
        return error_fail(problem, "a field of %s " DESCRIPTION_IS_TOO_NEW, component->name);
    if (!description_is_name(field.name))
        return error_fail(problem, "field %u of %s needs a name of 1 to %d letters, digits or '_'",
                          index, component->name, TW_MAX_NAME);
    if (field.type < TW_BOOL || field.type > TW_STRUCT || (field.type == TW_STRUCT) != !!field.of)
        return error_fail(problem, "%s.%s has no type: describe it with TW_FIELD or TW_FIELD_OF",
                          component->name, field.name);
    if (field.of && !check_struct(field.of, depth + 1, problem))
        return false;

    const char *reason = placement_error(component, &field);
    if (!reason)
        reason = option_error(&field);
    if (!reason)
        reason = conflict_error(component, &field, index);
    if (!reason && (field.count_type || field.count_name))
        reason = count_error(component, &field, index);
    return !reason || error_fail(problem, "%s.%s %s", component->name, field.name, reason);
}

static bool check_fields(const tw_component *component, uint32_t depth, error *problem)
{
    uint32_t count = component->field_count;
    for (uint32_t i = 0; i < component->field_count && count <= DESCRIPTION_MAX_FIELDS; i++) {
        if (!check_field(component, i, depth, problem))
            return false;
        count += description_field(component, i).count_type != 0;
    }
    return count <= DESCRIPTION_MAX_FIELDS || error_fail(problem, "%s has more than %d fields",
                                                         component->name, DESCRIPTION_MAX_FIELDS);
}

static bool check_struct(const tw_component *component, uint32_t depth, error *problem)
{
    /* The struct sizes in version 1. Later versions only append members. */
    const size_t first_component_size = offsetof(tw_component, was) + sizeof(char *);
    const size_t first_field_size = offsetof(tw_field, was) + sizeof(char *);

    if (!description_is_name(component->name))
        return error_fail(problem, "a component needs a name of 1 to %d letters, digits or '_'",
                          TW_MAX_NAME);
    const char *name = component->name;
    uint32_t alignment = component->alignment;
    if (component->description_size < first_component_size ||
        component->field_stride < first_field_size ||
        (component->field_count && !component->fields))
        return error_fail(problem, "describe %s with TW_COMPONENT, TW_OPAQUE or TW_TAG", name);
    if (!description_upgrade(&(tw_component){ 0 }, sizeof *component, component,
                             component->description_size))
        return error_fail(problem, "%s " DESCRIPTION_IS_TOO_NEW, name);
    if (depth > TW_MAX_NESTING)
        return error_fail(problem, "%s is nested more than %d deep", name, TW_MAX_NESTING);
    if (component->size > DESCRIPTION_MAX_SIZE)
        return error_fail(problem, "%s is larger than %d bytes", name, DESCRIPTION_MAX_SIZE);
    if (alignment == 0 || alignment > DESCRIPTION_MAX_ALIGNMENT || (alignment & (alignment - 1)) ||
        component->size % alignment != 0)
        return error_fail(problem, "%s needs an alignment that is a power of two up to %d", name,
                          DESCRIPTION_MAX_ALIGNMENT);
    if (component->sync > TW_SYNC_NONE || component->storage > TW_SPARSE)
        return error_fail(problem, "%s has an unknown .sync or .storage", name);
    return check_fields(component, depth, problem);
}

bool description_check(const tw_component *component, error *problem)
{
    return check_struct(component, 0, problem);
}
