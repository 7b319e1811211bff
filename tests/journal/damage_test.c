/* Journals that are torn, damaged or foreign, and a disk that is full. */
#include "server/journal/contents.h"
#include "tests/journal/fixture.h"

#include <sys/resource.h>
#include <unistd.h>

TestSuite(damage, .init = scratch_enter, .fini = scratch_remove);

static uint8_t bytes[4 << 20];
static size_t size, last_steps[3]; /* offsets, the newest first */
static uint64_t saved_tick, last_tick;

static void read_journal(void)
{
    size = file_read(newest_journal(), bytes, sizeof bytes);
    journal_reader reader;
    cr_assert(journal_reader_open(&reader, bytes, size, &(error){ 0 }));
    journal_record record;
    for (size_t at = reader.offset; journal_read(&reader, &record) == JOURNAL_RECORD;
         at = reader.offset) {
        memmove(last_steps + 1, last_steps, sizeof last_steps - sizeof *last_steps);
        last_steps[0] = at;
    }
}

static void write_journal(void)
{
    FILE *file = fopen(newest_journal(), "wb");
    cr_assert(fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* Leaves a save, and one file of journal with ten ticks after it. */
static void play_and_kill(void)
{
    tally_start("tally");
    api(200, "POST " DEFAULT "/step {'ticks':5}");
    api(200, "POST " DEFAULT "/save");
    api(200, "GET " DEFAULT);
    saved_tick = (uint64_t)answer_number("tick");
    last_tick = saved_tick + 10;
    api(200, "POST " DEFAULT "/step {'ticks':10}");
    AWAIT(journal_file_count() == 1, nap());
    process_kill(&tickwired);
    read_journal();
}

static void expect_recovery(uint64_t tick, bool is_partial)
{
    write_journal();
    tally_start("tally");
    cr_assert_eq(recovered_tick("default"), tick, "%s", tickwired.text);
    cr_assert_eq(metric("tickwire_partial_recoveries_total"), is_partial);
    tally_stop();
}

static void expect_save(const char *cause, const char *kept)
{
    tally_start("tally");
    char restored[64];
    snprintf(restored, sizeof restored, "restored at tick %lu\n", (unsigned long)saved_tick);
    assert_contains(process_log(&tickwired), restored);
    assert_contains(tickwired.text, cause);
    cr_assert(file_exists(kept));
    tally_stop();
}

Test(damage, a_torn_step_was_seen_by_nobody)
{
    play_and_kill();
    memset(bytes + last_steps[0] + 9, 0, size - last_steps[0] - 9);
    expect_recovery(last_tick - 1, false);
}

Test(damage, a_file_that_is_cut_is_used_as_far_as_it_goes)
{
    play_and_kill();
    size = last_steps[1] + 9;
    expect_recovery(last_tick - 2, true);
}

Test(damage, a_damaged_step_ends_the_replay)
{
    play_and_kill();
    bytes[last_steps[2] + 7] ^= 1;
    expect_recovery(last_tick - 3, true);
    cr_assert(file_exists("state/default.journal-damaged"));
}

Test(damage, after_a_power_cut_clients_may_have_seen_more)
{
    play_and_kill();
    journal_contents contents;
    cr_assert_eq(journal_contents_read(&contents, (journal_bytes){ bytes, size }, &(error){ 0 }),
                 CONTENTS_VALID);
    contents.header.boot ^= 1;
    control_writer header = { 0 };
    journal_header_write(&contents.header, &header);
    journal_write_record(bytes + JOURNAL_PREAMBLE_BYTES, &contents.steps.key, JOURNAL_HEADER,
                         &(journal_bytes){ header.bytes.items, header.bytes.count }, 1);
    control_writer_free(&header);
    journal_contents_free(&contents);
    expect_recovery(last_tick, true);
}

Test(damage, a_file_that_never_began_is_passed_over)
{
    play_and_kill();
    FILE *file = fopen("state/default.journal/900", "wb");
    cr_assert(fwrite(bytes, 1, 200, file) == 200 && fclose(file) == 0);
    cr_assert_eq(truncate("state/default.journal/900", 1 << 16), 0);
    tally_start("tally");
    cr_assert_eq(recovered_tick("default"), last_tick);
    AWAIT(journal_file_count() == 1, nap());
    tally_stop();
}

Test(damage, a_damaged_checkpoint_leaves_the_save)
{
    play_and_kill();
    bytes[200] ^= 1;
    write_journal();
    expect_save("before its first step", "state/default.journal-damaged");
}

Test(damage, a_damaged_save_leaves_the_journal)
{
    play_and_kill();
    file_write("state/default.save", "garbage");
    expect_recovery(last_tick, false);
}

Test(damage, a_later_version_leaves_the_save)
{
    play_and_kill();
    bytes[8] = 2;
    write_journal();
    expect_save("it is a journal of version 2", "state/default.journal-foreign");
}

Test(damage, a_save_that_an_operator_puts_back_wins)
{
    play_and_kill();
    file_copy("state/default.save", "backup");
    tally_start("tally");
    tally_stop();
    file_copy("backup", "state/default.save");
    expect_save("it does not follow the session's save", "state/default.journal-foreign");
}

static void limit_files(rlim_t most)
{
    cr_assert_eq(
        prlimit(tickwired.pid, RLIMIT_FSIZE, &(struct rlimit){ most, RLIM_INFINITY }, NULL), 0);
}

/* A journal's first 64 KiB are allocated together. The save is far smaller. */
Test(damage, a_full_disk_stops_the_journal_until_a_save_finds_room)
{
    tally_start("tally");
    tally_player *ann = tally_join(NULL, "ann");
    expect_all_pings_heard(ann);
    limit_files(60000);
    api(200, "POST /v1/reload");
    tickwired_await_log("session default runs on without its journal: cannot write");
    cr_assert_eq(metric("tickwire_sessions_without_journal"), 1);
    expect_beats(ann);
    api(200, "POST " DEFAULT "/save");

    limit_files(RLIM_INFINITY);
    api(200, "POST " DEFAULT "/save");
    AWAIT(metric("tickwire_sessions_without_journal") == 0, tally_poll());
    process_kill(&tickwired);
    tally_start("tally");
    expect_beats(ann);
    tally_stop();
}

/* A write past the end of a mapped file fails as one to a bad or full disk does: with SIGBUS. */
Test(damage, a_write_that_fails_under_the_mapping_stops_only_the_journal)
{
    tally_start("tally");
    tally_player *ann = tally_join(NULL, "ann");
    expect_beats(ann);
    cr_assert_eq(truncate(newest_journal(), 0), 0);
    tickwired_await_log("runs on without its journal: cannot write default.journal/");
    expect_beats(ann);
    api(200, "POST " DEFAULT "/save");
    AWAIT(metric("tickwire_sessions_without_journal") == 0, tally_poll());
    tally_stop();
}

Test(damage, a_journal_that_a_recovered_session_ran_on_without_is_known_to_be_behind)
{
    play_and_kill();
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 60000, RLIM_INFINITY });
    tally_start("tally");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY });
    tickwired_await_log("runs on without its journal");
    process_kill(&tickwired);
    read_journal();
    expect_recovery(last_tick, true);
}
