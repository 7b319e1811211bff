#include "server/session/rewind/bvh.h"

#include <assert.h>
#include <float.h>
#include <math.h>

#define ROUNDING 1e-6 /* relative: several times a float's, and far more than a double's */

enum { LEAF_ITEMS = 32, MAX_DEPTH = 64 };

static const bvh_box EMPTY = { { INFINITY, INFINITY, INFINITY },
                               { -INFINITY, -INFINITY, -INFINITY } };

typedef struct bvh_query {
    bvh *tree;
    double from[3], inverse_span[3], margin[3];
    bvh_visitor *visit;
    void *context;
} bvh_query;

void bvh_free(bvh *self)
{
    array_free(&self->items);
    array_free(&self->nodes);
}

bool bvh_reset(bvh *self, uint32_t count)
{
    self->items.count = self->nodes.count = 0;
    return array_reserve(&self->items, count) &&
           array_push(&self->nodes, (bvh_node){ .box = EMPTY });
}

static inline void enclose(bvh_box *self, const bvh_box *other)
{
    for (int axis = 0; axis < 3; axis++) {
        self->low[axis] = self->low[axis] < other->low[axis] ? self->low[axis] : other->low[axis];
        self->high[axis] =
            self->high[axis] > other->high[axis] ? self->high[axis] : other->high[axis];
    }
}

/* A float that is no less than the value. */
static float upper_bound(double value)
{
    value += fabs(value) * ROUNDING + FLT_MIN;
    return value > FLT_MAX ? INFINITY : value < -FLT_MAX ? -FLT_MAX : (float)value;
}

void bvh_add(bvh *self, uint32_t id, const double a[3], const double b[3])
{
    assert(self->nodes.count == 1 && self->items.count < self->items.capacity);
    bvh_item added = { .id = id };
    for (int axis = 0; axis < 3; axis++) {
        added.box.low[axis] = -upper_bound(-(a[axis] < b[axis] ? a[axis] : b[axis]));
        added.box.high[axis] = upper_bound(a[axis] > b[axis] ? a[axis] : b[axis]);
    }
    self->items.items[self->items.count++] = added;
    enclose(&self->nodes.items[0].box, &added.box);
    self->nodes.items[0].count++;
}

static bvh_node node_of(const bvh *self, uint32_t first, uint32_t count)
{
    bvh_box box = EMPTY;
    for (uint32_t i = first; i < first + count; i++)
        enclose(&box, &self->items.items[i].box);
    return (bvh_node){ box, first, count, 0 };
}

/* Moves to the front the items that start in the lower half of the box's longest side. Returns how
 * many they are. The loop has no branch, because the outcomes are random. */
static uint32_t partition(bvh_item *items, uint32_t count, const bvh_box *box)
{
    int axis = 0;
    for (int other = 1; other < 3; other++)
        if (box->high[other] - box->low[other] > box->high[axis] - box->low[axis])
            axis = other;
    float middle = box->low[axis] / 2 + box->high[axis] / 2;
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        bvh_item item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += item.box.low[axis] < middle;
    }
    return lower;
}

/* Without memory it stays a leaf, which is only slower. */
static void split(bvh *self, uint32_t index)
{
    if (!array_reserve(&self->nodes, self->nodes.count + 2))
        return;
    bvh_node *node = &self->nodes.items[index];
    uint32_t lower = partition(self->items.items + node->first, node->count, &node->box);
    if (lower == 0 || lower == node->count)
        lower = node->count / 2;
    node->children = self->nodes.count;
    self->nodes.items[self->nodes.count++] = node_of(self, node->first, lower);
    self->nodes.items[self->nodes.count++] =
        node_of(self, node->first + lower, node->count - lower);
}

/* The slab test. Along an axis that the segment does not move on, the bounds are infinite, or NaN
 * on the very edge. A NaN never narrows the interval. */
static inline bool touches(const bvh_query *self, const bvh_box *box)
{
    double enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        bool backwards = self->inverse_span[axis] < 0;
        double low = box->low[axis] - self->margin[axis] - self->from[axis];
        double high = box->high[axis] + self->margin[axis] - self->from[axis];
        double near = (backwards ? high : low) * self->inverse_span[axis];
        double far = (backwards ? low : high) * self->inverse_span[axis];
        enter = near > enter ? near : enter;
        leave = far < leave ? far : leave;
    }
    return enter <= leave;
}

static void search_node(const bvh_query *self, uint32_t index, uint32_t depth)
{
    bvh *tree = self->tree;
    bvh_node node = tree->nodes.items[index];
    if (!touches(self, &node.box))
        return;
    if (!node.children && node.count > LEAF_ITEMS && depth < MAX_DEPTH) {
        split(tree, index);
        node = tree->nodes.items[index];
    }
    if (node.children) {
        search_node(self, node.children, depth + 1);
        search_node(self, node.children + 1, depth + 1);
        return;
    }
    for (uint32_t i = node.first; i < node.first + node.count; i++)
        if (touches(self, &tree->items.items[i].box))
            self->visit(self->context, tree->items.items[i].id);
}

void bvh_search(bvh *self, const bvh_capsule *capsule, bvh_visitor *visit, void *context)
{
    bvh_query query = { .tree = self, .visit = visit, .context = context };
    for (int axis = 0; axis < 3; axis++) {
        double span = capsule->span[axis];
        query.from[axis] = capsule->from[axis];
        query.inverse_span[axis] = span == 0 ? INFINITY : 1 / span;
        query.margin[axis] =
            capsule->radius * (1 + ROUNDING) + 4 * DBL_EPSILON * fabs(capsule->from[axis]);
    }
    if (self->items.count)
        search_node(&query, 0, 0);
}
