/* Describes plain C structs to Tickwire. One description serves the ECS, the wire and the client.
 *
 *     typedef struct { float x, y; } Position;
 *
 *     static const tw_field position_fields[] = {
 *         { TW_FIELD(Position, x), .precision = 0.01, .motion = TW_LINEAR },
 *         { TW_FIELD(Position, y), .precision = 0.01, .motion = TW_LINEAR },
 *     };
 *     const tw_component Position_component = {
 *         TW_COMPONENT(Position, position_fields), .sync = TW_SYNC_ALL
 *     };
 *
 * Macros that take a type's name find its description as `<name>_component`. A description is
 * never copied, and is identified by its address: it must outlive every world and client that uses
 * it, and one in a header needs TW_SHARED. Zero is the default for every option.
 */
#ifndef TICKWIRE_SCHEMA_H
#define TICKWIRE_SCHEMA_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define TW_API __attribute__((visibility("default")))
#else
#define TW_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The same on the server and in every client. Zero is no entity. */
typedef uint64_t tw_entity;

/* A rotation, of unit length. */
typedef struct tw_quat {
    float x, y, z, w;
} tw_quat;

enum {
    TW_MAX_NAME = 63,            /* bytes in the name of a component or a field */
    TW_MAX_NESTING = 8,          /* structs within structs */
    TW_MAX_SYNCED_BYTES = 16384, /* of synced fields on one entity */
    TW_MAX_PLAYER_ID = 127,      /* bytes */
    TW_MAX_TICKET_DATA = 1023,   /* bytes of JSON */
    TW_MAX_LOGIN_TOKEN = 6143,   /* bytes */
    TW_MAX_PAYLOAD = 16777216    /* bytes */
};

/* What a field holds, or each element of an array. TW_FIELD deduces it. */
enum tw_type {
    TW_BOOL = 1,
    TW_I8,
    TW_I16,
    TW_I32,
    TW_I64,
    TW_U8,
    TW_U16,
    TW_U32,
    TW_U64,
    TW_F32,
    TW_F64,
    TW_QUAT,
    TW_STRING, /* a char array: UTF-8, ended by a NUL */
    TW_STRUCT
};

/* What a field means, where its C type cannot say. */
enum tw_meaning {
    TW_ANGLE = 1, /* radians; with a precision, clients see it from 0 up to one turn */
    TW_ENTITY     /* a tw_entity */
};

/* Who receives a value. By default a component goes to nobody, and a field follows its component.
 * A field can narrow its component's audience, never widen it. */
enum tw_sync { TW_SYNC_ALL = 1, TW_SYNC_OWNER, TW_SYNC_NONE };

enum tw_motion {
    TW_STEP,  /* each change is sent */
    TW_LINEAR /* a value and a rate are sent, and sent again when they are off by the precision */
};

enum tw_storage {
    TW_TABLE, /* packed with the entity's other components: quickest to iterate */
    TW_SPARSE /* in a set of its own: quickest to add and remove */
};

typedef struct tw_component tw_component;

typedef struct tw_field {
    const char *name;
    const tw_component *of; /* the description of a TW_STRUCT */
    uint32_t type;          /* enum tw_type */
    uint32_t offset;
    uint32_t size;    /* of the whole member; an array is larger than its type */
    uint32_t as;      /* enum tw_meaning */
    double precision; /* the largest error that a client may see; without it, values are exact */
    double min, max;  /* the range of a number, unless both are zero */
    uint32_t motion;  /* enum tw_motion; TW_LINEAR needs a precision */
    uint32_t sync;    /* enum tw_sync */
    const char *was;  /* earlier names that saves and clients may use, separated by spaces */

    /* For a list, the member that holds its length. TW_COUNTED_BY sets these. */
    const char *count_name;
    uint32_t count_type; /* enum tw_type; zero unless the field is a list */
    uint32_t count_offset;
} tw_field;

struct tw_component {
    const char *name; /* its permanent name: letters, digits and underscores */
    const tw_field *fields;
    uint32_t field_count;
    uint32_t field_stride;     /* sizeof(tw_field) where it was compiled */
    uint32_t description_size; /* sizeof(tw_component) where it was compiled */
    uint32_t size;             /* zero for a tag */
    uint32_t alignment;
    uint32_t sync;      /* enum tw_sync */
    uint32_t storage;   /* enum tw_storage */
    uint32_t transient; /* left out of saves */
    uint32_t predicted; /* sent exactly to its owner, for prediction; see tw_client_next_step */
    uint32_t rewound;   /* recent values are kept, for lag compensation; see tw_rewind_get */
    const char *was;    /* earlier names that saves and clients may use, separated by spaces */

    uint32_t after_state; /* as an event, it waits on a client for the state of its tick */
    uint32_t reserved;    /* zero */
};

/* A number, bool, tw_quat or string member, or an array of numbers, bools or tw_quat. */
#define TW_FIELD(Struct, member) TW_MEMBER_(Struct, member, NULL, TW_TYPE_OF_(Struct, member))

/* A member that is an `Inner` struct, or an array of them. */
#define TW_FIELD_OF(Struct, member, Inner) \
    TW_MEMBER_(Struct, member, &Inner##_component, TW_STRUCT_OF_(Struct, member, Inner))

/* Makes an array a list, of which only the first `member` elements are sent, saved and shown. The
 * count is an integer in the same struct, and needs no field of its own:
 * `{ TW_FIELD_OF(Bag, items, Item), TW_COUNTED_BY(Bag, count) }` */
#define TW_COUNTED_BY(Struct, member)                                 \
    .count_name = #member, .count_type = TW_TYPE_OF_(Struct, member), \
    .count_offset = offsetof(Struct, member)

/* A struct with an array of its fields. Members left out of the array stay on the server. */
#define TW_COMPONENT(Struct, field_array)                                                      \
    TW_DESCRIBE_(#Struct, field_array, sizeof(field_array) / sizeof(tw_field), sizeof(Struct), \
                 alignof(Struct))

/* A struct that only the game's own code reads. */
#define TW_OPAQUE(Struct) TW_DESCRIBE_(#Struct, NULL, 0, sizeof(Struct), alignof(Struct))

/* A component with no data. */
#define TW_TAG(Name) TW_DESCRIBE_(#Name, NULL, 0, 0, 1)

/* Starts a description in a header, so that all the files that include it have the same one:
 * `TW_SHARED const tw_component Position_component = { ... };` */
#ifdef _WIN32
#define TW_SHARED TW_LINKAGE_ __declspec(selectany)
#else
#define TW_SHARED TW_LINKAGE_ __attribute__((weak))
#endif

/* A list with its final NULL: TW_COMPONENTS(&Position_component, &Health_component) */
#define TW_COMPONENTS(...) TW_LIST_(const tw_component *, __VA_ARGS__)

/* A component and its first value, or NULL for zeros. A list of parts ends with a zeroed one. */
typedef struct tw_part {
    const tw_component *component;
    const void *value;
} tw_part;

/* clang-format off */
#define TW_WITH(T, ...) { &T##_component, TW_VALUE_(T, __VA_ARGS__) }
#define TW_WITH_TAG(T) { &T##_component, NULL }
#define TW_PARTS(...) TW_ARRAY_(tw_part, __VA_ARGS__, { NULL, NULL })
/* clang-format on */

/* One field's value, for code that knows fields by name alone. */
typedef struct tw_value {
    uint32_t type;     /* TW_BOOL, TW_I64, TW_U64, TW_F64, TW_QUAT or TW_STRING */
    uint32_t reserved; /* zero */
    union {
        bool boolean;
        int64_t integer;
        uint64_t natural; /* entities too */
        double number;
        tw_quat quat;
        const char *text; /* points into the struct that it was read from */
    } as;
} tw_value;

/* Reads the field at `path`, such as "x" or "items[3].count", from `data`, a struct that
 * `component` describes. A list's length is read by the name of its count. False if there is no
 * such field, or if the element is past the end of its list. Any thread. */
TW_API bool tw_field_get(const tw_component *component, const void *data, const char *path,
                         tw_value *value);

/* Writes it, converting between kinds of number. A list that is too short for the path grows, and
 * its new elements are zero. False, with `data` unchanged, if there is no such field or it cannot
 * hold the value. Any thread. */
TW_API bool tw_field_set(const tw_component *component, void *data, const char *path,
                         const tw_value *value);

#ifdef __cplusplus
}
#endif

/* The rest is private: it implements the macros above. */

#define TW_MEMBER_(Struct, member, inner, member_type)                                         \
    .name = #member, .of = (inner), .type = (member_type), .offset = offsetof(Struct, member), \
    .size = sizeof(((Struct *)0)->member)

#define TW_DESCRIBE_(text, field_array, count, bytes, aligned)                                   \
    .name = (text), .fields = (field_array), .field_count = (count),                             \
    .field_stride = sizeof(tw_field), .description_size = sizeof(tw_component), .size = (bytes), \
    .alignment = (aligned)

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define TW_EACH_TYPE_(X)                                                                 \
    X(bool, TW_BOOL) X(float, TW_F32) X(double, TW_F64) X(tw_quat, TW_QUAT)              \
    X(signed char, TW_I8) X(short, TW_I16) X(int, TW_I32) X(long long, TW_I64)           \
    X(unsigned char, TW_U8) X(unsigned short, TW_U16) X(unsigned, TW_U32)                \
    X(unsigned long long, TW_U64) X(long, sizeof(long) == 8 ? TW_I64 : TW_I32)           \
    X(unsigned long, sizeof(long) == 8 ? TW_U64 : TW_U32)

#ifdef __cplusplus
/* C++ has no compound literals. These temporaries last to the end of the statement. */
template <typename T> const T *tw_address_(const T &value) { return &value; }
template <typename T, size_t N> const T *tw_first_(const T (&items)[N]) { return items; }
#define TW_VALUE_(T, ...) tw_address_(T{ __VA_ARGS__ })
#define TW_ARRAY_(T, ...) (tw_first_<T>({ __VA_ARGS__ }))
#define TW_LIST_(T, ...) ([] { static constexpr T items[] = { __VA_ARGS__, NULL }; return items; }())
#define TW_LINKAGE_ extern "C"

template <typename T> struct tw_type_of_;
template <typename T, size_t N> struct tw_type_of_<T[N]> : tw_type_of_<T> {};
template <size_t N> struct tw_type_of_<char[N]> { static const uint32_t value = TW_STRING; };
#define TW_TYPE_CASE_(T, id) template <> struct tw_type_of_<T> { static const uint32_t value = id; };
TW_EACH_TYPE_(TW_TYPE_CASE_)
#define TW_TYPE_OF_(Struct, member) tw_type_of_<decltype(Struct::member)>::value
#define TW_STRUCT_OF_(Struct, member, Inner) TW_STRUCT
#else
#define TW_VALUE_(T, ...) (&(const T){ __VA_ARGS__ })
#define TW_ARRAY_(T, ...) ((const T[]){ __VA_ARGS__ })
#define TW_LIST_(T, ...) ((T const[]){ __VA_ARGS__, NULL })
#define TW_LINKAGE_

/* Selecting on the member's address tells an array from a pointer, which cannot be a field. */
#define TW_TYPE_CASE_(T, id) T *: id, T (*)[]: id,
#define TW_TYPE_OF_(Struct, member) \
    _Generic(&((Struct *)0)->member, TW_EACH_TYPE_(TW_TYPE_CASE_) char (*)[]: TW_STRING)
#define TW_STRUCT_OF_(Struct, member, Inner) \
    _Generic(&((Struct *)0)->member, Inner *: TW_STRUCT, Inner (*)[]: TW_STRUCT)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
