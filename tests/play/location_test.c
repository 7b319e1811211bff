/* Another thread may ask where a session is at any moment, even while its world is replaced. */
#include "server/ecs/host.h"
#include "server/session/session.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <sched.h>

static const tw_component Mark_component = { TW_TAG(Mark) };

static const char *const PLACES[] = {
    "outside a tick",
    "in the callback setup",
    "in the callback start",
    "in an observer of Mark, in the callback start",
    "in a tick but in no system",
    "in the system mark",
    "in an observer of Mark, in the system mark",
    "in the callback stop",
    "in an observer of Mark, in a tick but in no system", /* both ended while it was reading */
};

static location_stack location;
static _Atomic uint32_t places_seen;
static _Atomic bool finished;

static void *read_until_finished(void *unexpected)
{
    while (!finished) {
        location_text where = location_describe(&location, ECS_ANY_JOB);
        size_t i = 0;
        while (i < COUNT_OF(PLACES) && strcmp(where.text, PLACES[i]) != 0)
            i++;
        if (i == COUNT_OF(PLACES))
            *(location_text *)unexpected = where;
        places_seen |= 1U << i;
    }
    return NULL;
}

/* Only the first world waits, so that the reader races with all the others. */
static void await_reader_in(const char *place)
{
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        while (strcmp(PLACES[i], place) == 0 && !(places_seen & 1U << i))
            sched_yield();
}

static void mark(tw_chunk *chunk)
{
    await_reader_in("in the system mark");
    tw_spawn(chunk->world, TW_WITH_TAG(Mark));
}

static void on_mark(const tw_notice *notice)
{
    await_reader_in(tw_world_tick(notice->world) ? "in an observer of Mark, in the system mark"
                                                 : "in an observer of Mark, in the callback start");
}

static void setup(tw_world *world)
{
    await_reader_in("in the callback setup");
    tw_system_add(world, mark);
    tw_observe(world, .component = &Mark_component, .on_add = on_mark);
}

static void start(tw_world *world)
{
    await_reader_in("in the callback start");
    tw_spawn(world, TW_WITH_TAG(Mark));
}

static void stop(tw_world *world)
{
    (void)world;
    await_reader_in("in the callback stop");
}

Test(location, a_reader_sees_only_whole_names_while_worlds_come_and_go)
{
    const tw_game game = { .description_size = sizeof game,
                           .name = "located",
                           .components = TW_COMPONENTS(&Mark_component),
                           .setup = setup,
                           .start = start,
                           .stop = stop };
    location_text unexpected = { "" };
    pthread_t reader;
    cr_assert_eq(pthread_create(&reader, NULL, read_until_finished, &unexpected), 0);
    message_batch outbox = { 0 };
    error problem;
    for (int i = 0; i < 100; i++) {
        session *made =
            session_create(&(session_config){ .game = &game, .location = &location }, &problem);
        cr_assert(made, "%s", problem.text);
        location_enter(&location, &(location_scope){ .world = session_world(made) });
        cr_assert(session_tick(made, 0, &(message_batch){ 0 }, &outbox, &problem));
        session_destroy(made);
        location_leave(&location);
    }
    finished = true;
    pthread_join(reader, NULL);
    message_batch_free(&outbox);
    cr_assert_str_empty(unexpected.text);
}
