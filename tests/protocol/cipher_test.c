#include "common/base/random.h"
#include "protocol/secure/cipher.h"

#include <criterion/criterion.h>
#include <string.h>

static cipher sender = { .out.key = "up", .in.key = "down" };
static cipher receiver = { .out.key = "down", .in.key = "up" };

static const char text[] = "meet at the mill";

typedef struct encrypted {
    size_t size;
    message_kind kind;
    uint8_t bytes[sizeof text + CIPHER_MAX_OVERHEAD];
} encrypted;

static encrypted encrypt_next(message_kind kind)
{
    encrypted result = { .kind = kind, .size = sizeof text + cipher_overhead(kind) };
    cipher_encrypt(&sender, &(message){ kind, .data = text, .size = sizeof text }, result.bytes);
    return result;
}

static bool decrypts(cipher *keys, encrypted given)
{
    uint8_t plain[sizeof given.bytes];
    message payload = { given.kind, .data = given.bytes, .size = given.size };
    bool decrypted = cipher_decrypt(keys, &payload, plain);
    cr_assert(!decrypted ||
              (payload.size == sizeof text && memcmp(payload.data, text, sizeof text) == 0));
    return decrypted;
}

Test(cipher, any_changed_bit_or_lost_byte_is_refused_and_does_no_harm)
{
    for (message_kind kind = MESSAGE_RELIABLE; kind <= MESSAGE_UNRELIABLE; kind++) {
        const encrypted intact = encrypt_next(kind);
        for (size_t bit = 0; bit < 8 * intact.size; bit++) {
            encrypted changed = intact, truncated = intact;
            changed.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
            truncated.size = bit / 8;
            cr_assert_not(decrypts(&receiver, changed) || decrypts(&receiver, truncated));
        }
        cr_assert(decrypts(&receiver, intact));
    }
}

Test(cipher, reliable_payloads_decrypt_once_and_in_order)
{
    encrypted first = encrypt_next(MESSAGE_RELIABLE), second = encrypt_next(MESSAGE_RELIABLE);
    cr_assert_not(decrypts(&receiver, second));
    cr_assert(decrypts(&receiver, first));
    cr_assert_not(decrypts(&receiver, first));
    cr_assert(decrypts(&receiver, second));
}

Test(cipher, a_payload_decrypts_neither_for_its_sender_nor_on_the_other_channel)
{
    encrypted moved = encrypt_next(MESSAGE_UNRELIABLE);
    cr_assert_not(decrypts(&sender, moved));
    moved.kind = MESSAGE_RELIABLE;
    moved.size -= CIPHER_NUMBER_BYTES;
    memmove(moved.bytes, moved.bytes + CIPHER_NUMBER_BYTES, moved.size);
    cr_assert_not(decrypts(&receiver, moved));
}

Test(cipher, the_replay_window_agrees_with_a_plain_list_when_its_numbers_wrap)
{
    enum { COUNT = 70000, REACH = 2 * CIPHER_WINDOW };
    static encrypted sent[COUNT];
    static bool decrypted[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        sent[i] = encrypt_next(MESSAGE_UNRELIABLE);

    uint64_t random = 1;
    uint32_t newest = 0, replays = 0, stale = 0;
    for (uint32_t front = 0; front < COUNT - REACH; front += random_below(&random, 4)) {
        uint32_t number = front + random_below(&random, REACH);
        bool too_old = number + CIPHER_WINDOW <= newest;
        cr_assert_eq(decrypts(&receiver, sent[number]), !decrypted[number] && !too_old, "%u",
                     number);
        replays += decrypted[number] && !too_old;
        stale += too_old;
        decrypted[number] |= !too_old;
        newest = number > newest ? number : newest;
    }
    cr_assert(replays > 100 && stale > 100);
}

Test(cipher, decryption_continues_after_a_long_outage)
{
    cr_assert(decrypts(&receiver, encrypt_next(MESSAGE_UNRELIABLE)));
    for (int outage = 0; outage < 3; outage++) {
        sender.out.next_unreliable += 65000;
        cr_assert(decrypts(&receiver, encrypt_next(MESSAGE_UNRELIABLE)));
    }
}
