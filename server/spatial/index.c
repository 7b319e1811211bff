#include "server/spatial/index.h"

#include "common/base/validate.h"
#include "protocol/schema/description.h"

#include <math.h>

static inline double coordinate(const spatial_index *index, const char *value, uint32_t axis)
{
    const char *field = value + index->axes[axis].offset;
    double wide;
    float narrow;
    if (index->axes[axis].is_double) {
        memcpy(&wide, field, sizeof wide);
        return wide;
    }
    memcpy(&narrow, field, sizeof narrow);
    return narrow;
}

bool spatial_read(const spatial_index *index, const void *value, double position[3])
{
    position[0] = coordinate(index, value, 0);
    position[1] = coordinate(index, value, 1);
    position[2] = index->points.dimensions == 3 ? coordinate(index, value, 2) : 0;
    return isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2]);
}

static void apply_writes(void *context, uint32_t number, const tw_entity *entities,
                         const void *values, uint32_t count)
{
    (void)number;
    spatial_index *index = context;
    const char *value = values;
    for (uint32_t i = 0; i < count; i++, value += index->component->size) {
        double position[3];
        if (!spatial_read(index, value, position))
            grid_remove(&index->points, entities[i]);
        else if (!grid_put(&index->points, entities[i], position))
            ecs_raise(index->world, "out of memory: entity %u is missing from the spatial index",
                      ecs_index(entities[i]));
    }
}

void spatial_catch_up(spatial_index *index)
{
    ecs_change_log_read(index->writes, apply_writes, index);
    index->may_be_stale = true;
}

void spatial_update(spatial_index *index)
{
    ecs_change_log_read(index->writes, apply_writes, index);
    if (index->may_be_stale)
        ecs_change_log_read(index->borrowed, apply_writes, index);
    else
        ecs_change_log_skip(index->borrowed);
    index->may_be_stale = false;
    VALIDATE(grid_validate(&index->points));
}

static void update(void *self)
{
    spatial_update(self);
}

static void update_if_stale(void *self)
{
    spatial_index *index = self;
    if (index->may_be_stale)
        spatial_update(index);
}

void spatial_set_repeatable(spatial_index *index, bool must_repeat)
{
    index->must_repeat = must_repeat;
    update_if_stale(index);
}

static void remove_entity(void *self, tw_entity entity)
{
    spatial_index *index = self;
    grid_remove(&index->points, entity);
}

static void destroy(void *self)
{
    spatial_index *index = self;
    grid_free(&index->points);
    free(index);
}

/* Returns how many of the first three fields are coordinates. */
static uint32_t find_axes(spatial_index *index)
{
    uint32_t count = 0;
    for (; count < 3 && count < index->component->field_count; count++) {
        tw_field field = description_field(index->component, count);
        bool real = field.type == TW_F32 || field.type == TW_F64;
        if (!real || field.as || field.count_type || field.size != description_element_size(&field))
            break;
        index->axes[count].offset = field.offset;
        index->axes[count].is_double = field.type == TW_F64;
    }
    return count;
}

static bool attach(const spatial_index *initial, const ecs_component *component,
                   uint32_t dimensions, double cell_size)
{
    tw_world *world = initial->world;
    uint32_t number = ecs_number(world, initial->component);
    spatial_index *index = malloc(sizeof *index);
    if (!index)
        return ecs_out_of_memory(world);
    *index = *initial;
    index->writes = ecs_change_log_open(world, &number, 1);
    index->borrowed = ecs_change_log_open_borrowed(world, number);
    if (!grid_init(&index->points, dimensions, cell_size) || !index->writes || !index->borrowed) {
        destroy(index);
        return ecs_out_of_memory(world);
    }
    ecs_attach(world, &(ecs_attachment){ index, component, remove_entity, update, update_if_stale,
                                         destroy });
    return true;
}

bool tw_spatial_attach(tw_world *world, const tw_component *position, double cell_size)
{
    const ecs_component *component = ecs_require_component(world, "index", position);
    if (!component || !ecs_check_outside(world, "attach the spatial index"))
        return false;
    if (spatial_of(world))
        return ecs_fail(world, "cannot index %s: the world has a spatial index", position->name);
    if (!(cell_size > 0 && isfinite(cell_size)))
        return ecs_fail(world, "cannot index %s: the cell size must be positive", position->name);

    spatial_index initial = { .world = world, .component = position };
    uint32_t dimensions = find_axes(&initial);
    if (dimensions < 2)
        return ecs_fail(world, "cannot index %s: its first two fields must be floats or doubles",
                        position->name);
    const char *third = dimensions == 3 ? description_field(position, 2).name : "z";
    if (third[1] || !strchr("xyzXYZ", third[0]))
        return ecs_fail(world,
                        "cannot index %s: is %s a coordinate? If so name it z, and if not move it "
                        "to another component",
                        position->name, third);
    return attach(&initial, component, dimensions, cell_size);
}

spatial_index *spatial_of(const tw_world *world)
{
    return ecs_attached(world);
}

const tw_component *spatial_component(const spatial_index *index)
{
    return index->component;
}

uint32_t spatial_dimensions(const spatial_index *index)
{
    return index->points.dimensions;
}

typedef struct radius_scan {
    double centre[3];
    double radius_squared;
    bool is_3d; /* in three dimensions */
    spatial_neighbour *found;
    uint32_t count, capacity;
} radius_scan;

/* About half of the points are hits, so a branch on that would often be mispredicted. */
GRID_INLINE void scan_block(void *context, const grid_block *block)
{
    radius_scan *state = context;
    double squared[GRID_BLOCK];
    for (uint32_t i = 0; i < GRID_BLOCK; i++) {
        double x = block->axes[0][i] - state->centre[0];
        double y = block->axes[1][i] - state->centre[1];
        squared[i] = x * x + y * y;
    }
    for (uint32_t i = 0; state->is_3d && i < GRID_BLOCK; i++) {
        double z = block->axes[2][i] - state->centre[2];
        squared[i] += z * z;
    }

    size_t count = state->count;
    bool block_fits = count + GRID_BLOCK <= state->capacity;
    for (uint32_t i = 0; i < GRID_BLOCK; i++) {
        if (block_fits || count < state->capacity)
            state->found[count] = (spatial_neighbour){ block->entities[i], squared[i] };
        count += squared[i] <= state->radius_squared;
    }
    state->count = (uint32_t)count;
}

uint32_t spatial_within(const spatial_index *index, const double centre[3], double radius,
                        spatial_neighbour *found, uint32_t capacity)
{
    if (!(radius >= 0))
        return 0;
    radius_scan state = {
        .centre = { centre[0], centre[1], centre[2] },
        .radius_squared = radius * radius,
        .is_3d = index->points.dimensions == 3,
        .found = found,
        .capacity = capacity,
    };
    grid_range range = grid_range_of(&index->points, centre, centre, radius);
    grid_visit(&index->points, &range, scan_block, &state);
    return state.count;
}
