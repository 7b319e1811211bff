#include "protocol/codec/conversion.h"

#include "common/base/text.h"
#include "protocol/schema/list.h"

#include <float.h>

static tw_field field_of(const leaf *self)
{
    return (tw_field){ .type = self->type, .offset = self->offset, .size = self->size };
}

/* The server's own leaf, for a struct that holds only this value. */
static leaf sent_leaf(const leaf *self)
{
    leaf sent = *self;
    sent.type = self->sent_type;
    sent.size = self->sent_size;
    sent.offset = sent.count_distance = 0;
    return sent;
}

/* The word of the bool or integer that is nearest to `number`. */
static uint64_t nearest_integer(const tw_field *to, double number)
{
    bool is_signed = scalar_is_signed(to->type);
    uint64_t high = to->type == TW_BOOL ? 1 : UINT64_MAX >> (64 - 8 * to->size + is_signed);
    uint64_t low = is_signed ? ~high : 0;
    number = isnan(number) ? 0 : round(number);
    if (number >= (double)high)
        return high;
    if (number <= (double)(int64_t)low)
        return low;
    return is_signed ? (uint64_t)(int64_t)number : (uint64_t)number;
}

static bool convert_number(tw_field from, const void *source, tw_field to, void *target)
{
    if (scalar_convert(&from, source, &to, target))
        return true;
    tw_value value;
    double number;
    scalar_get(&from, source, &value);
    scalar_to_double(&value, &number); /* a bool always fits */
    uint64_t word = to.type == TW_F32 ? scalar_word_of_real(TW_F32, copysign(FLT_MAX, number))
                                      : nearest_integer(&to, number);
    scalar_store((char *)target + to.offset, to.size, word);
    return false;
}

/* Cuts between two characters. */
static bool convert_text(const char *source, size_t source_size, char *target, size_t target_size)
{
    size_t length = text_valid_length(source, source_size - 1);
    size_t kept = length < target_size ? length : text_valid_length(source, target_size - 1);
    memset(target, 0, target_size);
    memcpy(target, source, kept);
    return kept == length;
}

static uint32_t extent_of(const leaf *self, const void *data)
{
    return list_extent(&(tw_field){ .type = TW_STRUCT,
                                    .of = &(tw_component){ .size = self->range.array.element_size },
                                    .offset = self->range.array.offset,
                                    .size = self->range.array.size },
                       data);
}

static bool store_value(const leaf *self, const uint64_t *block, uint64_t elapsed, char *data)
{
    if (self->type == TW_STRING)
        return convert_text((const char *)(block + self->word), self->sent_size,
                            data + self->offset, self->size);
    tw_value storage; /* which any element fits */
    leaf sent = sent_leaf(self);
    leaf_store(&sent, block, elapsed, &storage.as);
    return convert_number(field_of(&sent), &storage.as, field_of(self), data);
}

bool conversion_store(const leaf *self, const uint64_t *block, uint64_t elapsed, void *data)
{
    char *at = (char *)data + self->offset;
    if (!leaf_is_sent(self, block)) {
        memset(at, 0, self->size);
        return true;
    }
    switch (self->held) {
    case HELD_CONVERTED:
        return store_value(self, block, elapsed, data);
    case HELD_COUNT:
        leaf_store(self, block, elapsed, data);
        return block[self->word] <= self->range.integer.high;
    case HELD_DERIVED_COUNT:
        scalar_store(at, self->size, extent_of(self, data));
        return true;
    case HELD_DERIVED_WORD:
        return block[self->word] <= self->range.array.bound;
    case HELD_EXTRA_WORDS:
        return scalar_is_zero(block + self->word, self->range.array.size);
    default:
        return true;
    }
}

static bool capture_value(const leaf *self, const char *data, uint64_t *block)
{
    leaf sent = sent_leaf(self);
    if (self->type == TW_STRING) {
        char *text = memset(block + self->word, 0, leaf_word_count(&sent) * sizeof *block);
        return convert_text(data + self->offset, self->size, text, sent.size);
    }
    scalar_bytes value;
    bool fits = convert_number(field_of(self), data, field_of(&sent), &value);
    leaf_capture(&sent, &value, block);
    return fits;
}

static bool capture_extent(const leaf *self, const void *data, uint64_t *block)
{
    uint32_t extent = extent_of(self, data), bound = self->range.array.bound;
    block[self->word] = extent < bound ? extent : bound;
    return extent <= bound;
}

bool conversion_capture(const leaf *self, const void *data, uint64_t *block)
{
    if (!leaf_is_in_use(self, data))
        return true; /* the block starts as zeros */
    switch (self->held) {
    case HELD_CONVERTED:
        return capture_value(self, data, block);
    case HELD_COUNT:
        return leaf_capture(self, data, block);
    case HELD_LOCAL_COUNT:
        return leaf_read(self, data, &(tw_value){ 0 });
    case HELD_DERIVED_WORD:
        return capture_extent(self, data, block);
    case HELD_EXTRA_BYTES:
        return scalar_is_zero((const char *)data + self->offset, self->range.array.size);
    default:
        return true;
    }
}
