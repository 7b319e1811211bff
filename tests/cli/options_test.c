#include "common/cli/options.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>

static host_port server;
static uint32_t clients, colour;
static uint64_t seed;
static double loss;
static option_span latency;
static option_list settings;
static bool json;

static const char *const colours[] = { "red", "green", NULL };
static const option_spec options[] = {
    { "server", "HOST:PORT", "Where", .address = &server, .positional = true },
    { "clients", "N", "How many", .count = &clients, .min = 1, .max = 9, .preset = "3" },
    { "seed", "N", "Seed", .wide = &seed },
    { "loss", "PERCENT", "Loss", .number = &loss, .max = 100 },
    { "latency", "MS[-MS]", "Latency", .span = &latency, .max = 500 },
    { "colour", "NAME", "Colour", .choice = &colour, .choices = colours },
    { "set", "KEY=VALUE", "Setting", .list = &settings },
    { "json", .help = "JSON", .flag = &json },
    { 0 },
};

static void parse(char **argv)
{
    int argc = 0;
    while (argv[argc])
        argc++;
    options_parse(&(program_spec){ "demo", "Shows.", options }, argc, argv);
}

#define PARSE(...) parse((char *[]){ "demo", __VA_ARGS__, NULL })

Test(options, values_reach_their_targets)
{
    PARSE("--set", "a=1", "example.test:9", "--seed=18446744073709551615", "--loss", "2.5",
          "--latency", "30-150", "--colour", "green", "--set", "b=2", "--json");
    cr_assert_str_eq(server.host, "example.test");
    cr_assert(server.port == 9 && seed == UINT64_MAX && loss == 2.5 && colour == 1 && json);
    cr_assert(latency.low == 30 && latency.high == 150);
    cr_assert_str_eq(settings.items[1], "b=2");
    cr_assert_null(settings.items[2]);
}

Test(options, omitted_options_take_their_defaults)
{
    PARSE("localhost", "--latency", "40");
    cr_assert(server.port == 7777 && clients == 3 && !json && latency.high == 40);
}

Test(options, values_of_the_wrong_form_or_range_are_refused)
{
    static const char *const wrong[][7] = {
        { "", ":1", "a:", "a:65536", "a:-1", "::1:1" }, { "", "0", "10", "-1", "1.5", " 2" },
        { "-1", "18446744073709551616", "x" },          { "", "nan", "inf", "-1", "101", "5%" },
        { "150-30", "30-", "30-501", "1-2-3" },         { "blue", "" },
    };
    error problem;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        for (const char *const *value = wrong[i]; *value; value++)
            cr_expect_not(option_assign(&options[i], *value, &problem), "%s '%s'", options[i].name,
                          *value);
}

Test(options, a_missing_argument_is_wrong_usage, .exit_code = 2, .init = cr_redirect_stderr)
{
    PARSE("--json");
}

Test(options, an_extra_argument_is_wrong_usage, .exit_code = 2, .init = cr_redirect_stderr)
{
    PARSE("one", "two");
}

Test(options, an_abbreviation_is_wrong_usage, .exit_code = 2, .init = cr_redirect_stderr)
{
    PARSE("localhost", "--client", "2");
}
