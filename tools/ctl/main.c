/* tickwire-ctl: a daemon's admin API from the command line. */
#include "common/base/text.h"
#include "common/cli/descriptors.h"
#include "tools/ctl/environment.h"
#include "tools/ctl/new/command.h"
#include "tools/ctl/positionals.h"
#include "tools/ctl/request.h"
#include "tools/ctl/ticket.h"
#include "tools/ctl/types_command.h"

#include <string.h>

enum { MAX_ARGUMENTS = COMMAND_MAX_POSITIONALS + COMMAND_MAX_FLAGS };

/* What the command line gave for one argument. */
typedef struct argument_value {
    const argument *spec;
    const char *text;
    bool flag;
    option_list list;
} argument_value;

static const command *choose_command(int argc, char **argv, common_options *common)
{
    char summary[4096] =
        "Looks into a running tickwired and steers it. Each command has a --help.\n";
    for (const command *each = commands; each->name; each++)
        snprintf(summary + strlen(summary), sizeof summary - strlen(summary), "\n  %-15s %s",
                 each->name, each->help);
    const char *name = "";
    option_spec options[COMMON_OPTIONS + 2] = {
        { "command", "COMMAND", "One of those", .positional = true, .text = &name },
    };
    common_options_add(common, options + 1);
    const program_spec program = { "tickwire-ctl", summary, options };
    options_parse(&program, argc, argv);

    for (const command *each = commands; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    options_refuse(&program, "unknown command '%.100s'", name);
}

static option_spec option_for(argument_value *value, bool positional)
{
    const argument *spec = value->spec;
    option_spec option = { spec->flag ? spec->flag : spec->key, spec->placeholder, spec->help,
                           spec->preset, .positional = positional };
    if (spec->kind == ARGUMENT_FLAG)
        option.flag = &value->flag;
    else if (spec->kind == ARGUMENT_SETTINGS)
        option.list = &value->list;
    else
        option.text = &value->text;
    return option;
}

static json_t *read_settings(const program_spec *program, const option_list *list)
{
    json_t *settings = json_object();
    for (const char *const *pair = list->items; *pair; pair++) {
        const char *equals = strchr(*pair, '=');
        if (!equals || json_object_setn_new(settings, *pair, (size_t)(equals - *pair),
                                            json_string(equals + 1)))
            options_refuse(program, "bad --set '%.100s': expected KEY=VALUE", *pair);
    }
    return settings;
}

/* NULL if it was not given. */
static json_t *argument_to_json(const program_spec *program, const argument_value *given)
{
    if (given->spec->kind == ARGUMENT_FLAG)
        return json_boolean(given->flag);
    if (given->spec->kind == ARGUMENT_SETTINGS)
        return read_settings(program, &given->list);
    if (!given->text)
        return NULL;
    json_error_t detail = { .text = "it is not UTF-8" };
    json_t *value = given->spec->kind == ARGUMENT_JSON ? json_loads(given->text, 0, &detail)
                                                       : json_string(given->text);
    if (!value)
        options_refuse(program, "bad %s '%.100s': %s", given->spec->placeholder, given->text,
                       detail.text);
    return value;
}

static json_t *read_arguments(const command *cmd, int argc, char **argv, common_options *common)
{
    argument_value parsed[MAX_ARGUMENTS];
    option_spec options[MAX_ARGUMENTS + COMMON_OPTIONS + 1];
    int count = 0;
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        bool is_positional = i < COMMAND_MAX_POSITIONALS;
        parsed[count] =
            (argument_value){ .spec = is_positional ? &cmd->args[i]
                                                    : &cmd->flags[i - COMMAND_MAX_POSITIONALS] };
        options[count] = option_for(&parsed[count], is_positional);
        count += parsed[count].spec->key != NULL;
    }
    common_options_add(common, options + count);
    char name[64];
    snprintf(name, sizeof name, "tickwire-ctl %s", cmd->name);
    bool omits_session = positionals_omit_session(cmd, argc, argv);
    if (omits_session)
        parsed[0].text = parsed[0].spec->preset;
    const program_spec program = { name, cmd->help, options + omits_session };
    options_parse(&program, argc, argv);
    common_options_read_admin(common, &program);

    json_t *values = json_object();
    for (int i = 0; i < count; i++)
        json_object_set_new(values, parsed[i].spec->key, argument_to_json(&program, &parsed[i]));
    return values;
}

static bool run_command(const command *cmd, int argc, char **argv, common_options *common,
                        error *problem)
{
    if (strcmp(cmd->name, "new") == 0)
        return new_command(argc, argv, common->json, problem);
    if (strcmp(cmd->name, "ticket") == 0)
        return ticket_command(argc, argv, common->json, problem);
    if (strcmp(cmd->name, "types") == 0)
        return types_command(argc, argv, common, problem);
    json_t *values = read_arguments(cmd, argc, argv, common);
    bool done = request_run(cmd, values, common, problem);
    json_decref(values);
    return done;
}

int main(int argc, char **argv)
{
    descriptors_open_standard();
    common_options common = { .admin = getenv_or("TICKWIRE_ADMIN", "127.0.0.1"),
                              .token_file = getenv_or("TICKWIRE_ADMIN_TOKEN_FILE", NULL) };
    int word = positionals_find_first(argc, argv);
    const command *cmd = choose_command(word + 1, argv, &common);
    argc -= word;
    argv += word;

    error problem;
    if (run_command(cmd, argc, argv, &common, &problem))
        return EXIT_SUCCESS;
    char line[sizeof problem.text];
    text_copy_printable(line, sizeof line, problem.text, strlen(problem.text));
    fprintf(stderr, "tickwire-ctl: %s\n", line);
    return EXIT_FAILURE;
}
