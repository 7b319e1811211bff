/* Replaces the rest of this folder in a build without LuaJIT. */
#include "server/loader/lua/script.h"

script *script_open(const char *path, game_files *files, const tw_game **description,
                    error *problem)
{
    (void)files, (void)description;
    error_set(problem, "this program was built without LuaJIT, so it cannot run %s", path);
    return NULL;
}

void script_close(script *self)
{
    (void)self;
}

script_vm *vm_open(script *source, session_config *config, error *problem)
{
    (void)source, (void)config;
    error_set(problem, "this program was built without LuaJIT");
    return NULL;
}

void vm_close(script_vm *self)
{
    (void)self;
}

script_rules script_find_rules(const script *self)
{
    (void)self;
    return (script_rules){ 0 };
}

const struct tw_bridge_rule *vm_rule_at(const script_vm *self, uint32_t index)
{
    (void)self, (void)index;
    return NULL;
}

bool vm_has_skipped_code(const script_vm *self)
{
    (void)self;
    return false;
}
