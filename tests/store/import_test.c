/* What the daemon does with an address of PostgreSQL before it hosts anything. */
#include "tests/store/fixture.h"
#include "tests/support/postgres.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

static process program;

Test(import, a_store_moves_whole_and_only_into_an_empty_one, .fini = store_tear_down)
{
    const char *url = backend_create();
    file_copy(VERSION_1_STORE, "store.sqlite");
    store_set_up_on("sqlite:store.sqlite", 1);
    uint64_t deleted = DO(TW_STORE_PUT, "c", "gone", "1")->version;
    DO(TW_STORE_DELETE, "c", "gone");
    const tw_reply *before = expect_success(TRY(TW_STORE_TOP, "wins"));

    START(&program, "tickwired", "--store", url, "--import", "missing.sqlite");
    process_expect_failure(&program, 1, "cannot import missing.sqlite: No such file");
    START(&program, "tickwired", "--import", "store.sqlite");
    process_expect_failure(&program, 1, "--import needs --store postgresql://");
    START(&program, "tickwired", "--store", url, "--import", ".");
    assert_contains(process_expect_success(&program), "Copied 4 values");
    START(&program, "tickwired", "--store", url, "--import", "sqlite:store.sqlite");
    process_expect_failure(&program, 1, "is not empty");

    store_restart_on(url);
    const tw_reply *after = expect_success(TRY(TW_STORE_TOP, "wins"));
    cr_assert(before->row_count == 3 && after->row_count == 3);
    for (uint32_t i = 0; i < after->row_count; i++) {
        const tw_row *old = before->rows[i], *new = DO(TW_STORE_GET, "wins", after->rows[i]->key);
        cr_assert(!strcmp(old->key, new->key) && !strcmp(old->value, new->value) &&
                  old->version == new->version && old->score == new->score &&new->rank == i + 1);
    }
    cr_assert_str_eq(DO(TW_STORE_GET, "heroes", "zoë")->value, "{\"level\":3}");
    cr_assert_gt(DO(TW_STORE_PUT, "c", "gone", "1")->version, deleted);
}

Test(address, a_refusal_names_its_cause_and_never_the_password)
{
    static const struct {
        const char *option, *start, *cause;
    } mistakes[] = {
        { "--store=", "postgresql://tickwire:sesame", "password authentication failed" },
        { "--store=", "postgres://tickwire:open@sesame", "%40" },
        { "--store=", "postgresql://tickwire:sesame/open", "%2F" },
        { "--store=", "postgresql://tickwire:12/sesame", "%2F" },
        { "--store=", "postgresql://tickwire:sesame%", "%25" },
        { "--store=", "postgre://tickwire:sesame", "expected sqlite:PATH or postgresql://" },
        { "--stor3=", "postgresql://tickwire:sesame", "unknown option --stor3" },
        { "--database=", "postgresql://tickwire:sesame", "unknown option --database" },
        { "", "postgresql://tickwire:sesame", "unexpected argument '...@" },
    };
    const char *server = strchr(postgres_create_database(), '@');
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        char argument[256];
        snprintf(argument, sizeof argument, "%s%s%s", mistakes[i].option, mistakes[i].start,
                 server);
        START(&program, "tickwired", "--check-config", argument);
        cr_assert_neq(process_wait(&program), 0);
        assert_contains(process_log(&program), mistakes[i].cause);
        cr_assert_null(strstr(program.text, "sesame"), "%s", program.text);
    }
}
