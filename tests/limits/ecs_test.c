/* The limits on descriptions and on a world. */
#include "protocol/schema/description.h"
#include "tests/limits/edge.h"

#include <tickwire/ecs.h>

static bool name_of(uint32_t length, error *refusal)
{
    tw_component *described = byte_component(0, 1);
    described->name = text_of_length(length);
    return description_check(described, refusal);
}

static bool struct_of(uint32_t size, error *refusal)
{
    return description_check(byte_component(0, size), refusal);
}

static bool aligned_to_power(uint32_t exponent, error *refusal)
{
    tw_component *described = byte_component(0, 1024);
    described->alignment = 1U << exponent;
    return description_check(described, refusal);
}

static bool fields_of(uint32_t count, error *refusal)
{
    static tw_field fields[2048];
    for (uint32_t i = 0; i < count; i++)
        fields[i] = (tw_field){ name_for(i), .type = TW_U8, .offset = i, .size = 1 };
    tw_component *described = byte_component(0, count);
    described->fields = fields;
    described->field_count = count;
    return description_check(described, refusal);
}

static bool nested(uint32_t depth, error *refusal)
{
    tw_field wrappers[16];
    tw_component *outer = byte_component(depth, 1);
    for (uint32_t i = 0; i < depth; i++) {
        wrappers[i] = (tw_field){ "inner", .of = outer, .type = TW_STRUCT, .size = 1 };
        outer = byte_component(i, 1);
        outer->fields = &wrappers[i];
    }
    return description_check(outer, refusal);
}

Test(description, each_limit_is_exact)
{
    expect_edge(name_of, 63, "1 to 63 letters");
    expect_edge(struct_of, 1 << 20, "larger than 1048576 bytes");
    expect_edge(aligned_to_power, 6, "up to 64");
    expect_edge(fields_of, 1024, "more than 1024 fields");
    expect_edge(nested, 8, "nested more than 8 deep");
}

static tw_world *world;
static const tw_component *components[600];

static bool open_world(tw_world_options options, error *refusal)
{
    for (uint32_t i = 0; i + 1 < sizeof components / sizeof *components; i++)
        components[i] = byte_component(i, 1);
    options.components = components;
    world = tw_world_create(&options, refusal->text, sizeof refusal->text);
    return world;
}

static bool close_world(error *refusal)
{
    const char *fault = tw_world_error(world);
    if (fault)
        error_set(refusal, "%s", fault);
    tw_world_destroy(world);
    return !fault;
}

static void idle(tw_chunk *chunk)
{
    (void)chunk;
}

static bool max_entities_of(uint32_t count, error *refusal)
{
    return open_world((tw_world_options){ .max_entities = count }, refusal) && close_world(refusal);
}

static bool relations_of(uint32_t count, error *refusal)
{
    tw_relation relations[300];
    const tw_relation *listed[300] = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        relations[i] = (tw_relation){ name_for(i), .description_size = sizeof(tw_relation) };
        listed[i] = &relations[i];
    }
    return open_world((tw_world_options){ .relations = listed }, refusal) && close_world(refusal);
}

static bool systems_of(uint32_t count, error *refusal)
{
    cr_assert(open_world((tw_world_options){ 0 }, refusal));
    for (uint32_t i = 0; i < count; i++)
        tw_system_add_sized(world, &(tw_system){ name_for(i), .run = idle }, sizeof(tw_system));
    tw_world_step(world);
    return close_world(refusal);
}

static bool terms_of(uint32_t count, error *refusal)
{
    tw_term terms[40] = { 0 };
    cr_assert(open_world((tw_world_options){ 0 }, refusal));
    for (uint32_t i = 0; i < count; i++)
        terms[i] = (tw_term){ components[i], TW_TERM_READ };
    tw_each(world, .run = idle, .terms = terms);
    return close_world(refusal);
}

static bool parts_of(uint32_t count, error *refusal)
{
    tw_part parts[600] = { 0 };
    cr_assert(open_world((tw_world_options){ 0 }, refusal));
    for (uint32_t i = 0; i < count; i++)
        parts[i].component = components[i];
    tw_entity_spawn(world, parts);
    return close_world(refusal);
}

static bool entity_name_of(uint32_t length, error *refusal)
{
    cr_assert(open_world((tw_world_options){ 0 }, refusal));
    tw_entity_set_name(world, tw_entity_spawn(world, NULL), text_of_length(length));
    return close_world(refusal);
}

static void count_down(const tw_notice *notice)
{
    uint8_t left = *(const uint8_t *)notice->value;
    if (--left)
        tw_component_set(notice->world, notice->entity, notice->component, &left);
}

static bool observers_in_a_chain(uint32_t count, error *refusal)
{
    cr_assert(open_world((tw_world_options){ 0 }, refusal));
    tw_observe(world, .component = components[0], .on_set = count_down);
    tw_entity_spawn(world, TW_PARTS({ components[0], &(uint8_t){ (uint8_t)count } }));
    return close_world(refusal);
}

static bool queries_for_changes(uint32_t count, error *refusal)
{
    cr_assert(open_world((tw_world_options){ 0 }, refusal));
    for (uint32_t i = 0; i < count; i++)
        tw_each(world, .run = idle,
                .terms = TW_TERMS({ components[i % 100], TW_TERM_CHANGED },
                                  { components[100 + i / 100], TW_TERM_HAS }));
    return close_world(refusal);
}

Test(world, each_limit_is_exact)
{
    expect_edge(max_entities_of, 67108864, "at most 67108864 entities");
    expect_edge(relations_of, 256, "at most 256 relations");
    expect_edge(systems_of, 1024, "at most 1024 systems");
    expect_edge(terms_of, 32, "at most 32 terms");
    expect_edge(parts_of, 512, "more than 512 components");
    expect_edge(entity_name_of, 63, "63");
    expect_edge(observers_in_a_chain, 64, "more than 64");
    expect_edge(queries_for_changes, 4096, "4096");
}
