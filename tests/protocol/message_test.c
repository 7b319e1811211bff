/* The encoding of what goes into and out of a session. */
#include "protocol/wire/handshake.h"
#include "protocol/wire/join.h"

#include <criterion/criterion.h>

static message_batch batch;

static void free_batch(void)
{
    message_batch_free(&batch);
}

TestSuite(message, .fini = free_batch);

static message first_message(void)
{
    message item;
    cr_assert(message_batch_next(&batch, &(size_t){ 0 }, &item));
    return item;
}

Test(message, a_batch_is_these_bytes_on_every_machine)
{
    static const char expected[] = "\x02\x04\x03\x02\x01\x09\0\0\0\x01\0\0\0\x02\0\0\0hi"
                                   "\x03\x07\0\0\0\0\0\0\0\0\0\0\0\x04\0\0\0\x06"
                                   "bye";
    message packet = { MESSAGE_UNRELIABLE, 0x01020304, 0x100000009, "hi", 2 };
    cr_assert(message_batch_add(&batch, &packet));
    cr_assert(
        message_batch_add_reason(&batch, MESSAGE_CLOSE, 7, &(error){ "bye", TW_CAUSE_KICKED }));
    cr_assert_eq(batch.bytes.count, sizeof expected - 1);
    cr_assert_arr_eq(batch.bytes.items, expected, sizeof expected - 1);

    message read = first_message();
    cr_assert(read.kind == packet.kind && read.connection == packet.connection);
    cr_assert(read.time_us == packet.time_us && read.size == 2 && memcmp(read.data, "hi", 2) == 0);
}

Test(message, one_that_is_cut_short_is_not_read)
{
    cr_assert(message_batch_add(&batch, &(message){ MESSAGE_RELIABLE, .data = "abc", .size = 3 }));
    while (batch.bytes.count--)
        cr_assert_not(message_batch_next(&batch, &(size_t){ 0 }, &(message){ 0 }));
}

Test(message, the_longest_reason_survives_and_a_missing_one_is_empty)
{
    error sent = { .cause = TW_CAUSE_ENDED }, read;
    memset(sent.text, 'x', sizeof sent.text - 1);
    cr_assert(message_batch_add_reason(&batch, MESSAGE_LOST, 1, &sent));
    message item = first_message();
    cr_assert_str_eq(message_reason(&item, &read)->text, sent.text);
    cr_assert_eq(read.cause, TW_CAUSE_ENDED);

    cr_assert_str_empty(message_reason(&(message){ .kind = MESSAGE_CLOSE }, &read)->text);
    cr_assert_eq(read.cause, TW_CAUSE_OTHER);
}

Test(message, a_join_request_survives_and_a_damaged_one_is_refused)
{
    join_request sent = { "ann", "Ann", "{}",         UINT64_MAX,         true,
                          false, 1200,  FEATURES_ALL, { "1.4", "proof" }, TRANSPORT_WEBSOCKET,
                          3 },
                 read;
    error problem;
    cr_assert(join_write(&batch, 5, 6, &sent));
    message open = first_message();
    cr_assert(open.kind == MESSAGE_OPEN && join_read(&open, &read, &problem));
    cr_assert(strcmp(read.id, "ann") == 0 && strcmp(read.name, "Ann") == 0 &&
              strcmp(read.data, "{}") == 0);
    cr_assert(read.login == UINT64_MAX && read.resuming && !read.verify &&
              read.max_packet_size == 1200 && read.features == FEATURES_ALL &&
              read.transport == TRANSPORT_WEBSOCKET && read.next_transfer == 3);
    cr_assert(strcmp(read.details.client_version, "1.4") == 0 &&
              strcmp(read.details.token, "proof") == 0);

    while (open.size--)
        cr_assert_not(join_read(&open, &read, &problem));
}

static feature_set features_of_hello(control_writer *writer)
{
    hello read;
    cr_assert(hello_read(writer->bytes.items, writer->bytes.count, &read, &(error){ 0 }));
    control_writer_free(writer);
    return read.features;
}

Test(message, every_set_of_features_survives_a_hello)
{
    for (feature_set set = 0; set <= FEATURES_ALL; set++) {
        control_writer writer = { 0 };
        hello_write(&writer, &(hello){ .features = set });
        cr_assert_eq(features_of_hello(&writer), set);
    }
}

Test(message, features_of_a_later_release_are_skipped)
{
    control_writer writer = { 0 };
    control_begin(&writer, "hello", 3);
    control_put_text_entry(&writer, "session", "");
    control_put_text_entry(&writer, "name", "");
    control_put_text(&writer, "features");
    msgpack_pack_array(&writer.packer, 2);
    control_put_text(&writer, "not invented yet");
    msgpack_pack_int(&writer.packer, 0);
    cr_assert_eq(features_of_hello(&writer), 0);
}
