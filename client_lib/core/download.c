#include "client_lib/core/download.h"

enum { RECEIPT_INTERVAL_US = 100000 };

void download_begin_poll(download *self)
{
    for (partial_payload *next; self->finished; self->finished = next) {
        next = self->finished->next;
        free(self->finished);
    }
}

void download_free(download *self)
{
    download_begin_poll(self);
    free(self->current);
}

void download_restart(download *self)
{
    free(self->current);
    *self = (download){ .finished = self->finished };
}

static bool report(partial_payload *payload, enum tw_change_kind kind, render_state *render)
{
    tw_change change = { .tick = (uint64_t)render->time, .kind = kind, .data = &payload->shown };
    return array_push(&render->changes, change);
}

bool download_report_progress(download *self, render_state *render)
{
    bool is_due = self->current && self->has_progress;
    self->has_progress = false;
    return !is_due || report(self->current, TW_PROGRESS, render);
}

static bool finish_if_whole(download *self, render_state *render, error *problem)
{
    partial_payload *payload = self->current;
    self->has_progress = true;
    if (payload->shown.received < payload->shown.size)
        return true;
    payload->shown.bytes = payload->bytes;
    payload->next = self->finished;
    self->finished = payload;
    self->current = NULL;
    self->whole_count++;
    self->is_receipt_due = true;
    return report(payload, TW_PAYLOAD, render) || error_fail(problem, "out of memory");
}

static partial_payload *create_payload(const payload_header *header)
{
    size_t end = (size_t)header->size + 1;
    partial_payload *self = calloc(1, sizeof *self + end + payload_chunk_count(header));
    if (!self)
        return NULL;
    self->header = *header;
    self->shown = (tw_payload){ self->header.name, .size = header->size };
    self->arrived = (bool *)(self->bytes + end);
    return self;
}

bool download_receive_header(download *self, const control_message *parsed, render_state *render,
                             error *problem)
{
    payload_header header;
    if (!payload_read_header(parsed, &header) || header.number > self->whole_count)
        return error_fail(problem, "the announcement of a payload is malformed");
    self->announced = self->is_receipt_due = true;
    if (header.number < self->whole_count ||
        (self->current && self->current->header.chunk_size == header.chunk_size))
        return true;

    free(self->current);
    self->current = create_payload(&header);
    return self->current ? finish_if_whole(self, render, problem)
                         : error_fail(problem, "out of memory");
}

bool download_receive_chunk(download *self, const payload_chunk *chunk, render_state *render,
                            error *problem)
{
    partial_payload *payload = self->current;
    if (!payload || chunk->number != payload->header.number)
        return true;
    const payload_header *header = &payload->header;
    uint32_t count = payload_chunk_count(header);
    if (chunk->index >= count || chunk->size != payload_chunk_size(header, chunk->index))
        return error_fail(problem, "a chunk of a payload is malformed");
    if (payload->arrived[chunk->index])
        return true;

    memcpy(payload->bytes + (size_t)chunk->index * header->chunk_size, chunk->bytes, chunk->size);
    payload->arrived[chunk->index] = true;
    payload->shown.received += (uint32_t)chunk->size;
    while (payload->first < count && payload->arrived[payload->first])
        payload->first++;
    return finish_if_whole(self, render, problem);
}

/* Receipts go on while nothing arrives, because that is how the loss of the last chunks shows. */
bool download_write_receipt(download *self, control_writer *writer, uint64_t tick, uint64_t now_us)
{
    const partial_payload *payload = self->current;
    bool has_news = payload && tick > self->receipt_tick && now_us >= self->next_receipt_us;
    if (!self->announced || !(self->is_receipt_due || has_news))
        return false;

    payload_receipt receipt = { self->whole_count - 1, PAYLOAD_WHOLE, .tick = tick };
    if (payload) {
        receipt.number = payload->header.number;
        receipt.first = payload->first;
        uint32_t rest = payload_chunk_count(&payload->header) - payload->first;
        for (uint32_t i = 0; i < rest && i < PAYLOAD_WINDOW; i++)
            receipt.received[i / 8] |= (uint8_t)(payload->arrived[payload->first + i] << i % 8);
    }
    payload_write_receipt(writer, &receipt);
    self->is_receipt_due = false;
    self->receipt_tick = tick;
    self->next_receipt_us = now_us + RECEIPT_INTERVAL_US;
    return true;
}
