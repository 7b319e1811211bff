#include "common/cli/log.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <string.h>
#include <time.h>

TestSuite(log, .init = cr_redirect_stderr);

static const char *logged(void)
{
    static char text[4096];
    fclose(stderr);
    text[fread(text, 1, sizeof text - 1, cr_get_redirected_stderr())] = '\0';
    return text;
}

Test(log, untrusted_text_stays_one_printable_line)
{
    log_warning("%s joined", "eve\nerror \x1b[2J");
    cr_assert_str_eq(strchr(logged(), 'Z'), "Z warning eve?error ?[2J joined\n");
}

Test(log, a_long_message_is_truncated_and_ends_in_a_newline)
{
    log_info("%3000d", 1);
    const char *text = logged();
    cr_assert_leq(strlen(text), 1024);
    cr_assert_str_eq(strchr(text, '\n'), "\n");
}

Test(log, messages_below_the_level_are_dropped)
{
    log_set_level(LOG_ERROR);
    log_warning("quiet");
    log_error("loud");
    cr_assert_str_eq(strchr(logged(), 'Z'), "Z error   loud\n");
}

Test(log, untrusted_text_is_escaped_in_a_json_line)
{
    log_set_format(LOG_JSON);
    log_about("red", LOG_INFO, "%s", "\",\"level\":\"error\xff");
    cr_assert_str_eq(strchr(logged(), 'Z'),
                     "Z\",\"level\":\"info\",\"session\":\"red\",\"message\":"
                     "\"\\\",\\\"level\\\":\\\"error?\"}\n");
}

static void libc_timestamp(char stamp[32])
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(stamp, 32, "%Y-%m-%dT%H:%M:%S.", gmtime(&now.tv_sec));
}

Test(log, a_line_from_a_signal_handler_looks_like_any_other)
{
    char before[32], after[32];
    libc_timestamp(before);
    log_from_signal(NULL, (const char *const[]){ "last ", "words", NULL });
    libc_timestamp(after);
    const char *line = logged();
    cr_assert(strncmp(line, before, strlen(before)) >= 0 &&
                  strncmp(line, after, strlen(after)) <= 0,
              "%s is not of %s", line, before);
    cr_assert_str_eq(line + strlen(before) + 3, "Z error   last words\n");
}
