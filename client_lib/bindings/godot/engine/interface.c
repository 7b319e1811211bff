#include "client_lib/bindings/godot/engine/interface.h"

godot_interface godot;

bool godot_load(GDExtensionInterfaceGetProcAddress find)
{
    bool complete = true;
    /* Any function pointer may be cast through this type without a warning. */
#define GODOT_FIND(name, type)                                            \
    godot.name = (GDExtensionInterface##type)(void (*)(void))find(#name); \
    complete = complete && godot.name;
    GODOT_FUNCTIONS(GODOT_FIND)
    return complete;
}

godot_value godot_new_string(const char *text)
{
    godot_value string = { { 0 } };
    godot.string_new_with_utf8_chars(&string, text);
    return string;
}

godot_value godot_new_name(const char *ascii)
{
    godot_value name = { { 0 } };
    godot.string_name_new_with_latin1_chars(&name, ascii, false);
    return name;
}

void godot_free(GDExtensionVariantType type, godot_value *value)
{
    godot.variant_get_ptr_destructor(type)(value);
}
