/* Options from variables and from an INI file. */
#include "common/cli/options.h"
#include "tests/support/await.h"
#include "tests/support/scratch.h"

#include <sys/wait.h>
#include <unistd.h>

static const char *config, *folder;
static uint32_t low, middle, high;
static option_list settings;
static bool watch;

static const option_spec options[] = {
    { "config", "FILE", "File", .text = &config },
    { "state-dir", "DIR", "Folder", .text = &folder },
    { "low", "N", "Low", "0", .count = &low, .max = 9 },
    { "middle", "N", "Middle", "0", .count = &middle, .max = 9 },
    { "high", "N", "High", "0", .count = &high, .max = 9 },
    { "set", "KEY=VALUE", "Setting", .list = &settings },
    { "watch", .help = "Watch", .flag = &watch },
    { 0 },
};

static void gather(const char *file)
{
    file_write("demo.ini", file);
    char *argv[] = { "demo", "--high", "3", "--set", "c=3", "--config", "demo.ini", NULL };
    options_gather(&(program_spec){ "demo", "Shows.", options }, 7, argv);
}

TestSuite(sources, .init = scratch_enter, .fini = scratch_remove);

Test(sources, flags_override_variables_which_override_the_file)
{
    setenv("TICKWIRE_MIDDLE", "2", true);
    setenv("TICKWIRE_HIGH", "2", true);
    setenv("TICKWIRE_SET_ANY", "b=2", true);
    setenv("TICKWIRE_WATCH", "off", true);
    gather("low = 1\nmiddle = 1\nhigh = 1\nwatch = true\n[set]\na = 1\n");
    cr_assert(low == 1 && middle == 2 && high == 3 && !watch && settings.count == 3);
    cr_assert_str_eq(settings.items[0], "a=1");
    cr_assert_str_eq(settings.items[1], "b=2");
    cr_assert_str_eq(settings.items[2], "c=3");
}

Test(sources, a_file_may_have_a_bom_crlf_comments_and_quotes)
{
    gather("\xef\xbb\xbf# mine\r\n\r\n[Demo]\r\nLOW=1 ; one\r\n\tState_Dir: \"my #1\"\r\n  watch = "
           "Yes");
    cr_assert(low == 1 && watch);
    cr_assert_str_eq(folder, "my #1");
}

static void expect_refusal(const char *file, const char *message)
{
    int pipe_fds[2], status;
    cr_assert_eq(pipe(pipe_fds), 0);
    pid_t child = fork();
    if (!child) {
        dup2(pipe_fds[1], STDERR_FILENO);
        gather(file);
        _exit(0);
    }
    close(pipe_fds[1]);
    char output[512] = "";
    cr_assert_geq(read(pipe_fds[0], output, sizeof output - 1), 0);
    close(pipe_fds[0]);
    waitpid(child, &status, 0);
    assert_contains(output, message);
    cr_assert_eq(WEXITSTATUS(status), EXIT_USAGE);
}

Test(sources, an_error_names_its_line)
{
    char long_line[300] = "state-dir = ";
    memset(long_line + strlen(long_line), 'x', 250);
    expect_refusal("; a\n\nlou = 1\n", "demo.ini:3: unknown key 'lou'");
    expect_refusal("low = 10\n", "demo.ini:1: bad low '10': expected a whole number");
    expect_refusal("low = 1\nlow = 2\n", "demo.ini:2: 'low' was given on line 1 already");
    expect_refusal("[other]\nlow = 1\n", "demo.ini:2: 'low' is in the unknown section [other]");
    expect_refusal("low = 1\nwatch\n", "demo.ini:2: expected KEY = VALUE");
    expect_refusal("state-dir = a # mine\n", "demo.ini:1: start a comment after a value with ';'");
    expect_refusal("\xff\xfel", "demo.ini:1: this is not UTF-8");
    expect_refusal(long_line, "demo.ini:1: the line is longer than");
    setenv("TICKWIRE_LOW", "x", true);
    expect_refusal("", "bad TICKWIRE_LOW=x");
}
