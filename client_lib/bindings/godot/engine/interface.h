/* The functions that Godot gives an extension. Only this folder sees Godot's header, which the
 * build has Godot itself write. */
#ifndef CLIENT_LIB_BINDINGS_GODOT_ENGINE_INTERFACE_H
#define CLIENT_LIB_BINDINGS_GODOT_ENGINE_INTERFACE_H

#include <gdextension_interface.h>
#include <stdbool.h>

/* X(its name, its type after "GDExtensionInterface") */
#define GODOT_FUNCTIONS(X)                                                          \
    X(classdb_construct_object2, ClassdbConstructObject2)                           \
    X(classdb_get_method_bind, ClassdbGetMethodBind)                                \
    X(classdb_register_extension_class5, ClassdbRegisterExtensionClass5)            \
    X(classdb_register_extension_class_method, ClassdbRegisterExtensionClassMethod) \
    X(classdb_unregister_extension_class, ClassdbUnregisterExtensionClass)          \
    X(get_variant_from_type_constructor, GetVariantFromTypeConstructor)             \
    X(get_variant_to_type_constructor, GetVariantToTypeConstructor)                 \
    X(object_method_bind_ptrcall, ObjectMethodBindPtrcall)                          \
    X(object_set_instance, ObjectSetInstance)                                       \
    X(packed_byte_array_operator_index, PackedByteArrayOperatorIndex)               \
    X(packed_int64_array_operator_index, PackedInt64ArrayOperatorIndex)             \
    X(print_error, PrintError)                                                      \
    X(string_name_new_with_latin1_chars, StringNameNewWithLatin1Chars)              \
    X(string_new_with_utf8_chars, StringNewWithUtf8Chars)                           \
    X(string_to_utf8_chars, StringToUtf8Chars)                                      \
    X(variant_call, VariantCall)                                                    \
    X(variant_construct, VariantConstruct)                                          \
    X(variant_destroy, VariantDestroy)                                              \
    X(variant_get_indexed, VariantGetIndexed)                                       \
    X(variant_get_keyed, VariantGetKeyed)                                           \
    X(variant_get_ptr_destructor, VariantGetPtrDestructor)                          \
    X(variant_get_type, VariantGetType)                                             \
    X(variant_get_type_name, VariantGetTypeName)                                    \
    X(variant_new_copy, VariantNewCopy)                                             \
    X(variant_set_keyed, VariantSetKeyed)

typedef struct godot_interface {
#define GODOT_MEMBER(name, type) GDExtensionInterface##type name;
    GODOT_FUNCTIONS(GODOT_MEMBER)
} godot_interface;

/* Set once, when Godot loads the library. */
extern godot_interface godot;

/* False if this Godot lacks a function. */
bool godot_load(GDExtensionInterfaceGetProcAddress find);

/* Room for a String, a StringName or a packed array. */
typedef struct godot_value {
    void *opaque[2];
} godot_value;

godot_value godot_new_string(const char *text);
godot_value godot_new_name(const char *ascii);
void godot_free(GDExtensionVariantType type, godot_value *value);

#endif
