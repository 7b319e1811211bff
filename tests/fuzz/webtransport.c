/* Any bytes as a stream of each kind, and as a first packet to the UDP port. A stream must give the
 * same items however it is cut into packets, and the port must answer with less than it got.
 * webtransport_pair.c has whole sessions. */
#include "common/base/little_endian.h"
#include "protocol/webtransport/client.h"
#include "server/web/webtransport_retry.h"
#include "tests/fuzz/webtransport_pair.h"

enum { FIRST_PACKET = STREAM_IGNORED + 1, PAIR, KINDS, MAX_MESSAGE_BYTES = 3000 };

/* What a stream gave. */
typedef struct outcome {
    uint64_t hash;
    uint32_t items;
    bool failed;
} outcome;

/* What was read must survive being written and read again. */
static void check_headers(http3_headers *headers)
{
    headers->values[HTTP3_STATUS][0] = '2'; /* at least one field */
    send_queue written = { 0 };
    REQUIRE(http3_write_headers(&written, headers));
    stream_reader reader = { .state = STREAM_AT_HEADERS };
    for (size_t size; written.unsent; send_queue_mark_sent(&written, size)) {
        const uint8_t *bytes = send_queue_peek(&written, &size);
        REQUIRE(stream_reader_add(&reader, bytes, size));
    }
    http3_cursor payload;
    http3_headers again;
    error problem;
    if (stream_reader_next(&reader, &payload, &problem) == STREAM_ITEM_HEADERS)
        REQUIRE(http3_read_headers(payload, &again, &problem) &&
                memcmp(headers, &again, sizeof again) == 0);
    else
        REQUIRE(strstr(problem.text, "over the limit"));
    stream_reader_free(&reader);
    send_queue_free(&written);
}

static bool parse_item(stream_item item, http3_cursor payload)
{
    http3_headers headers;
    error problem;
    if (item == STREAM_ITEM_SETTINGS)
        return http3_read_settings(payload, &(bool){ false }, &problem);
    if (item != STREAM_ITEM_HEADERS)
        return item != STREAM_ITEM_INVALID;
    bool read = http3_read_headers(payload, &headers, &problem);
    if (read)
        check_headers(&headers);
    return read;
}

static void take_items(stream_reader *reader, outcome *result)
{
    http3_cursor payload;
    for (stream_item item; (item = stream_reader_next(reader, &payload, &(error){ 0 }));) {
        if (item == STREAM_ITEM_INVALID || item == STREAM_ITEM_SESSION_HEADER)
            payload = (http3_cursor){ 0 };
        result->items++;
        result->failed |= !parse_item(item, payload);
        result->hash = result->hash * 31 + item;
        for (size_t i = 0; i < payload.left; i++)
            result->hash = result->hash * 31 + payload.at[i];
    }
    REQUIRE(reader->bytes.count <= HTTP3_MAX_FRAME + 2 * sizeof(uint64_t));
}

static outcome read_stream(stream_state state, const uint8_t *data, size_t size, size_t part)
{
    outcome result = { 0 };
    stream_reader reader = { state, .max_message_bytes = MAX_MESSAGE_BYTES };
    for (size_t at = 0; at < size; at += part) {
        REQUIRE(stream_reader_add(&reader, data + at, part < size - at ? part : size - at));
        take_items(&reader, &result);
    }
    stream_reader_free(&reader);
    return result;
}

static bool try_stream(stream_state state, const uint8_t *data, size_t size, size_t part)
{
    outcome whole = read_stream(state, data, size, size),
            cut = read_stream(state, data, size, part);
    REQUIRE(whole.hash == cut.hash && whole.items == cut.items && whole.failed == cut.failed);
    return whole.items && !whole.failed;
}

static ngtcp2_path any_path(void)
{
    static struct sockaddr_in address = { .sin_family = AF_INET };
    ngtcp2_addr end = { (struct sockaddr *)&address, sizeof address };
    return (ngtcp2_path){ .local = end, .remote = end };
}

static void count_reply(void *total, const ngtcp2_path *path, const uint8_t *packet, size_t size)
{
    (void)path, (void)packet;
    *(size_t *)total += size;
}

static bool try_first_packet(const uint8_t *data, size_t size)
{
    size_t replied = 0;
    ngtcp2_path path = any_path();
    quic_host host = { &replied, count_reply, .now_ns = NGTCP2_SECONDS };
    validated_initial initial;
    REQUIRE(!retry_validate(&(retry_key){ { 1 } }, &host, &path, data, size, &initial));
    REQUIRE(replied < size);
    return replied;
}

/* The first byte is the kind of input, and the second the size of a stream's parts. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 3)
        return 0;
    unsigned kind = data[0] % KINDS;
    if (kind == PAIR)
        webtransport_pair_run(data + 1, size - 1);
    else if (kind == FIRST_PACKET)
        target_accepted += try_first_packet(data + 2, size - 2);
    else
        target_accepted += try_stream(kind, data + 2, size - 2, 1U + data[1]);
    return 0;
}

/* Seeds. */

static void emit_stream(seed_sink *emit, stream_state state, send_queue *stream)
{
    uint8_t seed[1024] = { (uint8_t)state, 2 };
    size_t size;
    const uint8_t *bytes = send_queue_peek(stream, &size);
    memcpy(seed + 2, bytes, size);
    emit(seed, 2 + size);
    send_queue_free(stream);
}

static void emit_packet(void *emit, const ngtcp2_path *path, const uint8_t *packet, size_t size)
{
    (void)path;
    uint8_t seed[2 + DATAGRAM_MAX_SENT] = { FIRST_PACKET };
    memcpy(seed + 2, packet, size);
    (*(seed_sink **)emit)(seed, 2 + size);
}

static void emit_first_packet(seed_sink *emit, const webtransport_target *target)
{
    quic_host host = { &emit, emit_packet, .now_ns = NGTCP2_SECONDS };
    quic_connection client = { .host = &host };
    ngtcp2_path path = any_path();
    REQUIRE(quic_connect(&client, &path, target->trust));
    quic_write(&client);
    quic_free(&client);
    map_free(&host.slots);
}

void target_make_seeds(seed_sink *emit)
{
    webtransport_target target;
    send_queue stream = { 0 };
    REQUIRE(webtransport_target_init(&target, &(host_port){ "127.0.0.1", 443 }, &(error){ 0 }));
    emit_first_packet(emit, &target);
    webtransport_pair_make_seeds(PAIR, emit);

    REQUIRE(http3_write_settings(&stream));
    emit_stream(emit, STREAM_AT_TYPE, &stream);

    static const uint8_t unknown_frame[] = { 0x21, 2, 'h', 'i' };
    memcpy(send_queue_append(&stream, sizeof unknown_frame), unknown_frame, sizeof unknown_frame);
    REQUIRE(http3_write_headers(&stream, &target.request));
    emit_stream(emit, STREAM_AT_HEADERS, &stream);

    REQUIRE(http3_write_stream_header(&stream));
    for (uint32_t size = 0; size < 100; size += 33)
        le_store_32(memset(send_queue_append(&stream, 4 + size), 'x', 4 + size), size);
    emit_stream(emit, STREAM_AT_SESSION_HEADER, &stream);
    webtransport_target_free(&target);
}
