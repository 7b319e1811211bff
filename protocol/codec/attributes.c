#include "protocol/codec/attributes.h"

#include "protocol/schema/walk.h"

typedef enum attribute_kind {
    NAME,
    TYPE_NAME,
    MEANING_NAME, /* omitted if there is none */
    NUMBER,       /* a uint32_t member */
    OPTION,       /* a uint32_t member, omitted if zero */
    REAL_OPTION,  /* a double member, omitted if zero */
    BOUND,        /* a double member, omitted if the field has no range */
    LENGTH,       /* in elements */
    CAPACITY,     /* in elements, or for a string in bytes */
    MAX_BYTES,    /* of a string, without its NUL */
    NESTED,
} attribute_kind;

typedef struct attribute {
    const char *key;
    unsigned formats;
    attribute_kind kind;
    size_t offset; /* of the member of tw_field, for the kinds that name one */
} attribute;

/* The order of the rows is the order of the keys, on which the schema id depends. */
static const attribute attributes[] = {
    { "name", FORMAT_WELCOME | FORMAT_SAVE | FORMAT_ADMIN, NAME, 0 },
    { "type", FORMAT_WELCOME, NUMBER, offsetof(tw_field, type) },
    { "type", FORMAT_SAVE | FORMAT_ADMIN, TYPE_NAME, 0 },
    { "offset", FORMAT_SAVE, NUMBER, offsetof(tw_field, offset) },
    { "size", FORMAT_SAVE, NUMBER, offsetof(tw_field, size) },
    { "length", FORMAT_WELCOME, CAPACITY, 0 },
    { "length", FORMAT_ADMIN, LENGTH, 0 },
    { "max_bytes", FORMAT_ADMIN, MAX_BYTES, 0 },
    { "as", FORMAT_WELCOME, OPTION, offsetof(tw_field, as) },
    { "as", FORMAT_ADMIN, MEANING_NAME, 0 },
    { "motion", FORMAT_WELCOME, OPTION, offsetof(tw_field, motion) },
    { "sync", FORMAT_WELCOME, OPTION, offsetof(tw_field, sync) },
    { "min", FORMAT_ADMIN, BOUND, offsetof(tw_field, min) },
    { "max", FORMAT_ADMIN, BOUND, offsetof(tw_field, max) },
    { "precision", FORMAT_WELCOME | FORMAT_ADMIN, REAL_OPTION, offsetof(tw_field, precision) },
    { "min", FORMAT_WELCOME, REAL_OPTION, offsetof(tw_field, min) },
    { "max", FORMAT_WELCOME, REAL_OPTION, offsetof(tw_field, max) },
    { "of", FORMAT_WELCOME | FORMAT_SAVE, NESTED, 0 },
    { "fields", FORMAT_ADMIN, NESTED, 0 },
};

/* False if the attribute is omitted. */
static bool get_attribute(const attribute *row, const tw_field *field, tw_value *value)
{
    static const char *const meanings[] = { [TW_ANGLE] = "angle", [TW_ENTITY] = "entity" };
    const void *member = (const char *)field + row->offset;
    switch (row->kind) {
    case NAME:
        *value = (tw_value){ TW_STRING, .as.text = field->name };
        return true;
    case TYPE_NAME:
        *value = (tw_value){ TW_STRING, .as.text = description_type_name(field->type) };
        return true;
    case MEANING_NAME:
        *value = (tw_value){ TW_STRING, .as.text = meanings[field->as] };
        return value->as.text != NULL;
    case NUMBER:
    case OPTION:
        *value = (tw_value){ TW_U64, .as.natural = *(const uint32_t *)member };
        return row->kind == NUMBER || value->as.natural;
    case REAL_OPTION:
    case BOUND:
        *value = (tw_value){ TW_F64, .as.number = *(const double *)member };
        return row->kind == BOUND ? field->min < field->max : value->as.number != 0;
    case LENGTH:
    case CAPACITY:
        *value = (tw_value){ TW_U64, .as.natural = walk_length(field) };
        if (row->kind == CAPACITY && field->type == TW_STRING)
            value->as.natural = field->size;
        return true;
    case MAX_BYTES:
        *value = (tw_value){ TW_U64, .as.natural = field->size - 1 };
        return field->type == TW_STRING;
    default:
        value->type = TW_STRUCT;
        return field->of != NULL;
    }
}

const char *attributes_next(const tw_field *field, schema_format format, size_t *cursor,
                            tw_value *value)
{
    while (*cursor < COUNT_OF(attributes)) {
        const attribute *row = &attributes[(*cursor)++];
        if (row->formats & format && get_attribute(row, field, value))
            return row->key;
    }
    return NULL;
}

static void write_field(control_writer *writer, const tw_field *field, schema_format format)
{
    tw_value value;
    size_t count = 0;
    for (size_t cursor = 0; attributes_next(field, format, &cursor, &value);)
        count++;
    msgpack_pack_map(&writer->packer, count);
    const char *key;
    for (size_t cursor = 0; (key = attributes_next(field, format, &cursor, &value));) {
        control_put_text(writer, key);
        if (value.type == TW_STRING)
            control_put_text(writer, value.as.text);
        else if (value.type == TW_U64)
            msgpack_pack_uint64(&writer->packer, value.as.natural);
        else if (value.type == TW_F64)
            msgpack_pack_double(&writer->packer, value.as.number);
        else
            attributes_write(writer, field->of, format);
    }
}

void attributes_write(control_writer *writer, const tw_component *component, schema_format format)
{
    bool is_save = format == FORMAT_SAVE, predicted = !is_save && component->predicted;
    size_t count = 0;
    for (field_walk at = { .owner = component }; walk_next(&at);)
        count += is_save || at.field.sync != TW_SYNC_NONE;

    msgpack_pack_map(&writer->packer, predicted ? 4 : 3);
    control_put_text_entry(writer, "name", component->name);
    if (predicted)
        control_put_number_entry(writer, "predicted", 1);
    control_put_number_entry(writer, is_save ? "size" : "sync",
                             is_save ? component->size : component->sync);
    control_put_text(writer, "fields");
    msgpack_pack_array(&writer->packer, count);
    for (field_walk at = { .owner = component }; walk_next(&at);)
        if (is_save || at.field.sync != TW_SYNC_NONE)
            write_field(writer, &at.field, format);
}

void *zone_allocate(msgpack_zone *zone, size_t size)
{
    /* A zone aligns to less than a pointer in some versions of msgpack-c. */
    char *block = msgpack_zone_malloc_no_align(zone, size + alignof(max_align_t));
    return block ? memset(block + (0 - (uintptr_t)block) % alignof(max_align_t), 0, size) : NULL;
}

const char *zone_copy_text(msgpack_zone *zone, const msgpack_object *object)
{
    if (!object || object->type != MSGPACK_OBJECT_STR)
        return NULL;
    char *text = zone_allocate(zone, (size_t)object->via.str.size + 1);
    if (text && object->via.str.size)
        memcpy(text, object->via.str.ptr, object->via.str.size);
    return text && strlen(text) == object->via.str.size ? text : NULL;
}

/* Gives zero and returns false if the number is missing or too large. */
static bool read_number(const msgpack_object *map, const char *key, uint32_t *member)
{
    uint64_t number = 0;
    bool found = control_get_number(map, key, DESCRIPTION_MAX_SIZE, &number);
    *member = (uint32_t)number;
    return found;
}

static tw_component *read_struct(const msgpack_object *map, schema_format format,
                                 msgpack_zone *zone);

/* What is wrong with a name or an option is left for description_check to report. */
static bool read_attribute(const attribute *row, const msgpack_object *map, schema_format format,
                           msgpack_zone *zone, tw_field *field)
{
    void *member = (char *)field + row->offset;
    const msgpack_object *real = control_find(map, row->key, MSGPACK_OBJECT_FLOAT64);
    char type[8];
    if (row->kind == NAME) {
        field->name = zone_copy_text(zone, control_find(map, row->key, MSGPACK_OBJECT_STR));
    } else if (row->kind == TYPE_NAME && control_get_text(map, row->key, type, sizeof type)) {
        for (uint32_t known = TW_BOOL; known <= TW_STRUCT; known++)
            if (strcmp(type, description_type_name(known)) == 0)
                field->type = known;
    } else if (row->kind == NUMBER || row->kind == OPTION) {
        return read_number(map, row->key, member) || row->kind == OPTION;
    } else if (row->kind == REAL_OPTION && real) {
        *(double *)member = real->via.f64;
    } else if (row->kind == CAPACITY) {
        read_number(map, row->key, &field->size); /* place_field converts it to bytes */
    } else if (row->kind == NESTED && field->type == TW_STRUCT) {
        tw_component *of =
            read_struct(control_find(map, row->key, MSGPACK_OBJECT_MAP), format, zone);
        /* A struct with no synced field gets one byte, so that its elements can be counted. */
        if (of && format == FORMAT_WELCOME && of->size == 0)
            of->size = 1;
        return (field->of = of) != NULL;
    }
    return true;
}

static uint32_t align_up(uint32_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* Places a welcome's field at the end of `owner`, as a C compiler would. */
static bool place_field(tw_component *owner, tw_field *field)
{
    if (field->type < TW_BOOL || field->type > TW_STRUCT)
        return false;
    uint32_t unit = field->type == TW_STRING ? 1 : description_element_size(field);
    uint32_t alignment = field->of                ? field->of->alignment
                         : field->type == TW_QUAT ? alignof(tw_quat)
                                                  : unit;
    if (owner->size + (uint64_t)unit * field->size > DESCRIPTION_MAX_SIZE)
        return false;
    field->size *= unit;
    field->offset = align_up(owner->size, alignment);
    owner->size = field->offset + field->size;
    if (owner->alignment < alignment)
        owner->alignment = alignment;
    return true;
}

/* msgpack-c's own limit on nesting bounds the recursion. */
static tw_component *read_struct(const msgpack_object *map, schema_format format,
                                 msgpack_zone *zone)
{
    const msgpack_object *list = map ? control_find(map, "fields", MSGPACK_OBJECT_ARRAY) : NULL;
    if (!list || list->via.array.size > DESCRIPTION_MAX_FIELDS)
        return NULL;
    uint32_t count = list->via.array.size;
    tw_component *component = zone_allocate(zone, sizeof *component);
    tw_field *fields = zone_allocate(zone, count * sizeof *fields);
    if (!component || !fields)
        return NULL;

    const char *name = zone_copy_text(zone, control_find(map, "name", MSGPACK_OBJECT_STR));
    *component = (tw_component){ TW_DESCRIBE_(name, fields, count, 0, 1) };
    for (uint32_t i = 0; i < count; i++) {
        for (const attribute *row = attributes; row < attributes + COUNT_OF(attributes); row++)
            if (row->formats & format &&
                !read_attribute(row, &list->via.array.ptr[i], format, zone, &fields[i]))
                return NULL;
        if (format == FORMAT_WELCOME && !place_field(component, &fields[i]))
            return NULL;
    }
    if (format == FORMAT_SAVE)
        return read_number(map, "size", &component->size) ? component : NULL;
    read_number(map, "sync", &component->sync);
    read_number(map, "predicted", &component->predicted);
    component->size = align_up(component->size, component->alignment);
    return component;
}

const tw_component *attributes_read(const msgpack_object *map, schema_format format,
                                    msgpack_zone *zone, error *problem)
{
    const tw_component *component = read_struct(map, format, zone);
    if (!component)
        error_set(problem, "a component is malformed");
    return component && description_check(component, problem) ? component : NULL;
}
