/* The journal's records, whole, cut and damaged at every byte. */
#include "server/journal/secrets.h"

#include <criterion/criterion.h>
#include <string.h>

enum { RECORDS = 3, SPARE_BYTES = 64 };

static const journal_key key = { "any key" };
static const char *const payloads[RECORDS] = { "first", "", "the third and last" };

typedef struct sample {
    uint8_t bytes[256];
    size_t ends[RECORDS + 1]; /* of the preamble, and of each record */
} sample;

static sample write_sample(void)
{
    sample made = { .ends = { JOURNAL_PREAMBLE_BYTES } };
    journal_write_preamble(made.bytes, &key);
    for (size_t i = 0; i < RECORDS; i++) {
        journal_bytes part = { payloads[i], strlen(payloads[i]) };
        journal_write_record(made.bytes + made.ends[i], &key, (journal_kind)(i + 1), &part, 1);
        made.ends[i + 1] = made.ends[i] + journal_record_size(&part, 1);
    }
    return made;
}

/* Checks the records that it gets, and counts them. */
static journal_status read_all(const uint8_t *bytes, size_t size, size_t *count)
{
    journal_reader reader;
    cr_assert(journal_reader_open(&reader, bytes, size, &(error){ 0 }));
    journal_record record;
    journal_status status;
    for (*count = 0; (status = journal_read(&reader, &record)) == JOURNAL_RECORD; ++*count) {
        cr_assert_eq(record.kind, *count + 1);
        cr_assert_eq(record.payload.size, strlen(payloads[*count]));
        cr_assert_eq(memcmp(record.payload.data, payloads[*count], record.payload.size), 0);
    }
    return status;
}

static size_t records_within(const sample *made, size_t size)
{
    size_t count = 0;
    while (count < RECORDS && made->ends[count + 1] <= size)
        count++;
    return count;
}

Test(format, a_cut_at_any_byte_keeps_the_whole_records)
{
    for (size_t cut = JOURNAL_PREAMBLE_BYTES, count; cut <= write_sample().ends[RECORDS]; cut++) {
        sample made = write_sample();
        memset(made.bytes + cut, 0, sizeof made.bytes - cut);
        for (size_t spare = 0; spare <= SPARE_BYTES; spare += SPARE_BYTES) {
            journal_status status = read_all(made.bytes, cut + spare, &count);
            cr_assert_eq(count, records_within(&made, cut));
            cr_assert(status == JOURNAL_END || (status == JOURNAL_TORN && cut != made.ends[count]));
        }
    }
}

Test(format, any_wrong_bit_is_damage)
{
    sample made = write_sample();
    for (size_t bit = made.ends[0] * 8, count; bit < made.ends[RECORDS] * 8; bit++) {
        made.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        cr_assert_eq(read_all(made.bytes, sizeof made.bytes, &count), JOURNAL_DAMAGED);
        cr_assert_eq(count, records_within(&made, bit / 8));
        made.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
}

Test(format, the_records_of_another_journal_are_damage)
{
    sample made = write_sample();
    journal_write_preamble(made.bytes, &(journal_key){ "another key" });
    size_t count;
    cr_assert_eq(read_all(made.bytes, sizeof made.bytes, &count), JOURNAL_DAMAGED);
    cr_assert_eq(count, 0);
}

Test(format, other_files_and_later_versions_are_refused)
{
    sample made = write_sample();
    journal_reader reader;
    error problem;
    cr_assert_not(journal_reader_open(&reader, made.bytes + 1, 100, &problem));
    cr_assert_str_eq(problem.text, "it is not a journal");
    made.bytes[8] = 2;
    cr_assert_not(journal_reader_open(&reader, made.bytes, 100, &problem));
    cr_assert_str_eq(problem.text, "it is a journal of version 2, and this program reads 1");
}
