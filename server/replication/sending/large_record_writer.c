/* Writes the fragments of large records, and decides what an entity's later changes do meanwhile.
 */
#include "server/replication/sending/snapshot_writer.h"

#include "protocol/codec/record.h"
#include "protocol/wire/wire.h"

static const version *newest_of(const snapshot_writer *self, uint32_t handle)
{
    const view *client_view = &self->client->view;
    return replica_newest(entities_replica(self->entities, view_slot(client_view, handle),
                                           view_entry(client_view, handle)->owned));
}

static bool is_current(const snapshot_writer *self, const large_record *whole)
{
    return (uint32_t)newest_of(self, whole->handle)->tick == whole->version_tick;
}

static bool send_fragment(snapshot_writer *self, large_record *whole, uint32_t index)
{
    sent_window *window = &self->client->window;
    if (!sent_window_reserve(window, 1))
        return false;
    snapshot_header header = { self->header.tick, window->next, sent_window_count(window),
                               .audited = self->header.audited };
    fragment_header fragment = { whole->tick, header.sequence, whole->size, whole->count, index };

    uint8_t packet[WIRE_MAX_PACKET + BITS_SLACK];
    bit_writer writer = { .bytes = packet };
    snapshot_put_header(&writer, &header);
    bits_put_number(&writer, whole->handle, header.skip_order);
    record_put_kind(&writer, RECORD_FRAGMENT, true);
    large_record_put_header(
        &writer, &header,
        &(large_record_header){ fragment, whole->oldest, is_current(self, whole) });
    bits_append(&writer, whole->bytes + fragment_offset(&fragment, index),
                8 * (size_t)fragment_size(&fragment));

    uint32_t size = (uint32_t)bits_to_bytes(writer.count);
    large_record_set_unsent(whole, index, false);
    whole->in_flight++;
    view_entry(&self->client->view, whole->handle)->in_flight++;
    window->records.items[window->records.count++] =
        (sent_record){ whole->handle, (uint32_t)whole->tick };
    sent_window_add(window, (sent_snapshot){ (uint32_t)header.tick, (uint32_t)self->now_us, size, 1,
                                             (uint16_t)(index + 1) });
    return snapshot_writer_send(self, packet, size);
}

/* A fragment, and the header that ends the tick. */
static size_t bytes_needed(const subscriber *client)
{
    return client->max_packet_size + PACKET_MAX_HEADER;
}

/* Sends as many fragments as the window takes. Unless the selection has just `paid` for them, the
 * budget must take them too. */
static bool send_unsent(snapshot_writer *self, large_record *whole, bool paid)
{
    const subscriber *client = self->client;
    uint32_t index;
    while ((index = large_record_next_unsent(whole)) < whole->count &&
           sent_window_count(&client->window) < PACKET_WINDOW &&
           (paid || budget_is_full(&client->budget) ||
            client->budget.tokens >= (double)bytes_needed(client)))
        if (!send_fragment(self, whole, index))
            return false;
    whole->waits = index < whole->count || !is_current(self, whole);
    self->held_back |= whole->waits;
    return true;
}

bool large_records_start(snapshot_writer *self)
{
    subscriber *client = self->client;
    const selection *selected = &self->worker->selection;
    chosen_record chosen = selected->chosen.items[self->done++];
    encoding *encoded = &selected->records.encodings.items[chosen.encoding];
    /* Without a record, the owner of a predicted entity assumes that it has not changed. */
    bool predicted =
        version_is_predicted(&self->entities->types->components, newest_of(self, chosen.handle));
    large_record head = {
        chosen.handle,          encoded->version_tick,
        self->header.tick,      client->window.oldest,
        .may_wait = !predicted, .size = (uint32_t)bits_to_bytes(encoded->bit_count)
    };
    large_record *whole =
        large_records_add(&client->window.large_records, &head,
                          selected->records.bytes.items + encoded->bits, client->max_packet_size);
    if (!whole)
        return false;

    entry *tracked = view_entry(&client->view, chosen.handle);
    encoded->copies++;
    view_mark_sent(&client->view, chosen.handle);
    tracked->in_flight--; /* Its fragments are counted instead. */
    tracked->in_fragments = true;
    if (encoded->is_full_state) /* It has now been sent, so this makes nothing provisional. */
        view_note_full_state(tracked, encoded->version_tick);
    return send_unsent(self, whole, true);
}

/* A small change waits for the large record, and follows it as a delta. A large one replaces it. */
static bool is_worth_finishing(snapshot_writer *self, const large_record *whole)
{
    return is_current(self, whole) ||
           (whole->may_wait &&
            selection_measure_delta(&self->worker->selection, self->entities, self->client,
                                    whole->handle,
                                    whole->version_tick) <= 8 * self->client->max_packet_size);
}

bool large_records_continue(snapshot_writer *self, size_t *reserved)
{
    subscriber *client = self->client;
    large_record_list *large_records = &client->window.large_records;
    large_records_prune(large_records, &client->view);
    for (uint32_t i = 0; i < large_records->count; i++) {
        large_record *whole = large_records->items[i];
        if (!large_record_is_live(whole, &client->view) || !is_worth_finishing(self, whole))
            continue;
        if (!send_unsent(self, whole, false))
            return false;
        view_clear_pending(&client->view, whole->handle);
        if (large_record_next_unsent(whole) < whole->count)
            *reserved = bytes_needed(client);
    }
    client->may_overdraw = budget_is_full(&client->budget);
    return true;
}

void large_records_end_tick(subscriber *client)
{
    for (uint32_t i = 0; i < client->window.large_records.count; i++) {
        large_record *whole = client->window.large_records.items[i];
        if (whole->waits)
            view_set_pending(&client->view, whole->handle / VIEW_PAGE, view_bit(whole->handle));
        whole->waits = false;
    }
}
