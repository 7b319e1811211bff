/* Links both static libraries into a program that defines a session function of its own, and
 * symbols with the same names as the libraries' internal ones. */
#include "expect.h"

#include <string.h>
#include <tickwire/client.h>
#include <tickwire/game.h>

int error_set, session_of, ecs_host, layout_build;

static const char *logged = "";

void tw_log(tw_world *world, const char *text)
{
    (void)world;
    logged = text;
}

static void greet(tw_chunk *chunk)
{
    tw_log(chunk->world, "hello");
}

int main(void)
{
    const tw_component *const components[] = { &tw_player_component, NULL };
    tw_world *world = tw_world_create(&(tw_world_options){ .components = components }, NULL, 0);
    EXPECT(world);
    EXPECT(tw_entity_spawn(world, TW_PARTS(TW_WITH(tw_player, .name = "ann"))));
    EXPECT(tw_system_add(world, greet, .terms = TW_TERMS(TW_HAS(tw_player))));
    EXPECT(tw_world_step(world));
    EXPECT(strcmp(logged, "hello") == 0 && !tw_world_error(world));
    tw_world_destroy(world);

    tw_client *client = tw_client_connect(&(tw_client_options){ .address = "127.0.0.1:0" });
    EXPECT(tw_client_poll(client, 0) == TW_CLOSED);
    tw_client_destroy(client);
    return 0;
}
