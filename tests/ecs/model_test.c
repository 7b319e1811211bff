/* Seeded random operations, immediate and deferred, on a world and on plain arrays side by side. */
#include "common/base/random.h"
#include "server/ecs/host.h"
#include "tests/ecs/suite.h"

enum { SLOTS = 48, COMPONENTS = 5, RELATIONS = 5, READERS = 2, INDICES = 256, CHILD_OF = 0 };

/* Criterion reports every assertion, which is too slow for millions. */
#define REQUIRE(condition)                                                                \
    do {                                                                                  \
        if (!(condition))                                                                 \
            cr_assert_fail("seed %u, round %u: %s", model.seed, model.round, #condition); \
    } while (0)

typedef struct model_entity {
    tw_entity id; /* kept after death, to try as a stale id */
    bool alive;
    bool despawn_pending; /* dead here, and in the world at the next sync point */
    bool has[COMPONENTS];
    int32_t points[COMPONENTS];
    bool unread[READERS][COMPONENTS];
    bool changed; /* its Health or Poison, since the changed query ran */
    bool pairs[RELATIONS][SLOTS];
    bool visited;
} model_entity;

static struct {
    uint32_t seed, round;
    uint64_t random;
    model_entity entities[SLOTS];
    bool deferring, expects_error;
    bool observed[INDICES][COMPONENTS];
    bool observed_pairs[INDICES][RELATIONS][INDICES];
    ecs_change_log *change_logs[READERS];
} model;

static const tw_relation *const relations[RELATIONS] = { &tw_child_of, &Follows, &Likes, &InCell,
                                                         &InTeam };

static uint32_t below(uint32_t count)
{
    return random_below(&model.random, count);
}

/* Each of these components that has a size starts with its points. */
static const tw_component *component(uint32_t number)
{
    return ecs_component_at(world, number);
}

static int32_t points_at(const void *values, uint32_t number, uint32_t position)
{
    uint32_t size = component(number)->size;
    return size ? *(const int32_t *)((const char *)values + position * size) : 0;
}

static model_entity *model_of(tw_entity id)
{
    model_entity *found = model.entities;
    while (found < model.entities + SLOTS - 1 && found->id != id)
        found++;
    REQUIRE(found->id == id && found->alive);
    return found;
}

static void model_write(model_entity *subject, uint32_t number, int32_t points)
{
    subject->has[number] = true;
    subject->points[number] = component(number)->size ? points : 0;
    subject->changed |= number <= 1;
    for (uint32_t reader = 0; reader < READERS; reader++)
        subject->unread[reader][number] = true;
}

static void model_despawn(model_entity *subject)
{
    *subject = (model_entity){ .id = subject->id, .despawn_pending = model.deferring };
    for (model_entity *other = model.entities; other < model.entities + SLOTS; other++) {
        if (other->pairs[CHILD_OF][subject - model.entities])
            model_despawn(other);
        for (uint32_t r = 0; r < RELATIONS; r++)
            other->pairs[r][subject - model.entities] = false;
    }
}

static bool descends_from(const model_entity *subject, const model_entity *ancestor)
{
    for (uint32_t i = 0; subject != ancestor && i < SLOTS; i++)
        if (subject->pairs[CHILD_OF][i])
            return descends_from(&model.entities[i], ancestor);
    return subject == ancestor;
}

static void spawn(model_entity *subject)
{
    Wide values[COMPONENTS];
    tw_part parts[COMPONENTS + 1] = { { 0 } };
    uint32_t count = 0;
    uint32_t first = below(COMPONENTS);
    *subject = (model_entity){ .alive = true };
    for (uint32_t i = 0; i < COMPONENTS; i++) {
        uint32_t number = (first + i) % COMPONENTS;
        if (below(2))
            continue;
        values[i] = (Wide){ .points = (int32_t)below(3) * (int32_t)below(1000) };
        parts[count++] = (tw_part){ component(number), values[i].points ? &values[i] : NULL };
        model_write(subject, number, values[i].points);
    }
    if (below(2))
        subject->id = tw_entity_spawn(world, parts);
    else
        REQUIRE(tw_spawn_many(world, parts, 1, &subject->id));
    REQUIRE(tw_alive(world, subject->id) && ecs_index(subject->id) < INDICES);
}

static void change_component(model_entity *subject, uint32_t number)
{
    Wide value = { .points = (int32_t)below(1000) };
    uint32_t choice = below(4);
    if (choice == 0) {
        REQUIRE(tw_component_add(world, subject->id, component(number)));
        if (subject->alive && !subject->has[number])
            model_write(subject, number, 0);
    } else if (choice == 1) {
        REQUIRE(tw_component_set(world, subject->id, component(number), &value));
        if (subject->alive)
            model_write(subject, number, value.points);
    } else if (choice == 2) {
        REQUIRE(tw_component_remove(world, subject->id, component(number)));
        subject->has[number] = false;
    } else if (!model.deferring && subject->has[number] && component(number)->size) {
        *(int32_t *)tw_component_get_mut(world, subject->id, component(number)) = value.points;
        model_write(subject, number, value.points);
    }
}

static void add_pair(model_entity *subject, uint32_t r, model_entity *target)
{
    bool cycle = r == CHILD_OF && subject->alive && descends_from(target, subject);
    REQUIRE(tw_pair_add(world, subject->id, relations[r], target->id) ==
            (!cycle || model.deferring));
    model.expects_error |= cycle;
    if (subject->alive && !target->alive && r == CHILD_OF)
        model_despawn(subject);
    if (cycle || !subject->alive || !target->alive)
        return;
    if (relations[r]->exclusive)
        memset(subject->pairs[r], 0, sizeof subject->pairs[r]);
    subject->pairs[r][target - model.entities] = true;
}

static void change_pair(model_entity *subject, uint32_t r)
{
    model_entity *target = &model.entities[below(below(2) ? 6 : SLOTS)];
    uint32_t choice = below(8);
    if (!target->alive && !target->despawn_pending)
        return;
    if (choice == 0) {
        REQUIRE(tw_pair_remove(world, subject->id, relations[r], 0));
        memset(subject->pairs[r], 0, sizeof subject->pairs[r]);
    } else if (choice <= 2) {
        REQUIRE(tw_pair_remove(world, subject->id, relations[r], target->id));
        subject->pairs[r][target - model.entities] = false;
    } else {
        add_pair(subject, r, target);
    }
}

static void operate(void)
{
    /* A few busy entities, so that one batch often touches the same thing twice. */
    model_entity *subject = &model.entities[below(2) ? SLOTS - 1 - below(3) : below(SLOTS)];
    uint32_t choice = below(20);
    if (!subject->alive && !subject->despawn_pending) {
        REQUIRE(!tw_alive(world, subject->id));
        spawn(subject);
    } else if (choice == 0) {
        REQUIRE(tw_despawn(world, subject->id));
        model_despawn(subject);
    } else if (choice < 13) {
        change_component(subject, below(COMPONENTS));
    } else {
        change_pair(subject, below(RELATIONS));
    }
}

static void operate_deferred(tw_chunk *chunk)
{
    (void)chunk;
    for (uint32_t count = model.deferring ? below(40) : 0; count > 0; count--)
        operate();
}

static bool *observation(const tw_notice *notice)
{
    uint32_t index = ecs_index(notice->entity);
    REQUIRE(tw_alive(world, notice->entity));
    if (notice->component) {
        REQUIRE(notice->value == tw_component_get(world, notice->entity, notice->component));
        return &model.observed[index][ecs_number(world, notice->component)];
    }
    ptrdiff_t r = (const tw_relation *const *)notice->context - relations;
    REQUIRE(tw_pair_has(world, notice->entity, relations[r], notice->target));
    return &model.observed_pairs[index][r][ecs_index(notice->target)];
}

static void on_add(const tw_notice *notice)
{
    REQUIRE(!*observation(notice));
    *observation(notice) = true;
}

static void on_remove(const tw_notice *notice)
{
    REQUIRE(*observation(notice));
    *observation(notice) = false;
}

static void check_pairs(const model_entity *subject, uint32_t r)
{
    tw_entity listed[SLOTS];
    uint32_t targets = 0;
    uint32_t sources = 0;
    for (uint32_t i = 0; i < SLOTS; i++) {
        const model_entity *other = &model.entities[i];
        bool paired = subject->pairs[r][i];
        targets += paired;
        sources += other->pairs[r][subject - model.entities];
        if (other->alive)
            REQUIRE(model.observed_pairs[ecs_index(subject->id)][r][ecs_index(other->id)] ==
                    paired);
    }
    REQUIRE(tw_pair_targets(world, subject->id, relations[r], listed, SLOTS) == targets);
    for (uint32_t i = 0; i < targets; i++)
        REQUIRE(subject->pairs[r][model_of(listed[i]) - model.entities]);
    REQUIRE(tw_pair_sources(world, relations[r], subject->id, listed, SLOTS) == sources);
    for (uint32_t i = 0; i < sources; i++)
        REQUIRE(model_of(listed[i])->pairs[r][subject - model.entities]);
}

static void check_component(uint32_t number)
{
    uint32_t holders = 0;
    tw_entity holder = 0;
    for (const model_entity *subject = model.entities; subject < model.entities + SLOTS;
         subject++) {
        const void *value = ecs_get(world, subject->id, number);
        REQUIRE(!!value == subject->has[number]);
        REQUIRE(!subject->alive ||
                model.observed[ecs_index(subject->id)][number] == subject->has[number]);
        if (!value)
            continue;
        REQUIRE(points_at(value, number, 0) == subject->points[number]);
        REQUIRE((uintptr_t)value % component(number)->alignment == 0);
        holders++;
        holder = subject->id;
    }
    REQUIRE(tw_component_count(world, component(number)) == holders);
    REQUIRE(tw_component_single(world, component(number)) == (holders == 1 ? holder : 0));
}

static void check_state(void)
{
    uint32_t alive = 0;
    ecs_validate(world);
    for (model_entity *subject = model.entities; subject < model.entities + SLOTS; subject++) {
        subject->despawn_pending = false;
        alive += subject->alive;
        REQUIRE(tw_alive(world, subject->id) == subject->alive);
        if (subject->alive)
            check_pairs(subject, model.round % RELATIONS);
    }
    REQUIRE(ecs_entity_count(world) == alive);
    for (uint32_t number = 0; number < COMPONENTS; number++)
        check_component(number);
    REQUIRE(!!tw_world_error(world) == model.expects_error);
    model.expects_error = false;
}

static void read_change_log(void *context, uint32_t number, const tw_entity *entities,
                            const void *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        model_entity *subject = model_of(entities[i]);
        bool *unread = &subject->unread[*(uint32_t *)context][number];
        REQUIRE(*unread && subject->has[number] &&
                points_at(values, number, i) == subject->points[number]);
        *unread = false;
    }
}

static void check_change_log(uint32_t reader)
{
    ecs_change_log_read(model.change_logs[reader], read_change_log, &reader);
    for (const model_entity *subject = model.entities; subject < model.entities + SLOTS; subject++)
        for (uint32_t number = 0; number < COMPONENTS; number++)
            REQUIRE(!subject->has[number] || !subject->unread[reader][number]);
}

static bool has_pair(const model_entity *subject, const tw_relation *relation,
                     const model_entity *target)
{
    uint32_t r = 0;
    while (r < RELATIONS - 1 && relations[r] != relation)
        r++;
    return target ? subject->pairs[r][target - model.entities]
                  : !!memchr(subject->pairs[r], true, SLOTS);
}

static bool satisfies(const model_entity *subject, const tw_term *term, const model_entity *target)
{
    if (term->kind == TW_TERM_PAIR || term->kind == TW_TERM_NO_PAIR)
        return has_pair(subject, term->subject, target) == (term->kind == TW_TERM_PAIR);
    bool has = subject->has[ecs_number(world, term->subject)];
    if (term->kind == TW_TERM_MAY_READ || term->kind == TW_TERM_MAY_WRITE)
        return true;
    if (term->kind == TW_TERM_CHANGED)
        return has && subject->changed;
    return has != (term->kind == TW_TERM_WITHOUT);
}

static void visit_term(tw_chunk *chunk, const tw_term *term)
{
    uint32_t number = ecs_number(world, term->subject);
    uint32_t size = component(number)->size;
    bool writes = (term->kind == TW_TERM_WRITE || term->kind == TW_TERM_MAY_WRITE) && below(2);
    char *written = writes ? tw_chunk_write(chunk, term->subject) : NULL;
    const void *values = tw_chunk_read(chunk, term->subject);
    for (uint32_t i = 0; i < chunk->count; i++) {
        model_entity *subject = model_of(chunk->entities[i]);
        REQUIRE(!!values == subject->has[number]);
        REQUIRE(!values || points_at(values, number, i) == subject->points[number]);
        if (written)
            model_write(subject, number, size ? ++*(int32_t *)(written + i * size) : 0);
    }
}

static void visit(tw_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        model_entity *subject = model_of(chunk->entities[i]);
        REQUIRE(!subject->visited);
        subject->visited = true;
    }
    for (const tw_term *term = chunk->context; term->kind; term++)
        if (term->kind <= TW_TERM_MAY_WRITE || term->kind == TW_TERM_CHANGED)
            visit_term(chunk, term);
}

static void check_query(tw_term *terms, const model_entity *target)
{
    bool expected[SLOTS];
    for (uint32_t i = 0; i < SLOTS; i++) {
        expected[i] = model.entities[i].alive;
        for (const tw_term *term = terms; term->kind; term++)
            expected[i] &= satisfies(&model.entities[i], term, target);
        model.entities[i].visited = false;
    }
    REQUIRE(tw_each(world, .terms = terms, .run = visit, .context = terms,
                    .target = target ? target->id : 0));
    for (uint32_t i = 0; i < SLOTS; i++)
        REQUIRE(model.entities[i].visited == expected[i]);
}

static void check_random_query(void)
{
    tw_term terms[5] = { { 0 } };
    uint32_t count = 0;
    const model_entity *target = NULL;
    if (below(2)) {
        terms[count++] = (tw_term){ relations[below(RELATIONS)], TW_TERM_PAIR + below(4) / 3 };
        target = &model.entities[below(6)];
        if (!target->alive || terms[0].kind != TW_TERM_PAIR || !below(3))
            target = NULL;
    }
    for (uint32_t more = below(3) + !count; more > 0; more--)
        terms[count++] = (tw_term){ component(below(COMPONENTS)), 1 + below(TW_TERM_WITHOUT) };
    check_query(terms, target);
}

static void check_changed_query(void)
{
    tw_term terms[] = { TW_CHANGED(Health), TW_CHANGED(Poison), TW_WRITE(Health), { 0 } };
    check_query(terms, NULL);
    for (uint32_t i = 0; i < SLOTS; i++)
        model.entities[i].changed = false;
}

static void start(uint32_t seed)
{
    memset(&model, 0, sizeof model);
    model.random = model.seed = seed;
    for (uint32_t i = 0; i < COMPONENTS; i++)
        tw_observe(world, .component = component(i), .on_add = on_add, .on_remove = on_remove);
    for (uint32_t i = 0; i < RELATIONS; i++)
        tw_observe(world, .relation = relations[i], .on_add = on_add, .on_remove = on_remove,
                   .context = (void *)&relations[i]);
    for (uint32_t reader = 0; reader < READERS; reader++)
        model.change_logs[reader] =
            ecs_change_log_open(world, (uint32_t[]){ 0, 1, 2, 3, 4 }, COMPONENTS);
    tw_system_add(world, operate_deferred);
}

static void play_round(void)
{
    for (uint32_t count = below(10); count > 0; count--)
        operate();
    check_state();
    model.deferring = true;
    REQUIRE(tw_world_step(world));
    model.deferring = false;
    check_state();

    for (uint32_t i = 0; i < 4; i++)
        check_random_query();
    if (!below(3))
        check_changed_query();
    if (!below(2))
        check_change_log(below(READERS));
    /* Long enough for empty tables to be swept away. */
    for (uint32_t idle = below(30) ? 0 : 520; idle > 0; idle--)
        tw_world_step(world);
}

Test(model, random_operations_agree_with_plain_arrays)
{
    for (uint32_t seed = 1; seed <= 20; seed++) {
        suite_open();
        start(seed);
        for (; model.round < 300; model.round++)
            play_round();
        suite_close();
    }
}
