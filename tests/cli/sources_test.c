/* Options from variables and from an INI file. */
#include "common/cli/options.h"
#include "tests/support/await.h"
#include "tests/support/scratch.h"

#include <stdio.h>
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

Test(sources, lines_may_end_in_cr_alone)
{
    gather("; mine\rlow = 1\r\r[set]\ra = 1\r");
    cr_assert_eq(low, 1);
    cr_assert_str_eq(settings.items[0], "a=1");
}

#define NO_BREAK_SPACE "\xc2\xa0"

Test(sources, a_value_is_read_as_it_was_meant)
{
    static const char *const cases[][2] = {
        { "\"Welcome ;) have fun\"", "Welcome ;) have fun" },
        { "'Welcome ;) have fun' ; it's 'nice'", "Welcome ;) have fun" },
        { "\"a\";comment", "a" },
        { "\"say \"hi\"; bye\"", "say \"hi\"; bye" },
        { "\" a # b \"\t", " a # b " },
        { "\"\" ; nothing", "" },
        { "; nothing", "" },
        { "a;b ; c", "a;b" },
        { "#fff", "#fff" },
        { "'tis \"so\"", "'tis \"so\"" },
        { "\"Bob\" the builder", "\"Bob\" the builder" },
        { "c:\\a=b\\", "c:\\a=b\\" },
        { NO_BREAK_SPACE "\"a\"" NO_BREAK_SPACE "; pasted", "a" },
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char file[200];
        snprintf(file, sizeof file, "state-dir = %s\n[set] ; the game's\nmotd = %s", cases[i][0],
                 cases[i][0]);
        settings.count = 0;
        gather(file);
        cr_expect_str_eq(folder, cases[i][1]);
        cr_expect_str_eq(settings.items[0] + strlen("motd="), cases[i][1]);
    }
}

Test(sources, a_line_may_have_any_length)
{
    for (int length = 180; length < 5000; length += length < 210 ? 1 : 999) {
        char file[6000];
        snprintf(file, sizeof file, "state-dir = %0*d\r\nlow = 1\r\n", length, 0);
        gather(file);
        cr_assert(strlen(folder) == (size_t)length && low == 1);
        settings.count = 0;
    }
}

Test(sources, a_comment_may_be_in_another_encoding)
{
    gather("; caf\xe9\nlow = 1 ; caf\xe9\n");
    cr_assert_eq(low, 1);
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
    expect_refusal("; a\n\nlou = 1\n", "demo.ini:3: unknown key 'lou'");
    expect_refusal("low = 10\n", "demo.ini:1: bad low '10': expected a whole number");
    expect_refusal("low = 1\nlow = 2\n", "demo.ini:2: 'low' was given on line 1 already");
    expect_refusal("[other]\nlow = 1\n", "demo.ini:2: 'low' is in the unknown section [other]");
    expect_refusal("low = 1\nwatch\n", "demo.ini:2: expected KEY = VALUE");
    expect_refusal("state-dir = a # mine\n", "demo.ini:1: start a comment after a value with ';'");
    expect_refusal("\xff\xfel", "demo.ini:1: this is not UTF-8");
    expect_refusal(";\r\n\r\n;\rlou = 1\n", "demo.ini:4: unknown key 'lou'");
    expect_refusal("watch\nlou = 1\n", "demo.ini:1: expected KEY = VALUE");
    setenv("TICKWIRE_LOW", "x", true);
    expect_refusal("", "bad TICKWIRE_LOW=x");
}

Test(sources, a_setting_may_not_be_repeated)
{
    expect_refusal("[set]\nab = 1\na = 1\nA = 1\n[set]\na = 2\n",
                   "demo.ini:6: 'a' was given on line 3 already");
    expect_refusal("set = a=1\nset = b=1\n[set]\na = 2\n",
                   "demo.ini:4: 'a' was given on line 1 already");
}

Test(sources, no_text_is_silently_ignored)
{
    expect_refusal("[set] a = 1\n", "demo.ini:1: only a comment may follow [set]");
    expect_refusal("[set\n", "demo.ini:1: the section's name has no ']'");
    expect_refusal("[set]\n= a=1\n", "demo.ini:2: expected KEY = VALUE");
    expect_refusal("state-dir = \"a ; b\n", "demo.ini:1: the value has no closing quote");
    expect_refusal("state-dir = \"a\" # or \"b\"\n", "demo.ini:1: start a comment after a value");
    expect_refusal("; mine\xe2\x80\xa8low = 1", "demo.ini:1: this holds a Unicode line break");
}
