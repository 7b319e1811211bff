#include "server/session/working_sets.h"

#include "server/ecs/host.h"

enum { TICKS_BETWEEN_LISTINGS = 64 };

static void list_for_replication(const session *self, working_set *lines)
{
    working_set_add(lines, self, sizeof *self);
    working_set_add_map(lines, &self->slots.by_connection);
    working_set_add_array(lines, &self->slots.all);
    for (uint32_t i = 0; i < self->slots.all.count && !working_set_is_full(lines); i++)
        working_set_add(lines, self->slots.all.items[i], offsetof(player_slot, link));
    replication_list_working_set(self->replicator, lines);
}

void working_sets_refresh(session *self)
{
    if (self->game_lines.count && self->tick % TICKS_BETWEEN_LISTINGS != 0)
        return;
    self->replication_lines.count = self->game_lines.count = 0;
    list_for_replication(self, &self->replication_lines);
    working_set_add_map(&self->game_lines, &self->slots.by_player);
    ecs_list_working_set(self->world, &self->game_lines);
}
