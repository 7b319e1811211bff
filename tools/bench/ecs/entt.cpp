// EnTT through its registry, twice: with views alone, and with a group that owns both components.
#include "tools/bench/ecs/contender.h"

#include <entt/entity/registry.hpp>

#include <new>

namespace
{

template <int Bit> struct Tag {
};

struct Game : contender_state {
    entt::registry registry;
};

entt::registry &registry_of(contender_state *self)
{
    return static_cast<Game *>(self)->registry;
}

entt::entity *ids_of(contender_state *self)
{
    return static_cast<entt::entity *>(self->ids);
}

template <bool Grouped> auto movers(contender_state *self)
{
    if constexpr (Grouped)
        return registry_of(self).group<Location, Heading>();
    else
        return registry_of(self).view<Location, const Heading>();
}

template <bool Grouped> contender_state *open_game()
{
    Game *self = new (std::nothrow) Game{};
    if (self)
        movers<Grouped>(self);
    return self;
}

void close_game(contender_state *self)
{
    delete static_cast<Game *>(self);
}

void spawn(contender_state *self)
{
    entt::registry &registry = registry_of(self);
    for (uint32_t i = 0; i < self->load.count; i++) {
        entt::entity entity = ids_of(self)[i] = registry.create();
        registry.emplace<Location>(entity, self->load.locations[i]);
        registry.emplace<Heading>(entity, self->load.headings[i]);
    }
}

void spawn_bulk(contender_state *self)
{
    entt::entity *first = ids_of(self), *last = first + self->load.count;
    registry_of(self).create(first, last);
    registry_of(self).insert<Location>(first, last, self->load.locations);
    registry_of(self).insert<Heading>(first, last, self->load.headings);
}

void despawn(contender_state *self)
{
    for (uint32_t i = 0; i < self->load.count; i++)
        registry_of(self).destroy(ids_of(self)[i]);
}

template <int Bit = 0> void fragment(contender_state *self)
{
    for (uint32_t i = 0; i < self->load.count; i++)
        if (i >> Bit & 1)
            registry_of(self).emplace<Tag<Bit>>(ids_of(self)[i]);
    if constexpr (Bit + 1 < FRAGMENTING_TAGS)
        fragment<Bit + 1>(self);
}

template <bool Grouped> void iterate(contender_state *self)
{
    movers<Grouped>(self).each(
        [](Location &location, const Heading &heading) { move_all(&location, &heading, 1); });
}

// EnTT has one kind of storage, so this serves for both of ours.
void add_remove(contender_state *self)
{
    for (uint32_t i = 0; i < self->load.count; i++)
        registry_of(self).emplace<Shield>(ids_of(self)[i], Shield{ 1, 2 });
    for (uint32_t i = 0; i < self->load.count; i++)
        registry_of(self).erase<Shield>(ids_of(self)[i]);
}

void get_random(contender_state *self)
{
    const entt::entity *ids = ids_of(self);
    const workload load = self->load;
    entt::registry &registry = registry_of(self);
    double sum = 0;
    for (uint32_t i = 0; i < load.count; i++)
        sum += registry.get<Location>(ids[load.shuffled[i]]).x;
    self->looked_up = sum;
}

double sum_locations(contender_state *self)
{
    double sum = 0;
    registry_of(self).view<const Location>().each(
        [&sum](const Location &location) { sum += sum_all(&location, 1); });
    return sum;
}

template <bool Grouped> constexpr contender describe()
{
    contender self{ open_game<Grouped>, close_game, {}, sum_locations };
    self.operations[SPAWN] = spawn;
    self.operations[SPAWN_BULK] = spawn_bulk;
    self.operations[DESPAWN] = despawn;
    self.operations[FRAGMENT] = fragment<>;
    self.operations[ITERATE] = iterate<Grouped>;
    self.operations[ADD_REMOVE_TABLE] = add_remove;
    self.operations[ADD_REMOVE_SPARSE] = add_remove;
    self.operations[GET_RANDOM] = get_random;
    return self;
}

} // namespace

const contender entt_view_contender = describe<false>();
const contender entt_group_contender = describe<true>();
