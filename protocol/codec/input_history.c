#include "protocol/codec/input_history.h"

#include "common/base/prefetch.h"
#include "protocol/codec/packet.h"

enum { ORDER_LAG = 3 };

bool input_history_init(input_history *self, const layout *fields, uint32_t tick_rate)
{
    *self = (input_history){ .capacity = 2 * tick_rate + 8,
                             .word_count = fields->word_count,
                             .reuse_ticks = tick_rate / 2 + 1 };
    self->words = calloc(self->capacity, input_history_slot_size(self));
    return self->words != NULL;
}

void input_history_free(input_history *self)
{
    free(self->words);
    *self = (input_history){ 0 };
}

static input *slot_of(const input_history *self, uint64_t tick)
{
    return (input *)((char *)self->words + tick % self->capacity * input_history_slot_size(self));
}

/* No input is for tick zero, so that marks a slot as empty. */
static const input *find(const input_history *self, uint64_t tick)
{
    const input *held = slot_of(self, tick);
    return tick && held->tick == tick ? held : NULL;
}

void input_history_add(input_history *self, uint64_t tick, uint64_t lag, const uint64_t *block)
{
    input *kept = slot_of(self, tick);
    *kept = (input){ tick, lag };
    self->newest = tick > self->newest ? tick : self->newest;
    memcpy(kept->block, block, self->word_count * sizeof *block);
}

const input *input_history_at(const input_history *self, uint64_t tick)
{
    const input *found = NULL;
    bool any_recent = self->newest && self->newest + self->reuse_ticks >= tick;
    for (uint32_t age = 0; any_recent && !found && age <= self->reuse_ticks; age++)
        found = find(self, tick - age);
    return found;
}

bool input_history_is_zero(const input_history *self, const input *found)
{
    for (uint32_t word = 0; found && word < self->word_count; word++)
        if (found->block[word])
            return false;
    return true;
}

void input_store(const input *self, const layout *fields, void *data)
{
    static const uint64_t zeros[CATALOG_MAX_INPUT_BYTES];
    layout_store(fields, self ? self->block : zeros, 0, data);
}

static void put_input(bit_writer *writer, const layout *fields, const input *self,
                      const input *newer)
{
    bits_put_number(writer, bits_zigzag(self->lag - (newer ? newer->lag : 0)), ORDER_LAG);
    block_encode(writer, fields, self->block, (baseline){ .block = newer ? newer->block : NULL });
}

void input_history_put(bit_writer *writer, const input_history *self, const layout *fields,
                       uint64_t newest, uint64_t after)
{
    const input *newer = slot_of(self, newest);
    bits_put(writer, newest, PACKET_TICK_BITS);
    put_input(writer, fields, newer, NULL);
    for (uint64_t tick = newest - 1; tick > after && newest - tick < INPUTS_PER_PACKET; tick--) {
        const input *older = find(self, tick);
        if (!older)
            break;
        bit_writer longer = *writer;
        bits_put(&longer, 1, 1);
        put_input(&longer, fields, older, newer);
        assert(bits_to_bytes(longer.count) <= INPUTS_BUFFER_BYTES);
        if (longer.count >= 8 * INPUTS_MAX_BYTES)
            break;
        *writer = longer;
        newer = older;
    }
    bits_put(writer, 0, 1);
}

void input_history_prefetch(const input_history *self, uint64_t now)
{
    enum { REPEATED_TICKS = 4 };
    if (self->words)
        prefetch(slot_of(self, now + self->capacity - REPEATED_TICKS), 4 * CACHE_LINE);
}

void input_history_get(bit_reader *reader, input_history *self, const layout *fields, uint64_t now)
{
    uint64_t blocks[2][CATALOG_MAX_INPUT_BYTES];
    uint64_t tick = bits_get_near(reader, now, PACKET_TICK_BITS);
    uint64_t oldest = now - self->reuse_ticks;
    uint64_t lag = 0;
    uint32_t count = 0;
    do {
        lag += bits_unzigzag(bits_get_number(reader, ORDER_LAG));
        uint64_t *block = blocks[count % 2];
        block_decode(reader, fields, block,
                     (baseline){ .block = count ? blocks[(count + 1) % 2] : NULL });
        reader->failed |= ++count > INPUTS_PER_PACKET;
        if (!reader->failed && tick - oldest < self->capacity && !find(self, tick))
            input_history_add(self, tick, lag, block);
        tick--;
    } while (!reader->failed && bits_get(reader, 1));
}
