/* A change is a number, and then the lag and the words if its flags say so. From its low bits up,
 * the number holds the input's state, those two flags, and how many slots were passed over. */
#include "server/session/replay/input_steps.h"

/* The numbers are part of the format. */
typedef enum input_state { INPUT_NONE, INPUT_FRESH, INPUT_IMPLIED, INPUT_LATE } input_state;

enum { STATE_MASK = 3, HAS_LAG = 4, HAS_WORDS = 8, GAP_SHIFT = 4 };

static uint32_t word_count(const session *self)
{
    return session_catalog(self)->input_layout.word_count;
}

/* In a slot's own copy, the tick is zero unless the input is fresh. */
static input_state state_of(const player_slot *slot)
{
    if (!slot->current_input)
        return INPUT_NONE;
    return slot->input_implied ? INPUT_IMPLIED : slot->used_input->tick ? INPUT_FRESH : INPUT_LATE;
}

/* Returns the slot's copy, which is zero if the slot had no input. NULL if it now has none. */
static input *set_state(session *self, player_slot *slot, input_state state, uint64_t tick)
{
    if (state != INPUT_NONE && !slot->current_input) {
        free(slot->used_input);
        slot->used_input = calloc(1, sizeof(input) + word_count(self) * sizeof(uint64_t));
        self->out_of_memory |= !slot->used_input;
    }
    input *used = state == INPUT_NONE ? NULL : slot->used_input;
    if (used)
        used->tick = state == INPUT_FRESH ? tick : 0;
    slot->current_input = used;
    slot->input_implied = state == INPUT_IMPLIED;
    return used;
}

static input_state classify(const input *chosen, bool is_implied, uint64_t tick)
{
    if (!chosen)
        return INPUT_NONE;
    return is_implied ? INPUT_IMPLIED : chosen->tick == tick ? INPUT_FRESH : INPUT_LATE;
}

/* Without rewinding, a game cannot tell the lag. */
static uint32_t copy_values(const session *self, input *used, const input *chosen)
{
    uint32_t flags = 0;
    if (self->history.buffers.count && used->lag != chosen->lag) {
        used->lag = chosen->lag;
        flags |= HAS_LAG;
    }
    for (uint32_t i = 0, count = word_count(self); i < count; i++) {
        flags |= used->block[i] != chosen->block[i] ? HAS_WORDS : 0;
        used->block[i] = chosen->block[i];
    }
    return flags;
}

static void put_change(const session *self, byte_writer *writer, uint64_t head, const input *used)
{
    bytes_put_number(writer, head);
    if (head & HAS_LAG)
        bytes_put_number(writer, used->lag);
    for (uint32_t i = 0; head & HAS_WORDS && i < word_count(self); i++)
        bytes_put_number(writer, bits_zigzag(used->block[i]));
}

static void get_change(session *self, player_slot *slot, uint64_t head, uint64_t tick,
                       byte_reader *reader)
{
    input *used = set_state(self, slot, (input_state)(head & STATE_MASK), tick);
    if (used && head & HAS_LAG)
        used->lag = bytes_get_number(reader, UINT64_MAX);
    for (uint32_t i = 0; used && head & HAS_WORDS && i < word_count(self); i++)
        used->block[i] = bits_unzigzag(bytes_get_number(reader, UINT64_MAX));
}

void input_steps_record(session *self, input_recorder *recorder, uint32_t index,
                        const input *chosen, bool is_implied)
{
    player_slot *slot = self->slots.all.items[index];
    input_state before = state_of(slot), state = classify(chosen, is_implied, self->tick);
    input *used = set_state(self, slot, state, self->tick);
    uint32_t flags = used && chosen ? copy_values(self, used, chosen) : 0;
    if (!flags && state == before)
        return;
    put_change(self, recorder->writer,
               (uint64_t)(index - recorder->next_index) << GAP_SHIFT | flags | state, used);
    recorder->next_index = index + 1;
}

void input_steps_replay(session *self)
{
    byte_reader *reader = &self->steps.inputs;
    for (uint64_t index = 0; reader->left; index++) {
        uint64_t head = bytes_get_number(reader, UINT64_MAX);
        index += head >> GAP_SHIFT;
        if (index >= self->slots.all.count)
            break; /* the session has gone another way, as its hashes will say */
        get_change(self, self->slots.all.items[index], head, self->tick, reader);
    }
    for (uint32_t i = 0; i < self->slots.all.count; i++) {
        player_slot *slot = self->slots.all.items[i];
        set_state(self, slot, state_of(slot), self->tick);
        slot->late_inputs += state_of(slot) == INPUT_LATE;
    }
}

void input_steps_adopt(session *self, player_slot *slot)
{
    const input *chosen = slot->current_input;
    if (!chosen || chosen == slot->used_input)
        return;
    uint64_t tick = tw_world_tick(self->world);
    input_state state = classify(chosen, slot->input_implied, tick);
    slot->current_input = NULL;
    input *used = set_state(self, slot, state, tick);
    if (used)
        copy_values(self, used, chosen);
}

void input_steps_write(const session *self, const player_slot *slot, byte_writer *writer)
{
    input_state state = state_of(slot);
    put_change(self, writer, state == INPUT_NONE ? state : state | HAS_LAG | HAS_WORDS,
               slot->used_input);
}

void input_steps_read(session *self, player_slot *slot, byte_reader *reader)
{
    get_change(self, slot, bytes_get_number(reader, UINT8_MAX), tw_world_tick(self->world), reader);
}
