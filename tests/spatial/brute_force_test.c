/* Every kind of search against a scan of all entities in long double, while they move and die. */
#include "common/base/array.h"
#include "common/base/random.h"
#include "server/spatial/host.h"
#include "tests/ecs/suite.h"

#include <math.h>

enum { COUNT = 400 };

typedef struct {
    double x, y, z;
} Point;

static const tw_field point_fields[] = { { TW_FIELD(Point, x) },
                                         { TW_FIELD(Point, y) },
                                         { TW_FIELD(Point, z) } };
static tw_component Point_component = { TW_COMPONENT(Point, point_fields) };

static uint64_t state;
static bool must_repeat;
static tw_entity entities[COUNT];
static uint32_t hits_by_shape[TW_RAY + 1];

static bool is_3d(void)
{
    return Point_component.field_count == 3;
}

/* Often a whole number, so that points fall on the edges of cells and of searches. */
static double ordinary(double most)
{
    double number = random_between(&state, -most, most);
    return random_below(&state, 2) ? round(number) : number;
}

static double coordinate(bool finite)
{
    static const double odd[] = { 3e9, -3e9, 1e18, -1e160, 1e300, -1e-300, NAN, INFINITY };
    if (random_below(&state, 25))
        return ordinary(is_3d() ? 20 : 60);
    return odd[random_below(&state, finite ? COUNT_OF(odd) - 2 : COUNT_OF(odd))];
}

static void mutate(tw_entity *entity)
{
    Point point = { coordinate(false), coordinate(false), coordinate(false) };
    uint32_t choice = random_below(&state, 10);
    if (!tw_alive(world, *entity))
        *entity = tw_spawn(world, { &Point_component, &point });
    else if (choice == 0)
        tw_despawn(world, *entity);
    else if (choice == 1)
        tw_remove(world, *entity, Point);
    else if (choice == 2)
        tw_add(world, *entity, Enemy);
    else if (choice == 3)
        tw_add(world, *entity, Stunned);
    else if (choice == 4 && tw_has(world, *entity, Point))
        tw_get_mut(world, *entity, Point)->x += 1;
    else
        tw_component_set(world, *entity, &Point_component, &point);
}

static long double norm(const long double v[3])
{
    return sqrtl(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

typedef struct expectation {
    bool surely, maybe; /* they differ within rounding of the edge */
    long double distance;
} expectation;

static expectation expect_for_ray(const tw_search *search, long double offset[3])
{
    long double ray[3] = { search->to[0] - search->at[0], search->to[1] - search->at[1],
                           is_3d() ? search->to[2] - search->at[2] : 0 };
    long double length = norm(ray);
    long double along = (offset[0] * ray[0] + offset[1] * ray[1] + offset[2] * ray[2]) / length;
    along = fminl(fmaxl(along, 0), length);
    for (int axis = 0; axis < 3 && length > 0; axis++)
        offset[axis] -= along * ray[axis] / length;
    long double tolerance = (along + search->radius) * 1e-13;
    return (expectation){ norm(offset) < search->radius - tolerance,
                          norm(offset) <= search->radius + tolerance, along };
}

static double cell_of(double coordinate)
{
    return fmin(fmax(floor(coordinate / 8), -0x1p30), 0x1p30);
}

static expectation expect_for(const tw_search *search, tw_entity entity)
{
    if (!tw_has(world, entity, Point) || entity == search->except ||
        (search->with && !tw_has(world, entity, Enemy)) ||
        (search->without && tw_has(world, entity, Stunned)))
        return (expectation){ 0 };
    const Point *point = tw_get(world, entity, Point);
    const double at[3] = { point->x, point->y, point->z };
    long double offset[3] = { 0 };
    bool inside = true;
    for (uint32_t axis = 0; axis < (is_3d() ? 3U : 2U); axis++) {
        if (!isfinite(at[axis]))
            return (expectation){ 0 };
        offset[axis] = (long double)at[axis] - search->at[axis];
        if (search->shape == TW_BOX)
            inside &= at[axis] >= fmin(search->at[axis], search->to[axis]) &&
                      at[axis] <= fmax(search->at[axis], search->to[axis]);
        if (search->shape == TW_CELL)
            inside &= cell_of(at[axis]) == cell_of(search->at[axis]);
    }
    if (search->shape == TW_RAY)
        return expect_for_ray(search, offset);
    long double distance = norm(offset);
    if (search->shape == TW_RADIUS || (search->shape == TW_NEAREST && search->radius > 0))
        return (expectation){ distance <= search->radius, distance <= search->radius * (1 + 1e-15),
                              distance };
    return (expectation){ inside, inside, distance };
}

static bool is_ranked(const tw_search *search)
{
    return must_repeat || search->shape >= TW_NEAREST;
}

static bool is_listed(const tw_hit *hits, uint32_t count, tw_entity entity)
{
    while (count > 0 && hits[count - 1].entity != entity)
        count--;
    return count > 0;
}

/* What is wrong with the hits, or NULL. */
static const char *fault_of(const tw_search *search, const tw_hit *hits, uint32_t count, bool full)
{
    for (uint32_t i = 0; i < count; i++) {
        expectation truth = expect_for(search, hits[i].entity);
        if (!truth.maybe || is_listed(hits, i, hits[i].entity))
            return "a hit is wrong or repeated";
        if (search->shape != TW_RAY &&
            fabsl(hits[i].distance - truth.distance) > truth.distance * 1e-14)
            return "a distance is wrong";
        if (is_ranked(search) && i > 0 && hits[i].distance < hits[i - 1].distance)
            return "the hits are out of order";
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        expectation truth = expect_for(search, entities[i]);
        bool crowded_out = full && truth.distance >= hits[count - 1].distance * (1 - 1e-12) - 1e-12;
        if (truth.surely && !crowded_out && !is_listed(hits, count, entities[i]))
            return "a hit is missing";
    }
    return NULL;
}

static void check_search(void)
{
    tw_search search = {
        .at = { coordinate(true), coordinate(true), coordinate(true) },
        .to = { coordinate(true), coordinate(true), coordinate(true) },
        .radius = random_below(&state, 8) ? fabs(ordinary(15)) : fabs(coordinate(true)) * 2,
        .with = random_below(&state, 4) ? NULL : &Enemy_component,
        .without = random_below(&state, 4) ? NULL : &Stunned_component,
        .except = entities[random_below(&state, COUNT)],
        .shape = random_below(&state, TW_RAY + 1),
    };
    if (search.shape == TW_RADIUS)
        memset(search.to, 0, sizeof search.to);
    tw_hit hits[COUNT];
    must_repeat = random_below(&state, 2);
    spatial_set_repeatable(spatial_of(world), must_repeat);
    uint32_t capacity = is_ranked(&search) ? 1 + random_below(&state, 20) : COUNT;
    uint32_t count = tw_spatial_search_sized(world, &search, sizeof search, hits, capacity);
    if (search.shape < TW_NEAREST)
        cr_assert_eq(tw_spatial_search_sized(world, &search, sizeof search, NULL, 0), count);
    count = count < capacity ? count : capacity;
    const char *fault = fault_of(&search, hits, count, count == capacity);
    cr_assert_null(fault, "%s: shape %u at %g %g %g to %g %g %g, radius %g", fault, search.shape,
                   search.at[0], search.at[1], search.at[2], search.to[0], search.to[1],
                   search.to[2], search.radius);
    hits_by_shape[search.shape] += count;
}

static void check_host_search(void)
{
    tw_search search = { .at = { ordinary(20), ordinary(20), ordinary(20) },
                         .radius = fabs(ordinary(25)) };
    spatial_neighbour found[COUNT];
    tw_hit hits[COUNT];
    must_repeat = false;
    spatial_update(spatial_of(world));
    uint32_t count = spatial_within(spatial_of(world), search.at, search.radius, found, COUNT);
    for (uint32_t i = 0; i < count; i++)
        hits[i] = (tw_hit){ found[i].entity, sqrt(found[i].distance_squared) };
    cr_assert_null(fault_of(&search, hits, count, false));

    spatial_neighbour few[11];
    cr_assert_eq(spatial_within(spatial_of(world), search.at, search.radius, few, 11), count);
    for (uint32_t i = 0; i < count && i < 11; i++)
        cr_assert_eq(few[i].entity, found[i].entity);
}

static void compare(uint32_t dimensions, uint32_t storage)
{
    Point_component.field_count = dimensions;
    Point_component.storage = storage;
    const tw_component *const components[] = { &Point_component, &Enemy_component,
                                               &Stunned_component, NULL };
    world = tw_world_create(&(tw_world_options){ .components = components }, NULL, 0);
    state = dimensions;
    for (uint32_t i = 0; i < COUNT; i++)
        mutate(&entities[i]);
    cr_assert(tw_spatial_attach(world, &Point_component, 8));

    for (int round = 0; round < 200; round++) {
        for (int i = 0; i < 40; i++)
            mutate(&entities[random_below(&state, COUNT)]);
        for (int i = 0; i < 15; i++)
            check_search();
        check_host_search();
    }
    for (uint32_t shape = 0; shape <= TW_RAY; shape++)
        cr_assert_gt(hits_by_shape[shape], 200, "shape %u was hardly tried", shape);
    suite_close();
}

Test(brute_force, agrees_in_two_dimensions)
{
    compare(2, TW_TABLE);
}

Test(brute_force, agrees_in_three_dimensions_with_sparse_storage)
{
    compare(3, TW_SPARSE);
}
