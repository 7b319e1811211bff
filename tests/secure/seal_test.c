#include "common/base/random.h"
#include "protocol/secure/cipher.h"

#include <criterion/criterion.h>
#include <string.h>

static cipher sender = { .out.key = "up", .in.key = "down" };
static cipher receiver = { .out.key = "down", .in.key = "up" };

static const char text[] = "meet at the mill";

typedef struct parcel {
    size_t size;
    message_kind kind;
    uint8_t bytes[sizeof text + CIPHER_MAX_OVERHEAD];
} parcel;

static parcel next(message_kind kind)
{
    parcel made = { .kind = kind, .size = sizeof text + cipher_overhead(kind) };
    cipher_encrypt(&sender, &(message){ kind, .data = text, .size = sizeof text }, made.bytes);
    return made;
}

static bool opens(cipher *keys, parcel given)
{
    uint8_t plain[sizeof given.bytes];
    message item = { given.kind, .data = given.bytes, .size = given.size };
    bool opened = cipher_decrypt(keys, &item, plain);
    cr_assert(!opened || (item.size == sizeof text && memcmp(item.data, text, sizeof text) == 0));
    return opened;
}

Test(cipher, any_changed_bit_or_lost_byte_is_refused_and_does_no_harm)
{
    for (message_kind kind = MESSAGE_RELIABLE; kind <= MESSAGE_UNRELIABLE; kind++) {
        const parcel sound = next(kind);
        for (size_t bit = 0; bit < 8 * sound.size; bit++) {
            parcel changed = sound, cut = sound;
            changed.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
            cut.size = bit / 8;
            cr_assert_not(opens(&receiver, changed) || opens(&receiver, cut));
        }
        cr_assert(opens(&receiver, sound));
    }
}

Test(cipher, reliable_payloads_open_once_and_in_order)
{
    parcel first = next(MESSAGE_RELIABLE), second = next(MESSAGE_RELIABLE);
    cr_assert_not(opens(&receiver, second));
    cr_assert(opens(&receiver, first));
    cr_assert_not(opens(&receiver, first));
    cr_assert(opens(&receiver, second));
}

Test(cipher, a_payload_opens_neither_for_its_sender_nor_on_the_other_channel)
{
    parcel moved = next(MESSAGE_UNRELIABLE);
    cr_assert_not(opens(&sender, moved));
    moved.kind = MESSAGE_RELIABLE;
    moved.size -= CIPHER_NUMBER_BYTES;
    memmove(moved.bytes, moved.bytes + CIPHER_NUMBER_BYTES, moved.size);
    cr_assert_not(opens(&receiver, moved));
}

Test(cipher, the_window_agrees_with_a_list_of_all_that_was_opened_past_the_wrap_of_its_numbers)
{
    enum { COUNT = 70000, REACH = 2 * CIPHER_WINDOW };
    static parcel sent[COUNT];
    static bool opened[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        sent[i] = next(MESSAGE_UNRELIABLE);

    uint64_t random = 1;
    uint32_t newest = 0, replays = 0, stale = 0;
    for (uint32_t front = 0; front < COUNT - REACH; front += random_below(&random, 4)) {
        uint32_t number = front + random_below(&random, REACH);
        bool too_old = number + CIPHER_WINDOW <= newest;
        cr_assert_eq(opens(&receiver, sent[number]), !opened[number] && !too_old, "%u", number);
        replays += opened[number] && !too_old;
        stale += too_old;
        opened[number] |= !too_old;
        newest = number > newest ? number : newest;
    }
    cr_assert(replays > 100 && stale > 100);
}

Test(cipher, a_long_outage_is_bridged)
{
    cr_assert(opens(&receiver, next(MESSAGE_UNRELIABLE)));
    for (int outage = 0; outage < 3; outage++) {
        sender.out.next_unreliable += 65000;
        cr_assert(opens(&receiver, next(MESSAGE_UNRELIABLE)));
    }
}
