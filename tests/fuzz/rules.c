/* A rules file. What compiles must be Lua that reaches no global but those of the blocks' own
 * templates, and must read back the same once it has been written. */
#include "server/rules/compiler.h"
#include "server/rules/rules_file.h"
#include "tests/fuzz/target.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

/* In LuaJIT's bytecode, `return x` is the instruction that reads a global, and `x = 1` ends with
 * the one that sets it. */
static const char check_globals[] =
    "local util, bit = require 'jit.util', require 'bit'\n"
    "local GET = bit.band(util.funcbc(load 'return x', 1), 255)\n"
    "local SET = bit.band(util.funcbc(load 'x = 1', 2), 255)\n"
    "local allowed = { require = 1, math = 1, ipairs = 1, print = 1, string = 1 }\n"
    "local function check(code)\n"
    "    for at = 1, util.funcinfo(code).bytecodes - 1 do\n"
    "        local word = util.funcbc(code, at)\n"
    "        local operation = bit.band(word, 255)\n"
    "        assert(operation ~= SET, 'a global is set')\n"
    "        assert(operation ~= GET or allowed[util.funck(code, -1 - bit.rshift(word, 16))])\n"
    "    end\n"
    "    for at = 1, util.funcinfo(code).gcconsts do\n"
    "        local _ = type(util.funck(code, -at)) == 'proto' and check(util.funck(code, -at))\n"
    "    end\n"
    "end\n"
    "local code, problem = load(..., '=rules', 't')\n"
    "return code and check(code) or assert(code or problem:find 'has more than'\n"
    "    or problem:find 'too complex' or problem:find 'too long', problem)\n";

static void check_lua(const char *source)
{
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    REQUIRE(luaL_loadstring(lua, check_globals) == 0);
    lua_pushstring(lua, source);
    if (lua_pcall(lua, 1, 0, 0) != 0) {
        fprintf(stderr, "%s\n%s\n", source, lua_tostring(lua, -1));
        abort();
    }
    lua_close(lua);
}

static void check_written(json_t *file, const char *lua)
{
    error problem;
    char *text = rules_file_write(file, json_object_get(file, "rules"), &problem);
    json_t *again = text ? rules_file_read(text, strlen(text), &problem) : NULL;
    compiled_rules result = { 0 };
    REQUIRE(!text ||
            (again && rules_compile(&result, again, "fuzzed") && !strcmp(result.lua, lua)));
    compiled_rules_free(&result);
    json_decref(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compiled_rules result = { 0 };
    json_t *file = rules_file_read((const char *)data, size, &result.problem);
    if (file && rules_compile(&result, file, "fuzzed")) {
        size_t lines = 0;
        for (const char *at = result.lua; (at = strchr(at, '\n')); at++)
            lines++;
        REQUIRE(lines == json_array_size(result.places));
        check_lua(result.lua);
        check_written(file, result.lua);
        target_accepted++;
    }
    compiled_rules_free(&result);
    json_decref(file);
    return 0;
}

/* Each rule is a seed too, with the declarations of the variables. */
void target_make_seeds(seed_sink *emit)
{
    static const char *const paths[] = { SOURCE_FOLDER "/examples/blocks/game.json",
                                         SOURCE_FOLDER "/tests/rules/blocks.json" };
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        json_t *file = json_load_file(paths[i], 0, NULL), *rule;
        REQUIRE(file);
        size_t index;
        json_array_foreach (json_object_get(file, "rules"), index, rule) {
            const char *name = json_string_value(json_array_get(rule, 0));
            json_t *seed =
                json_pack("{s[[sss][sss]O*]}", "rules", "variable", "round", "number", "variable",
                          "joins", "number", strcmp(name, "variable") ? rule : NULL);
            char *text = json_dumps(seed, JSON_COMPACT);
            emit(text, strlen(text));
            free(text);
            json_decref(seed);
        }
        json_decref(file);
    }
}
