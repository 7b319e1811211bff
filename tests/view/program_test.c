#include "tests/support/await.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tools/view/canvas.h"

#include <SDL_image.h>
#include <unistd.h>

static process server, view;

static void start(void)
{
    scratch_enter();
    setenv("SDL_VIDEODRIVER", "dummy", 1);
    START_DAEMON(&server, "--set=enemies=0", "--set=coins=2000");
}

static void finish(void)
{
    if (server.pid)
        process_stop(&server);
    scratch_remove();
}

TestSuite(program, .init = start, .fini = finish);

static int count_pixels(const SDL_Surface *image, colour tint)
{
    SDL_Color wanted = colour_parts(tint);
    int count = 0;
    for (int y = 0; y < image->h; y++)
        for (int x = 0; x < image->w; x++)
            count += memcmp((char *)image->pixels + y * image->pitch + x * 3, &wanted, 3) == 0;
    return count;
}

Test(program, a_screenshot_shows_the_world)
{
    START(&view, "tickwire-view", server.address, "--duration=1", "--screenshot=shot.png",
          "--width=800", "--height=600");
    cr_assert_eq(process_wait(&view), 0, "%s", process_log(&view));
    SDL_Surface *image = IMG_Load("shot.png");
    cr_assert(image && image->w == 800 && image->h == 600 && image->format->BytesPerPixel == 3);
    cr_assert_gt(count_pixels(image, GOLD), 200, "the coins are missing");
    SDL_FreeSurface(image);
}

Test(program, a_screenshot_that_cannot_be_written_is_a_failure)
{
    START(&view, "tickwire-view", server.address, "--duration=0.1", "--screenshot=no/shot.png");
    process_expect_failure(&view, 1, "no/shot.png");
}

Test(program, it_needs_no_standard_descriptors)
{
    view = (process){ .err = tmpfile(), .pid = fork() };
    if (view.pid == 0) {
        for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
            close(descriptor);
        execl(PROGRAMS_FOLDER "/tickwire-view", "tickwire-view", server.address, "--duration=0.1",
              "--screenshot=shot.png", NULL);
        _exit(127);
    }
    cr_assert_eq(process_wait(&view), 0);
    cr_assert(file_exists("shot.png"));
}

Test(program, without_a_display_it_needs_a_duration)
{
    START(&view, "tickwire-view", server.address);
    process_expect_failure(&view, 1, "there is no display");
}

Test(program, a_refusal_is_printed)
{
    START(&view, "tickwire-view", server.address, "--duration=1", "--session=a/b");
    process_expect_failure(&view, 1, "session");
}

Test(program, it_says_why_the_game_ended)
{
    START(&view, "tickwire-view", server.address, "--duration=100");
    AWAIT(strstr(process_log(&server), "joined"), (void)0);
    process_stop(&server);
    process_expect_failure(&view, 1, "shutting down");
}
