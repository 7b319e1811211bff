#include "server/journal/contents.h"

#include "common/base/little_endian.h"
#include "protocol/schema/scalar.h"

#define HEADER_TYPE "journal"

void journal_header_write(const journal_header *header, control_writer *writer)
{
    control_begin(writer, HEADER_TYPE, 5);
    control_put_text_entry(writer, "session", header->session);
    control_put_number_entry(writer, "code", header->code);
    control_put_number_entry(writer, "settings", header->settings);
    control_put_number_entry(writer, "boot", header->boot);
    control_put_number_entry(writer, "follows_failure", header->follows_failure);
}

static contents_status read_header(journal_bytes payload, journal_header *header)
{
    control_message parsed;
    if (!control_parse(&parsed, payload.data, payload.size, &(error){ 0 }))
        return parsed.out_of_memory ? CONTENTS_NO_MEMORY : CONTENTS_DAMAGED;
    const msgpack_object *map = &parsed.root;
    bool is_valid = control_is(&parsed, HEADER_TYPE) &&
                    control_get_text(map, "session", header->session, sizeof header->session) &&
                    control_get_number(map, "code", UINT64_MAX, &header->code) &&
                    control_get_number(map, "settings", UINT64_MAX, &header->settings) &&
                    control_get_number(map, "boot", UINT64_MAX, &header->boot);
    header->follows_failure = control_get_flag(map, "follows_failure");
    control_free(&parsed);
    return is_valid ? CONTENTS_VALID : CONTENTS_FOREIGN;
}

void journal_saves_write(journal_saves saves, uint8_t payload[JOURNAL_SAVES_BYTES])
{
    le_store_64(payload, saves.written);
    le_store_64(payload + 8, saves.next);
}

typedef struct scan {
    journal_reader reader;
    bool has_header, has_saves;
} scan;

static contents_status take_record(journal_contents *self, scan *seen, const journal_record *record)
{
    const uint8_t *payload = record->payload.data;
    pending_message pending;
    if (!seen->has_header) {
        seen->has_header = true;
        return record->kind == JOURNAL_HEADER ? read_header(record->payload, &self->header)
                                              : CONTENTS_FOREIGN;
    }
    if (record->kind == JOURNAL_SECRETS && !self->checkpoint.data) {
        self->checkpoint_secrets = record->payload;
    } else if (record->kind == JOURNAL_CHECKPOINT && !self->checkpoint.data) {
        self->checkpoint = record->payload;
        self->steps = seen->reader;
    } else if (record->kind == JOURNAL_SAVES && record->payload.size >= JOURNAL_SAVES_BYTES) {
        self->saves = (journal_saves){ le_load_64(payload), le_load_64(payload + 8) };
        seen->has_saves = true;
    } else if (record->kind == JOURNAL_PENDING && pending_read(record->payload, &pending) &&
               !pending_add(&self->pending, &pending)) {
        return CONTENTS_NO_MEMORY;
    }
    self->is_closed = record->kind == JOURNAL_CLOSED;
    return CONTENTS_VALID;
}

static contents_status read_records(journal_contents *self, scan *seen)
{
    journal_reader *reader = &seen->reader;
    journal_record record;
    while ((self->ending = journal_read(reader, &record)) == JOURNAL_RECORD) {
        contents_status status = take_record(self, seen, &record);
        if (status != CONTENTS_VALID)
            return status;
    }
    self->size = reader->offset;
    self->is_cut =
        reader->size - reader->offset < JOURNAL_SPARE_BYTES ||
        !scalar_is_zero(reader->bytes + reader->size - JOURNAL_SPARE_BYTES, JOURNAL_SPARE_BYTES);
    if (seen->has_saves && self->checkpoint.data)
        return CONTENTS_VALID;
    return self->ending == JOURNAL_DAMAGED || self->is_cut ? CONTENTS_DAMAGED : CONTENTS_NOT_BEGUN;
}

contents_status journal_contents_read(journal_contents *self, journal_bytes file, error *problem)
{
    *self = (journal_contents){ 0 };
    scan seen = { 0 };
    if (!journal_reader_open(&seen.reader, file.data, file.size, problem))
        return scalar_is_zero(file.data, file.size) ? CONTENTS_NOT_BEGUN : CONTENTS_FOREIGN;

    contents_status status = read_records(self, &seen);
    if (status == CONTENTS_VALID)
        return status;
    journal_contents_free(self);
    if (status == CONTENTS_NO_MEMORY)
        error_set(problem, "out of memory");
    else if (status == CONTENTS_FOREIGN)
        error_set(problem, "it is not the journal of a session");
    else
        error_set(problem, "it is damaged at byte %zu, before its first step", self->size);
    return status;
}

void journal_contents_free(journal_contents *self)
{
    pending_free(&self->pending);
}
