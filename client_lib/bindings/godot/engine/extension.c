/* The library's entry point, which registers the class TickwireNative with Godot. */
#include "client_lib/bindings/godot/engine/interface.h"
#include "client_lib/bindings/godot/native/methods.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

#define CLASS_NAME "TickwireNative"
#define BASE_NAME "RefCounted"

/* From the output of `godot --dump-extension-api`. */
#define OBJECT_NOTIFICATION_HASH 4023243586
enum { NOTIFICATION_POSTINITIALIZE = 0, PROPERTY_USAGE_NIL_IS_VARIANT = 1 << 17 };

typedef struct instance {
    tw_client *client;
    atomic_bool in_use;
} instance;

static void free_name(godot_value *name)
{
    godot_free(GDEXTENSION_VARIANT_TYPE_STRING_NAME, name);
}

static void notify_postinitialize(GDExtensionObjectPtr object)
{
    godot_value owner = godot_new_name("Object"), name = godot_new_name("notification");
    const void *arguments[] = { &(int64_t){ NOTIFICATION_POSTINITIALIZE },
                                &(GDExtensionBool){ false } };
    godot.object_method_bind_ptrcall(
        godot.classdb_get_method_bind(&owner, &name, OBJECT_NOTIFICATION_HASH), object, arguments,
        NULL);
    free_name(&owner);
    free_name(&name);
}

static GDExtensionObjectPtr create_instance(void *unused, GDExtensionBool should_notify)
{
    (void)unused;
    instance *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    godot_value base = godot_new_name(BASE_NAME), name = godot_new_name(CLASS_NAME);
    GDExtensionObjectPtr object = godot.classdb_construct_object2(&base);
    godot.object_set_instance(object, &name, self);
    free_name(&base);
    free_name(&name);
    if (should_notify)
        notify_postinitialize(object);
    return object;
}

static void free_instance(void *unused, GDExtensionClassInstancePtr object)
{
    (void)unused;
    instance *self = object;
    tw_client_destroy(self->client);
    free(self);
}

static void call_method(void *context, GDExtensionClassInstancePtr object,
                        const GDExtensionConstVariantPtr *arguments, GDExtensionInt count,
                        GDExtensionVariantPtr result, GDExtensionCallError *outcome)
{
    const method *called = context;
    instance *self = object;
    method_call call = { 0 };
    variant value = VARIANT_NULL;
    if (atomic_exchange(&self->in_use, true)) {
        error_set(&call.misuse, "two threads are using one client at once");
    } else {
        call.client = self->client;
        value = method_run(called, &call, (const variant *const *)arguments, count);
        self->client = call.client;
        atomic_store(&self->in_use, false);
    }
    if (call.misuse.text[0]) {
        error_set(&call.misuse, "Tickwire: %s", call.misuse.text);
        godot.print_error(call.misuse.text, called->name, CLASS_NAME, 0, false);
    }
    godot.variant_new_copy(result, &value);
    variant_free(&value);
    outcome->error = GDEXTENSION_CALL_OK;
}

/* Godot passes a variadic method its arguments as variants, so one function can check them all. */
static void register_method(GDExtensionClassLibraryPtr library, const godot_value *class_name,
                            const method *each)
{
    godot_value name = godot_new_name(each->name), no_name = godot_new_name("");
    godot_value no_hint = godot_new_string("");
    GDExtensionPropertyInfo any = { .name = &no_name,
                                    .class_name = &no_name,
                                    .hint_string = &no_hint,
                                    .usage = PROPERTY_USAGE_NIL_IS_VARIANT };
    const GDExtensionClassMethodInfo info = {
        .name = &name,
        .method_userdata = (void *)each,
        .call_func = call_method,
        .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
        .has_return_value = true,
        .return_value_info = &any,
    };
    godot.classdb_register_extension_class_method(library, class_name, &info);
    free_name(&name);
    free_name(&no_name);
    godot_free(GDEXTENSION_VARIANT_TYPE_STRING, &no_hint);
}

static void register_class(void *library, GDExtensionInitializationLevel level)
{
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    godot_value base = godot_new_name(BASE_NAME), name = godot_new_name(CLASS_NAME);
    const GDExtensionClassCreationInfo5 info = { .is_exposed = true,
                                                 .create_instance_func = create_instance,
                                                 .free_instance_func = free_instance };
    godot.classdb_register_extension_class5(library, &name, &base, &info);
    for (const method *each = methods; each->name; each++)
        register_method(library, &name, each);
    free_name(&base);
    free_name(&name);
}

static void unregister_class(void *library, GDExtensionInitializationLevel level)
{
    if (level != GDEXTENSION_INITIALIZATION_SCENE)
        return;
    godot_value name = godot_new_name(CLASS_NAME);
    godot.classdb_unregister_extension_class(library, &name);
    free_name(&name);
}

EXPORTED GDExtensionBool tw_godot_initialize(GDExtensionInterfaceGetProcAddress find,
                                             GDExtensionClassLibraryPtr library,
                                             GDExtensionInitialization *extension);

GDExtensionBool tw_godot_initialize(GDExtensionInterfaceGetProcAddress find,
                                    GDExtensionClassLibraryPtr library,
                                    GDExtensionInitialization *extension)
{
    *extension = (GDExtensionInitialization){ GDEXTENSION_INITIALIZATION_SCENE, library,
                                              register_class, unregister_class };
    return godot_load(find);
}
