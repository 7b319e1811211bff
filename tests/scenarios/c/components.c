#include "driver.h"

static const tw_field position[] = { { TW_FIELD(Position, x) }, { TW_FIELD(Position, y) } };
static const tw_field marker[] = { { TW_FIELD(Marker, number) } };
static const tw_field stick[] = { { TW_FIELD(Stick, x) } };
static const tw_field order[] = { { TW_FIELD(Order, verb) }, { TW_FIELD(Order, number) } };
static const tw_field notice[] = { { TW_FIELD(Notice, text) }, { TW_FIELD(Notice, number) } };
static const tw_field item[] = { { TW_FIELD(Item, kind) }, { TW_FIELD(Item, count) } };
static const tw_component Item_component = { TW_COMPONENT(Item, item) };
static const tw_field bag[] = { { TW_FIELD_OF(Bag, items, Item), TW_COUNTED_BY(Bag, count) } };

static const tw_field sample[] = {
    { TW_FIELD(Sample, turn) },
    { TW_FIELD(Sample, flag) },
    { TW_FIELD(Sample, i8) },
    { TW_FIELD(Sample, u8) },
    { TW_FIELD(Sample, i16) },
    { TW_FIELD(Sample, triple) },
    { TW_FIELD(Sample, u16) },
    { TW_FIELD(Sample, i32) },
    { TW_FIELD(Sample, u32) },
    { TW_FIELD(Sample, i64) },
    { TW_FIELD(Sample, u64) },
    { TW_FIELD(Sample, f32) },
    { TW_FIELD(Sample, f64) },
    { TW_FIELD(Sample, text) },
    { TW_FIELD(Sample, who), .as = TW_ENTITY },
};

const tw_component Position_component = { TW_COMPONENT(Position, position) };
const tw_component Marker_component = { TW_COMPONENT(Marker, marker) };
const tw_component Stick_component = { TW_COMPONENT(Stick, stick) };
const tw_component Bag_component = { TW_COMPONENT(Bag, bag) };
const tw_component Pack_component = { TW_COMPONENT(Pack, bag) };
const tw_component Order_component = { TW_COMPONENT(Order, order) };
const tw_component Notice_component = { TW_COMPONENT(Notice, notice) };
const tw_component Sample_component = { TW_COMPONENT(Sample, sample) };
static const tw_component Missing_component = { TW_TAG(Missing) };

const tw_component *const ALL_COMPONENTS[] = {
    &Missing_component, &Position_component, &Marker_component, &Stick_component,  &Bag_component,
    &Pack_component,    &Order_component,    &Notice_component, &Sample_component, NULL,
};
