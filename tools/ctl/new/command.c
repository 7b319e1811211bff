#include "tools/ctl/new/command.h"

#include "common/base/text.h"
#include "common/cli/installation.h"
#include "tools/ctl/new/copier.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MAX_NAME_BYTES = 63, MAX_TEMPLATES = 5 };

typedef struct language {
    const char *templates[MAX_TEMPLATES + 1];
    const char *build, *game, *test;
} language;

typedef struct client {
    const char *folder;
    const char *play, *daemon_options;
    bool loads_library; /* the installed libtickwire_client */
    bool needs_addon;
} client;

static const char *const LANGUAGE_NAMES[] = { "lua", "c", NULL };
static const language LANGUAGES[] = {
    { { "game.lua", "test.lua", "bot.lua" }, .game = "game.lua", .test = "tickwire-test" },
    { { "game.c", "game.h", "test.c", "CMakeLists.txt", "bot.lua" },
      .build = "cmake -B build && cmake --build build",
      .game = "game.so",
      .test = "tickwire-test test.so" },
};

static const char *const CLIENT_NAMES[] = { "browser", "godot", "love", "csharp", NULL };
static const client CLIENTS[] = {
    { "web", "open http://127.0.0.1:8080 in two windows",
      .daemon_options = " --web 127.0.0.1:8080" },
    { "godot", "godot --editor --path godot", .needs_addon = true },
    { "love", "love love", .loads_library = true },
    { "csharp", "dotnet run --project csharp", .loads_library = true },
};

typedef struct project {
    const char *folder;
    const language *language;
    const client *client;
    const char *prefix; /* holds this program's bin, lib and share */
} project;

static bool add_template(copier *files, const project *self, const char *name, error *problem)
{
    char starter[PATH_MAX], from[PATH_MAX], to[PATH_MAX];
    return copier_join(starter, self->prefix, "share/tickwire/starter", problem) &&
           copier_join(from, starter, name, problem) &&
           copier_join(to, self->folder, name, problem) &&
           copier_add(files, from, to, true, problem);
}

static bool add_addon(copier *files, const project *self, error *problem)
{
    char from[PATH_MAX], to[PATH_MAX];
    if (!copier_join(from, self->prefix, "lib/tickwire/godot/addons", problem) ||
        !copier_join(to, self->folder, "godot/addons", problem))
        return false;
    if (access(from, F_OK) != 0)
        return error_fail(problem, "this installation lacks the Godot addon: run "
                                   "tools/platforms/godot.sh in the checkout, and install again");
    return copier_add(files, from, to, false, problem);
}

static bool list_files(copier *files, const project *self, error *problem)
{
    for (const char *const *name = self->language->templates; *name; name++)
        if (!add_template(files, self, *name, problem))
            return false;
    return add_template(files, self, self->client->folder, problem) &&
           (!self->client->needs_addon || add_addon(files, self, problem));
}

/* The game is named after its folder. */
static void find_name(const char *folder, char name[MAX_NAME_BYTES + 1])
{
    char path[PATH_MAX];
    const char *last = realpath(folder, path) ? basename(path) : "game";
    text_copy_printable(name, MAX_NAME_BYTES + 1, last, strlen(last));
}

static bool write_project(const project *self, error *problem)
{
    copier files = { 0 };
    char name[MAX_NAME_BYTES + 1];
    bool done = list_files(&files, self, problem) && copier_make_folder(self->folder, problem);
    if (done) {
        find_name(self->folder, name);
        done = copier_write(&files, name, problem);
    }
    copier_free(&files);
    return done;
}

/* Tells the loader where the client library is, unless that is in the system's own folder. */
static json_t *play_command(const project *self)
{
    char library[PATH_MAX];
    snprintf(library, sizeof library, "%s/lib/libtickwire_client.so", self->prefix);
    if (!self->client->loads_library || access(library, F_OK) != 0)
        return json_string(self->client->play);
    char folder[PATH_MAX];
    text_copy_printable(folder, sizeof folder, self->prefix, strlen(self->prefix));
    return json_sprintf("LD_LIBRARY_PATH='%s/lib' %s", strchr(folder, '\'') ? "PREFIX" : folder,
                        self->client->play);
}

static void print_next_steps(const project *self, bool json)
{
    const char *options = self->client->daemon_options;
    json_t *steps = json_pack(
        "{s:s*, s:o, s:o, s:s, s:s}", "build", self->language->build, "host",
        json_sprintf("tickwired --game %s%s --watch", self->language->game, options ? options : ""),
        "play", play_command(self), "test", self->language->test, "bots",
        "tickwire-bot 127.0.0.1 --script bot.lua");
    if (json) {
        json_dumpf(steps, stdout, 0);
        puts("");
    } else {
        char folder[PATH_MAX];
        text_copy_printable(folder, sizeof folder, self->folder, strlen(self->folder));
        printf("Wrote a game in %s. In that folder:\n\n", folder);
        const char *purpose;
        json_t *command;
        json_object_foreach (steps, purpose, command)
            printf("  %-6s %s\n", purpose, json_string_value(command));
    }
    json_decref(steps);
}

bool new_command(int argc, char **argv, bool json, error *problem)
{
    const char *folder = NULL;
    uint32_t language_index = 0, client_index = 0;
    const option_spec options[] = {
        { "folder", "DIR", "Where to write it; the game gets this name", .positional = true,
          .text = &folder },
        { "language", "NAME", "The game's language", "lua", .choice = &language_index,
          .choices = LANGUAGE_NAMES },
        { "client", "NAME", "What the players use", "browser", .choice = &client_index,
          .choices = CLIENT_NAMES },
        { "json", .help = "Print one JSON object", .flag = &json },
        { 0 },
    };
    const program_spec program = {
        "tickwire-ctl new",
        "Writes a small game, with a client, tests and a bot's script. It replaces no file.",
        options
    };
    options_parse(&program, argc, argv);
    if (!*folder)
        options_refuse(&program, "DIR is empty");

    const project self = { folder, &LANGUAGES[language_index], &CLIENTS[client_index],
                           .prefix = installation_prefix() };
    if (!write_project(&self, problem))
        return false;
    print_next_steps(&self, json);
    return true;
}
