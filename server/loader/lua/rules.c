/* A script's rules file, for runtime/rules.lua and for the admin API. */
#include "server/json/document.h"
#include "server/loader/lua/internal.h"
#include "server/rules/compiler.h"
#include "server/rules/rules_file.h"

#include <lauxlib.h>
#include <stdio.h>
#include <string.h>

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

script_rules script_find_rules(const script *self)
{
    script_rules rules = { 0 };
    if (!self || !*self->rules_path)
        return rules;
    rules.file = game_files_read(self->files, self->rules_path, RULES_MAX_BYTES);
    const char *name = file_name(self->path);
    if (strcmp(self->rules_path, self->path) == 0)
        snprintf(rules.name, sizeof rules.name, "%.*s", (int)(strrchr(name, '.') - name), name);
    return rules;
}

const tw_bridge_rule *vm_rule_at(const script_vm *self, uint32_t index)
{
    return self && index < self->bridge.rule_count ? &self->bridge.rules[index] : NULL;
}

static bool compile(script *self, const char *path, compiled_rules *result)
{
    error *problem = &result->problem;
    if (!self->first)
        snprintf(self->rules_path, sizeof self->rules_path, "%s", path);
    if (!script_read(self, path, problem))
        return error_fail(problem, "%s", *problem->text ? problem->text : "there is no such file");
    script_rules rules = script_find_rules(self);
    if (!rules.file || strcmp(rules.file->path, path) != 0)
        return error_fail(problem, "the script named another file when it was loaded");

    json_t *file = rules_file_read(rules.file->bytes, rules.file->size, problem);
    bool compiled = file && rules_compile(result, file, *rules.name ? rules.name : NULL);
    if (file && !compiled)
        error_set(problem, "at /rules%.100s: %s", result->failed_place, problem->text);
    json_decref(file);
    return compiled;
}

static int push_texts(lua_State *lua)
{
    const char *const *texts = lua_touserdata(lua, 1);
    lua_pushstring(lua, texts[0]);
    lua_pushstring(lua, texts[1]);
    return 2;
}

/* Pushing may raise an error, so it is protected until the texts are freed. */
int module_compile_rules(lua_State *lua)
{
    const script_vm *self = lua_touserdata(lua, lua_upvalueindex(1));
    const char *path = luaL_checkstring(lua, 1);
    lua_pushcfunction(lua, push_texts);
    compiled_rules result = { 0 };
    bool compiled = compile(self->source, path, &result);
    char *references = compiled ? document_write(result.references, 0) : NULL;
    const char *texts[] = { references ? result.lua : NULL, references ? references
                                                            : compiled ? "out of memory"
                                                                       : result.problem.text };
    lua_pushlightuserdata(lua, texts);
    int status = lua_pcall(lua, 1, 2, 0);
    free(references);
    compiled_rules_free(&result);
    return status ? lua_error(lua) : 2;
}
