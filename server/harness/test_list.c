#include "server/harness/test_list.h"

#include "common/base/text.h"
#include "common/cli/log.h"
#include "protocol/schema/description.h"
#include "server/harness/failure.h"
#include "server/harness/test_clients.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static ARRAY(tw_test) tests;
static uint32_t current;
static bool has_finished; /* in the child that runs a test */

void tw_test_add_sized(const tw_test *test, size_t size)
{
    tw_test known;
    if (!test || !description_upgrade(&known, sizeof known, test, size) || !known.name ||
        !known.run)
        test_fail("a test needs a name, a function, and options that this version knows");
    test_require_memory(array_push(&tests, known));
}

void tw_test_fail(const char *file, uint32_t line, const char *text)
{
    test_fail("%s:%u: %s", file, line, text);
}

uint32_t test_list_current(void)
{
    return current;
}

/* Otherwise exit(0), in a game or a test, would pass without the checks that follow it. */
static void require_finished(void)
{
    if (!has_finished)
        test_fail("the test or the game exited before the test had finished");
}

static void report_crash(const char *cause)
{
    if (crash_current_activity())
        crash_record_and_log(cause);
    else
        log_from_signal(NULL, (const char *const[]){ "the test crashed with ", cause,
                                                     ", outside the game's callbacks", NULL });
}

static _Noreturn void run_in_child(const test_run_options *options, const char *folder,
                                   FILE *output)
{
    dup2(fileno(output), STDOUT_FILENO);
    dup2(fileno(output), STDERR_FILENO);
    alarm(options->timeout_s);
    atexit(require_finished);
    crash_watch(report_crash);
    test_server_open(&(test_server_options){ options->code, folder, options->seed },
                     &tests.items[current]);
    tests.items[current].run();
    test_clients_destroy();
    test_server_close();
    has_finished = true;
    exit(EXIT_SUCCESS);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* Returns the child's status. */
static int run_isolated(const test_run_options *options, FILE *output)
{
    char folder[PATH_MAX];
    size_t length = sizeof folder - sizeof "/tickwire-test-XXXXXX";
    if (uv_os_tmpdir(folder, &length) != 0)
        test_fail("the path of the temporary folder is too long");
    memcpy(folder + length, "/tickwire-test-XXXXXX", sizeof "/tickwire-test-XXXXXX");
    if (!mkdtemp(folder))
        test_fail("cannot make %s: %s", folder, strerror(errno));

    int status = 0;
    pid_t child = fork();
    if (child == 0)
        run_in_child(options, folder, output);
    if (child < 0 || waitpid(child, &status, 0) < 0)
        test_fail("cannot run a test: %s", strerror(errno));
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return status;
}

/* In TAP, a # would start a directive such as SKIP. */
static void print_result(uint32_t number, const char *name, bool passed)
{
    char printable[256];
    text_copy_printable(printable, sizeof printable, name, strlen(name));
    printf("%s %u - ", passed ? "ok" : "not ok", number);
    for (const char *at = printable; *at; at++)
        printf(*at == '#' || *at == '\\' ? "\\%c" : "%c", *at);
    putchar('\n');
}

static void print_as_comments(FILE *output)
{
    char *line = NULL;
    rewind(output);
    for (size_t capacity = 0; getline(&line, &capacity, output) > 0;)
        printf("# %.*s\n", (int)strcspn(line, "\n"), line);
    free(line);
}

static bool run_current(const test_run_options *options, uint32_t number)
{
    FILE *output = tmpfile();
    if (!output)
        test_fail("cannot make a temporary file: %s", strerror(errno));
    int status = run_isolated(options, output);
    print_result(number, tests.items[current].name, status == 0);
    if (status || options->verbose)
        print_as_comments(output);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        printf("# it took more than %u s; see --timeout\n", options->timeout_s);
    else if (WIFSIGNALED(status))
        printf("# it was ended by a signal: %s\n", strsignal(WTERMSIG(status)));
    fclose(output);
    return status == 0;
}

bool test_list_run(const test_run_options *options)
{
    uint32_t run = 0, failed = 0;
    puts("TAP version 13");
    for (current = 0; current < tests.count; current++)
        if (!options->filter || strstr(tests.items[current].name, options->filter))
            failed += !run_current(options, ++run);
    if (run)
        printf("1..%u\n# %u passed, %u failed\n", run, run - failed, failed);
    else
        puts(tests.count ? "Bail out! No test matches --filter"
                         : "Bail out! The file has no tests");
    return run && !failed;
}
