/* Runs a fuzz target without libFuzzer: replay_NAME SEEDS [CORPUS]. It writes the target's seeds to
 * the first folder and runs them, and then runs each file of the second. */
#define _POSIX_C_SOURCE 200809L
#include "tests/fuzz/target.h"

#include <glob.h>
#include <limits.h>
#include <sys/stat.h>

static const char *seed_folder;
static unsigned seed_count;

static void write_and_run_seed(const void *data, size_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed_%u", seed_folder, seed_count++);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);

    puts(path);
    uint64_t accepted = target_accepted;
    LLVMFuzzerTestOneInput(data, size);
    REQUIRE(target_accepted > accepted);
}

static void replay(const char *path)
{
    static uint8_t data[1 << 20];
    puts(path);
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    size_t size = fread(data, 1, sizeof data, file);
    REQUIRE(feof(file) && fclose(file) == 0);
    LLVMFuzzerTestOneInput(data, size);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3) {
        fprintf(stderr, "Usage: %s SEEDS [CORPUS]\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    seed_folder = argv[1];
    mkdir(seed_folder, 0777);
    target_make_seeds(write_and_run_seed);
    if (argc == 2)
        return 0;

    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", argv[2]);
    glob_t found;
    REQUIRE(glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        replay(found.gl_pathv[i]);
    globfree(&found);
    return 0;
}
