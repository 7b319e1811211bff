#include "server/saves/directory.h"
#include "tests/saves/sample.h"
#include "tests/support/await.h"
#include "tests/support/scratch.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static save_directory *saves;
static error problem;

static void begin(void)
{
    scratch_enter();
    saves = save_directory_open("state", &problem);
    cr_assert_not_null(saves, "%s", problem.text);
}

static void finish(void)
{
    save_directory_close(saves);
    scratch_remove();
}

TestSuite(directory, .init = begin, .fini = finish);

static save_bytes bytes_at(int tick)
{
    tw_world *world = sample_empty();
    while (tick--)
        tw_world_step(world);
    save_bytes bytes = sample_capture(world);
    tw_world_destroy(world);
    return bytes;
}

static bool put(const char *name, save_bytes bytes, bool dormant)
{
    bool written = save_directory_write(saves, name, &bytes, dormant, &problem);
    array_free(&bytes);
    return written;
}

/* Zero if there is no save. */
static uint64_t loaded_tick(const char *name)
{
    save found;
    save_directory_result result = save_directory_load(saves, name, &found, listener, &problem);
    cr_assert_neq(result, SAVE_DIRECTORY_FAILED, "%s", problem.text);
    if (result == SAVE_DIRECTORY_NOTHING)
        return 0;
    uint64_t tick = found.tick;
    save_close(&found);
    return tick;
}

static const char *listed(void)
{
    warnings[0] = '\0';
    save_entries entries = { 0 };
    cr_assert(save_directory_list(saves, &entries, &problem));
    for (uint32_t i = 0; i < entries.count; i++)
        if (!entries.items[i].dormant)
            listener.warn(NULL, entries.items[i].name);
    array_free(&entries);
    return warnings;
}

Test(directory, a_damaged_save_is_set_aside_permanently_and_the_previous_one_is_used)
{
    for (int tick = 1; tick <= 3; tick++)
        cr_assert(put("red", bytes_at(tick), false));
    cr_assert_eq(loaded_tick("red"), 3);
    cr_assert_eq(truncate("state/red.save", 50), 0);
    cr_assert_eq(loaded_tick("red"), 2);
    assert_contains(warnings, "red.save is set aside as red.damaged-1: it is cut short");
    cr_assert_str_eq(listed(), "red\n");

    file_write("state/red.previous", "");
    cr_assert_eq(loaded_tick("red"), 0);
    cr_assert(put("red", bytes_at(4), false) && save_directory_erase(saves, "red", &problem));
    cr_assert(file_exists("state/red.damaged-1") && file_exists("state/red.damaged-2"));
    cr_assert(!*listed() && save_directory_count(saves) == 0);
}

Test(directory, a_newer_save_is_set_aside)
{
    save_bytes newer = bytes_at(2);
    strstr((char *)newer.items, "version")[strlen("version")] = SAVE_VERSION + 1;
    cr_assert(put("red", bytes_at(1), false) && put("red", newer, false));
    cr_assert_eq(loaded_tick("red"), 1);
    assert_contains(warnings, "red.save is set aside as red.newer-1: it is of version 3");
}

Test(directory, a_full_disk_loses_no_earlier_save)
{
    cr_assert(put("red", bytes_at(1), false) && put("red", bytes_at(2), false));
    cr_assert_eq(symlink("/dev/full", "state/red.partial"), 0);
    cr_assert_not(put("red", bytes_at(3), false));
    assert_contains(problem.text, "No space left on device");
    cr_assert(loaded_tick("red") == 2 && file_exists("state/red.previous"));
    cr_assert(put("red", bytes_at(4), false) && loaded_tick("red") == 4);
}

Test(directory, a_file_that_cannot_be_read_is_a_failure_and_stays)
{
    save found;
    cr_assert_eq(mkdir("state/red.save", 0700), 0);
    cr_assert_eq(save_directory_load(saves, "red", &found, listener, &problem),
                 SAVE_DIRECTORY_FAILED);
    assert_contains(problem.text, "cannot read red.save");
    cr_assert(file_exists("state/red.save"));
}

Test(directory, a_dormant_session_is_listed_only_once_it_is_loaded)
{
    cr_assert(put("red", bytes_at(1), true) && put("red.save", bytes_at(2), false));
    cr_assert_str_eq(listed(), "red.save\n");
    cr_assert(save_directory_count(saves) == 2 && loaded_tick("red") == 1);
    assert_contains(listed(), "red\n");
}

Test(directory, the_names_of_saves_are_known_without_the_disk)
{
    cr_assert(put("red", bytes_at(1), false) && put("blue", bytes_at(1), false));
    cr_assert_eq(rename("state/blue.save", "state/green.save"), 0);
    cr_assert(save_directory_knows(saves, "blue") && !save_directory_knows(saves, "green"));
    cr_assert(loaded_tick("green") == 1 && save_directory_knows(saves, "green"));

    save_directory_close(saves);
    saves = save_directory_open("state", &problem);
    cr_assert(save_directory_knows(saves, "red") && !save_directory_knows(saves, "blue"));
    cr_assert(save_directory_erase(saves, "red", &problem) && !save_directory_knows(saves, "red"));
}

Test(directory, no_name_leads_out_of_the_directory)
{
    static const char *const names[] = { "../out", "a/b", "..", ".", "", "-rf", "a b", "\xc3\xa9" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_expect_not(put(names[i], bytes_at(1), false), "%s", names[i]);
    cr_assert_not(file_exists("out.save"));
}

Test(directory, a_directory_has_one_user_at_a_time)
{
    cr_assert(put("red", bytes_at(1), false));
    cr_assert_null(save_directory_open("state", &problem));
    assert_contains(problem.text, "another daemon is using the state directory state");
    save_directory_close(saves);
    saves = save_directory_open("state", &problem);
    cr_assert(saves && save_directory_count(saves) == 1);
}
