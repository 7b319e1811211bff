#include "protocol/codec/attributes.h"

#include "protocol/schema/scalar.h"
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
    WORDS,      /* a string member, omitted if there is none */
    COUNT_TYPE, /* the name of the type of a list's count */
    IS_LIST,    /* 1, or omitted */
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
    { "was", FORMAT_WELCOME, WORDS, offsetof(tw_field, was) },
    { "list", FORMAT_WELCOME | FORMAT_ADMIN, IS_LIST, 0 },
    { "count_name", FORMAT_SAVE, WORDS, offsetof(tw_field, count_name) },
    { "count_type", FORMAT_SAVE, COUNT_TYPE, 0 },
    { "count_offset", FORMAT_SAVE, OPTION, offsetof(tw_field, count_offset) },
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
    case WORDS:
        *value = (tw_value){ TW_STRING, .as.text = *(const char *const *)member };
        return value->as.text != NULL;
    case COUNT_TYPE:
        *value = (tw_value){ TW_STRING, .as.text = description_type_name(field->count_type) };
        return field->count_type != 0;
    case IS_LIST:
        *value = (tw_value){ TW_U64, .as.natural = 1 };
        return field->count_type != 0;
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

static void write_struct(control_writer *writer, const tw_component *component,
                         schema_format format, bool in_list);

static void write_field(control_writer *writer, const tw_field *field, schema_format format,
                        bool in_list)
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
            write_struct(writer, field->of, format, in_list);
    }
}

/* A list is written as its count and an array, which a client that knows no lists can read too. */
static void write_synced_field(control_writer *writer, tw_field field, bool in_list)
{
    if (field.count_type) {
        tw_field count = description_count_field(&field);
        write_field(writer, &count, FORMAT_WELCOME, in_list);
        in_list = true;
    }
    if (in_list)
        field.motion = TW_STEP; /* as in a layout */
    write_field(writer, &field, FORMAT_WELCOME, in_list);
}

static void write_struct(control_writer *writer, const tw_component *component,
                         schema_format format, bool in_list)
{
    bool is_save = format == FORMAT_SAVE;
    bool predicted = !is_save && component->predicted, renamed = !is_save && component->was;
    size_t count = 0;
    for (field_walk at = { .owner = component }; walk_next(&at);)
        if (is_save || at.field.sync != TW_SYNC_NONE)
            count += !is_save && at.field.count_type ? 2 : 1;

    bool after_state = !is_save && description_is_after_state(component);
    msgpack_pack_map(&writer->packer, 3U + predicted + renamed + after_state);
    control_put_text_entry(writer, "name", component->name);
    if (after_state)
        control_put_number_entry(writer, "after_state", 1);
    if (predicted)
        control_put_number_entry(writer, "predicted", 1);
    if (renamed)
        control_put_text_entry(writer, "was", component->was);
    control_put_number_entry(writer, is_save ? "size" : "sync",
                             is_save ? component->size : component->sync);
    control_put_text(writer, "fields");
    msgpack_pack_array(&writer->packer, count);
    for (field_walk at = { .owner = component }; walk_next(&at);) {
        if (is_save)
            write_field(writer, &at.field, format, false);
        else if (at.field.sync != TW_SYNC_NONE)
            write_synced_field(writer, at.field, in_list);
    }
}

void attributes_write(control_writer *writer, const tw_component *component, schema_format format)
{
    write_struct(writer, component, format, false);
}

void *zone_allocate(msgpack_zone *zone, size_t size)
{
    /* A zone aligns to less than a pointer in some versions of msgpack-c. */
    enum { ALIGNMENT = 16 };
    char *block = msgpack_zone_malloc_no_align(zone, size + ALIGNMENT);
    return block ? memset(block + (0 - (uintptr_t)block) % ALIGNMENT, 0, size) : NULL;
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

/* Gives NULL if the key is missing, which is no failure. */
static bool read_words(const msgpack_object *map, const char *key, msgpack_zone *zone,
                       const char **member)
{
    const msgpack_object *words = control_find(map, key, MSGPACK_OBJECT_STR);
    *member = zone_copy_text(zone, words);
    return *member || !words;
}

/* Zero if it is missing or unknown. */
static uint32_t read_type(const msgpack_object *map, const char *key)
{
    char name[8];
    uint32_t type = control_get_text(map, key, name, sizeof name) ? TW_STRUCT : 0;
    while (type && strcmp(name, description_type_name(type)) != 0)
        type--;
    return type;
}

static tw_component *read_struct(const msgpack_object *map, schema_format format,
                                 msgpack_zone *zone);

/* What is wrong with a name or an option is left for description_check to report. */
static bool read_attribute(const attribute *row, const msgpack_object *map, schema_format format,
                           msgpack_zone *zone, tw_field *field)
{
    void *member = (char *)field + row->offset;
    const msgpack_object *real = control_find(map, row->key, MSGPACK_OBJECT_FLOAT64);
    if (row->kind == NAME) {
        field->name = zone_copy_text(zone, control_find(map, row->key, MSGPACK_OBJECT_STR));
    } else if (row->kind == WORDS) {
        return read_words(map, row->key, zone, member);
    } else if (row->kind == TYPE_NAME) {
        field->type = read_type(map, row->key);
    } else if (row->kind == COUNT_TYPE) {
        field->count_type = read_type(map, row->key);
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

/* In a welcome a list follows its count. This makes the struct's last two fields one. */
static bool join_list(tw_component *owner, tw_field *fields)
{
    if (owner->field_count < 2)
        return false;
    tw_field *count = &fields[--owner->field_count - 1], list = count[1];
    if (count->count_type || !scalar_is_integer(count->type) || walk_length(count) != 1)
        return false;
    list.count_name = count->name;
    list.count_type = count->type;
    list.count_offset = count->offset;
    *count = list;
    return true;
}

static bool read_field(const msgpack_object *map, schema_format format, msgpack_zone *zone,
                       tw_component *owner, tw_field *fields)
{
    tw_field *field = &fields[owner->field_count++];
    *field = (tw_field){ 0 };
    for (const attribute *row = attributes; row < attributes + COUNT_OF(attributes); row++)
        if (row->formats & format && !read_attribute(row, map, format, zone, field))
            return false;
    return format != FORMAT_WELCOME ||
           (place_field(owner, field) &&
            (!control_get_flag(map, "list") || join_list(owner, fields)));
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
    *component = (tw_component){ TW_DESCRIBE_(name, fields, 0, 0, 1) };
    for (uint32_t i = 0; i < count; i++)
        if (!read_field(&list->via.array.ptr[i], format, zone, component, fields))
            return NULL;
    if (format == FORMAT_SAVE)
        return read_number(map, "size", &component->size) ? component : NULL;
    if (!read_words(map, "was", zone, &component->was))
        return NULL;
    read_number(map, "sync", &component->sync);
    read_number(map, "predicted", &component->predicted);
    read_number(map, "after_state", &component->after_state);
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
