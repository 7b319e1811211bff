/* Any bytes as a journal. They are read as they are, and again with correct checksums so that they
 * reach what parses the records. */
#include "server/journal/contents.h"
#include "server/journal/secrets.h"
#include "tests/fuzz/target.h"

enum { KIND_AT = 4, HEAD_BYTES = 6 };

static const secrets_key secret = { "the state directory's" };

static bool is_within(journal_bytes part, const uint8_t *data, size_t size)
{
    const uint8_t *start = part.data;
    return !part.size || (start >= data && part.size <= size - (size_t)(start - data));
}

static void read_steps(journal_reader reader, const journal_contents *contents)
{
    secrets_buffer plain = { 0 };
    journal_record record;
    journal_status status;
    while ((status = journal_read(&reader, &record)) == JOURNAL_RECORD) {
        REQUIRE(is_within(record.payload, reader.bytes, reader.size));
        if (record.kind == JOURNAL_SECRETS)
            secrets_open(&secret, record.payload, &plain);
    }
    REQUIRE(status == contents->ending && reader.offset == contents->size);
    array_free(&plain);
}

static void read_journal(const uint8_t *data, size_t size)
{
    journal_contents contents;
    error problem = { 0 };
    contents_status status =
        journal_contents_read(&contents, (journal_bytes){ data, size }, &problem);
    REQUIRE(status == CONTENTS_VALID || *problem.text);
    if (status != CONTENTS_VALID)
        return;
    REQUIRE(contents.size <= size && is_within(contents.checkpoint, data, size));
    read_steps(contents.steps, &contents);
    for (uint32_t i = 0; i < contents.pending.count; i++)
        REQUIRE(contents.pending.items[i].kind < PENDING_SETTLED);
    journal_contents_free(&contents);
    target_accepted++;
}

static void mend_records(const journal_reader *from, uint8_t *to)
{
    for (size_t at = from->offset; from->size - at >= HEAD_BYTES && from->bytes[at + KIND_AT];) {
        const uint8_t *head = from->bytes + at;
        journal_bytes payload = { head + HEAD_BYTES, head[0] };
        if (journal_record_size(&payload, 1) > from->size - at)
            return;
        journal_write_record(to + at, &from->key, head[KIND_AT], &payload, 1);
        at += journal_record_size(&payload, 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_journal(data, size);
    journal_reader reader;
    if (!journal_reader_open(&reader, data, size, &(error){ 0 }))
        return 0;
    uint8_t *mended = malloc(size);
    REQUIRE(mended);
    mend_records(&reader, memcpy(mended, data, size));
    read_journal(mended, size);
    free(mended);
    return 0;
}

static uint8_t seed[1024];
static size_t seed_size = JOURNAL_PREAMBLE_BYTES;
static const journal_key key = { "any key" };

static void add(journal_kind kind, const void *data, size_t size)
{
    journal_bytes payload = { data, size };
    journal_write_record(seed + seed_size, &key, kind, &payload, 1);
    seed_size += journal_record_size(&payload, 1);
}

void target_make_seeds(seed_sink *emit)
{
    control_writer header = { 0 };
    secrets_buffer sealed = { 0 };
    uint8_t saves[JOURNAL_SAVES_BYTES], pending[PENDING_HEAD_BYTES + 4] = { 0 };
    journal_header_write(&(journal_header){ "cave", 1, 2, .boot = 3 }, &header);
    journal_saves_write((journal_saves){ 4, 5 }, saves);
    REQUIRE(secrets_seal(&secret, (journal_bytes){ "token", 5 }, &sealed));

    journal_write_preamble(seed, &key);
    add(JOURNAL_HEADER, header.bytes.items, header.bytes.count);
    add(JOURNAL_CHECKPOINT, "save", 4);
    add(JOURNAL_SAVES, saves, sizeof saves);
    for (pending_kind kind = 0; kind < PENDING_KINDS; kind++) {
        pending_write_head(&(pending_message){ kind, 6, .transfer = 7 }, pending);
        add(JOURNAL_PENDING, pending, sizeof pending);
        emit(seed, seed_size);
    }
    add(JOURNAL_SECRETS, sealed.items, sealed.count);
    add(JOURNAL_STEPS, "steps", 5);
    add(JOURNAL_CLOSED, NULL, 0);
    emit(seed, seed_size + JOURNAL_SPARE_BYTES);
    control_writer_free(&header);
    array_free(&sealed);
}
