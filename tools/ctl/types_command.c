#include "tools/ctl/types_command.h"

#include "tools/ctl/game_schema.h"
#include "tools/ctl/types/types.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

enum { OWN_OPTIONS = 6 };

typedef struct types_options {
    uint32_t language;
    const char *game, *session, *name, *output;
    option_list settings;
} types_options;

static void read_options(types_options *self, int argc, char **argv, common_options *common)
{
    option_spec options[OWN_OPTIONS + COMMON_OPTIONS + 1] = {
        { "language", "LANGUAGE", "Of the client", .positional = true, .choice = &self->language,
          .choices = types_language_names },
        { "game", "NAME|PATH", "Load this game, and ask no daemon", .text = &self->game },
        { "set", "KEY=VALUE", "One of that game's settings; may be repeated",
          .list = &self->settings },
        { "session", "SESSION", "The daemon's session to ask (default: default)",
          .text = &self->session },
        { "namespace", "NAME", "For the types (default: the game's name)", .text = &self->name },
        { "output", "FILE", "Write this file (default: standard output)", .text = &self->output },
    };
    common_options_add(common, options + OWN_OPTIONS);
    const program_spec program = {
        "tickwire-ctl types", "Writes a game's components, input and events as a client's types.",
        options
    };
    options_parse(&program, argc, argv);
    for (const char *const *setting = self->settings.items; *setting; setting++)
        if (**setting == '=' || !strchr(*setting, '='))
            options_refuse(&program, "bad --set '%.100s': expected KEY=VALUE", *setting);
    if (self->game && self->session)
        options_refuse(&program, "--session is for a daemon, and --game asks none");
    if (!self->game && self->settings.count)
        options_refuse(&program, "--set needs --game");
    if (!self->game)
        common_options_read_admin(common, &program);
}

/* NULL on failure. The caller frees the text. */
static char *generate(const types_options *self, const game_schema *schema, error *problem)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    const types_request request = { self->language, self->name, schema->items, schema->count };
    *problem = *ERROR_OUT_OF_MEMORY;
    bool written = out && types_write(out, &request, problem) && !ferror(out);
    if ((out && fclose(out) != 0) || !written) {
        free(text);
        return NULL;
    }
    return text;
}

/* A slip such as `--output game.h` must not cost the user a source file. `path` may be NULL. */
static bool check_replaceable(const char *path, error *problem)
{
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    char start[4096] = ""; /* leaves room for a licence that a team's tools put in front */
    FILE *in = fopen(path, "r");
    if (in) {
        start[fread(start, 1, sizeof start - 1, in)] = '\0';
        fclose(in);
    }
    return strstr(start, GENERATED_NOTICE) ||
           error_fail(problem, "%.150s was not written by this command, so it is not replaced",
                      path);
}

/* `path` may be NULL. */
static bool save(const char *path, const char *text, bool as_json, error *problem)
{
    FILE *out = path ? fopen(path, "w") : stdout;
    json_t *object = as_json ? json_pack("{ss}", "text", text) : NULL;
    bool saved = out && (as_json ? json_dumpf(object, out, 0) : fputs(text, out)) >= 0;
    json_decref(object);
    if (out)
        saved &= (path ? fclose(out) : fflush(out)) == 0;
    return saved || error_fail(problem, "cannot write %.150s: %s", path ? path : "the types",
                               strerror(errno));
}

/* The file is opened last, so a game that fails to load leaves the old types as they are. */
bool types_command(int argc, char **argv, common_options *common, error *problem)
{
    types_options self = { 0 };
    read_options(&self, argc, argv, common);
    game_schema schema = { 0 };
    bool found = self.game ? game_schema_load(&schema, self.game, self.settings.items, problem)
                           : game_schema_fetch(&schema, self.session ? self.session : "default",
                                               common, problem);
    char *text = found ? generate(&self, &schema, problem) : NULL;
    bool saved = text && check_replaceable(self.output, problem) &&
                 save(self.output, text, common->json, problem);
    free(text);
    array_free(&schema);
    return saved;
}
