/* Parses a program's command line and prints its --help and --version, all from one table:
 *
 *     const option_spec options[] = {
 *         { "server", "HOST:PORT", "Where to connect", .address = &server, .positional = true },
 *         { "clients", "N", "How many", .count = &clients, .min = 1, .max = 9, .preset = "1" },
 *         { "json", .help = "Print JSON", .flag = &json },
 *         { 0 },
 *     };
 *     options_parse(&(program_spec){ "tickwire-bot", "Plays a game.", options }, argc, argv);
 */
#ifndef COMMON_CLI_OPTIONS_H
#define COMMON_CLI_OPTIONS_H

#include "common/base/address.h"

enum { EXIT_USAGE = 2, OPTIONS_MAX = 64, OPTION_MAX_REPEATS = 256 };

typedef struct option_list {
    const char *items[OPTION_MAX_REPEATS + 1]; /* ended by NULL */
    uint32_t count;
} option_list;

/* "LOW-HIGH", or one number for both. */
typedef struct option_span {
    double low, high;
} option_span;

typedef struct option_spec {
    const char *name;        /* without the dashes */
    const char *placeholder; /* stands for the value in --help */
    const char *help;
    const char *preset; /* the default, as a user would write it; NULL leaves the target as is */
    bool positional;    /* given by position; required unless it has a preset */

    /* Where the value goes; set exactly one. Text is not copied. */
    bool *flag;
    const char **text;
    option_list *list;  /* every value of an option that may be repeated; starts as zero */
    uint32_t *count;    /* from min to max */
    uint64_t *wide;     /* any 64-bit whole number, such as a seed */
    double *number;     /* from min to max */
    option_span *span;  /* from min to max */
    host_port *address; /* the port is 7777 if it is left out */
    uint32_t *choice;   /* an index into choices */

    double min, max;
    const char *const *choices; /* ended by NULL */
} option_spec;

typedef struct program_spec {
    const char *name;
    const char *summary;
    const option_spec *options; /* at most OPTIONS_MAX, ended by one without a name */
} program_spec;

/* Fills the targets. Exits with 0 after --help or --version, and with EXIT_USAGE on a mistake. */
void options_parse(const program_spec *self, int argc, char **argv);

/* The two steps of options_parse. Unless `only` is NULL, just that option is assigned. */
void options_assign_presets(const program_spec *self);
void options_read_argv(const program_spec *self, const option_spec *only, int argc, char **argv);

/* Like options_parse, with two more sources. A flag overrides the environment variable
 * TICKWIRE_ITS_NAME, which overrides the INI file that the text option "config" names, if any. */
void options_gather(const program_spec *self, int argc, char **argv);

/* Prints a usage error on one line, and exits with EXIT_USAGE. */
_Noreturn void options_refuse(const program_spec *self, const char *format, ...) PRINTF_LIKE(2);

/* Warns of each TICKWIRE_ variable that matches no option: a typo, or another program's. */
void options_warn_unknown_variables(const program_spec *self);

/* Parses one value and stores it. A flag accepts NULL, or a word for true or false. */
bool option_assign(const option_spec *self, const char *value, error *problem);

#endif
