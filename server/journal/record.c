#include "server/journal/record.h"

#include "common/base/little_endian.h"
#include "protocol/schema/scalar.h"

#include <assert.h>
#include <sodium.h>
#include <stdatomic.h>
#include <string.h>

static const char MAGIC[8] = { 'T', 'W', 'J', 'O', 'U', 'R', 'N', 'L' };

enum { VERSION_AT = sizeof MAGIC, KEY_AT = VERSION_AT + 4 };
enum { KIND_AT = 4, PARITY_AT = 5, HEAD_BYTES = 6, CHECKSUM_BYTES = crypto_shorthash_BYTES };

_Static_assert(sizeof(journal_key) == crypto_shorthash_KEYBYTES, "the key is SipHash's");
_Static_assert(KEY_AT + sizeof(journal_key) == JOURNAL_PREAMBLE_BYTES, "the key comes last");

/* Without this, a damaged size could pass for a long record that was cut short. */
static uint8_t parity_of(const uint8_t *head)
{
    return (uint8_t) ~(head[0] ^ head[1] ^ head[2] ^ head[3] ^ head[KIND_AT]);
}

/* Writing. */

void journal_write_preamble(uint8_t to[JOURNAL_PREAMBLE_BYTES], const journal_key *key)
{
    memcpy(to, MAGIC, sizeof MAGIC);
    le_store_32(to + VERSION_AT, JOURNAL_VERSION);
    memcpy(to + KEY_AT, key, sizeof *key);
}

size_t journal_record_size(const journal_bytes *parts, size_t count)
{
    size_t size = HEAD_BYTES + CHECKSUM_BYTES;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    return size;
}

void journal_write_record(uint8_t *to, const journal_key *key, journal_kind kind,
                          const journal_bytes *parts, size_t count)
{
    size_t size = journal_record_size(parts, count) - HEAD_BYTES - CHECKSUM_BYTES;
    assert(size <= JOURNAL_MAX_PAYLOAD);
    le_store_32(to, (uint32_t)size);
    to[KIND_AT] = (uint8_t)kind;
    to[PARITY_AT] = parity_of(to);
    /* The head comes first, so a process that dies here leaves a record that reads as torn. */
    atomic_signal_fence(memory_order_seq_cst);

    uint8_t *at = to + HEAD_BYTES;
    for (size_t i = 0; i < count; at += parts[i++].size)
        if (parts[i].size)
            memcpy(at, parts[i].data, parts[i].size);
    crypto_shorthash(at, to, HEAD_BYTES + size, key->bytes);
}

/* Reading. */

bool journal_reader_open(journal_reader *self, const void *bytes, size_t size, error *problem)
{
    *self = (journal_reader){ bytes, size, .offset = JOURNAL_PREAMBLE_BYTES };
    if (size < JOURNAL_PREAMBLE_BYTES || memcmp(bytes, MAGIC, sizeof MAGIC) != 0)
        return error_fail(problem, "it is not a journal");
    uint32_t version = le_load_32(self->bytes + VERSION_AT);
    if (version != JOURNAL_VERSION)
        return error_fail(problem, "it is a journal of version %u, and this program reads %d",
                          version, JOURNAL_VERSION);
    memcpy(&self->key, self->bytes + KEY_AT, sizeof self->key);
    return true;
}

static bool is_zero_from(const journal_reader *self, size_t offset)
{
    return offset >= self->size || scalar_is_zero(self->bytes + offset, self->size - offset);
}

static journal_status judge_bad_record(const journal_reader *self, size_t size)
{
    if (is_zero_from(self, self->offset))
        return JOURNAL_END;
    /* A record that has its last byte was written to its end. */
    return is_zero_from(self, self->offset + size - 1) ? JOURNAL_TORN : JOURNAL_DAMAGED;
}

journal_status journal_read(journal_reader *self, journal_record *record)
{
    assert(self->offset <= self->size);
    const uint8_t *head = self->bytes + self->offset;
    size_t left = self->size - self->offset;
    if (left < HEAD_BYTES || head[PARITY_AT] != parity_of(head) ||
        le_load_32(head) > JOURNAL_MAX_PAYLOAD)
        return judge_bad_record(self, HEAD_BYTES);

    size_t payload_size = le_load_32(head), size = HEAD_BYTES + payload_size + CHECKSUM_BYTES;
    if (size > left)
        return JOURNAL_TORN;
    uint8_t checksum[CHECKSUM_BYTES];
    crypto_shorthash(checksum, head, HEAD_BYTES + payload_size, self->key.bytes);
    if (memcmp(checksum, head + HEAD_BYTES + payload_size, sizeof checksum) != 0)
        return judge_bad_record(self, size);

    *record = (journal_record){ head[KIND_AT], { head + HEAD_BYTES, payload_size } };
    self->offset += size;
    return JOURNAL_RECORD;
}
