#include "driver.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const STATES[] = { "connecting", "connected", "resuming", "closed" };

static const char *const CAUSES[] = { "other",  "unreachable", "unavailable", "incompatible",
                                      "ticket", "refused",     "kicked",      "replaced",
                                      "ended",  "not_found",   "listed" };

static const char *const KINDS[] = { "",           "spawned",    "added",      "changed",
                                     "removed",    "reparented", "teleported", "despawned",
                                     "left_view",  "event",      "answered",   "refused",
                                     "unanswered", "progress",   "payload",    "confirmed",
                                     "withdrawn",  "transferred" };

void note_state(const player *self)
{
    printf("%lu\tstate\t%s", self->id, STATES[self->state]);
    if (self->state == TW_CLOSED)
        printf("\t%s\t%s", CAUSES[tw_client_get_status(self->client)->cause],
               tw_client_error(self->client));
    putchar('\n');
}

static void print_items(const Bag *bag)
{
    for (int i = 0; i < bag->count; i++)
        printf("%s%d:%d", i ? "," : "", bag->items[i].kind, bag->items[i].count);
}

static void print_event(const tw_change *change)
{
    if (change->component == &Pack_component) {
        putchar('\t');
        print_items(change->data);
    } else if (change->component == &Notice_component) {
        const Notice *notice = change->data;
        printf("\t%s\t%" PRIu32, notice->text, notice->number);
    }
}

static void print_request(const player *self, const tw_change *change)
{
    for (uint32_t i = 0; i < self->request_count; i++)
        if (self->requests[i] == change->request)
            printf("\t%" PRIu32, i + 1);
    if (change->kind == TW_ANSWERED)
        print_event(change);
    else
        printf("\t%s", (const char *)change->data);
}

static void print_payload(const tw_payload *payload, bool is_whole)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; is_whole && i < payload->size; i++)
        sum += ((const uint8_t *)payload->bytes)[i];
    printf("\t%s\t%" PRIu32 "\t%" PRIu32, payload->name, payload->received,
           is_whole ? sum : payload->size);
}

void note_change(const player *self, const tw_change *change)
{
    printf("%lu\t%s", self->id, KINDS[change->kind]);
    if (change->request) {
        print_request(self, change);
    } else if (change->kind == TW_PROGRESS || change->kind == TW_PAYLOAD) {
        print_payload(change->data, change->kind == TW_PAYLOAD);
    } else if (change->kind == TW_EVENT) {
        printf("\t%s", change->component->name);
        print_event(change);
    } else {
        printf("\t%" PRIu64, change->entity);
        if (change->kind == TW_CONFIRMED)
            printf("\t%" PRIu64, *(const tw_entity *)change->data);
        else if (change->component)
            printf("\t%s", change->component->name);
    }
    putchar('\n');
}

static void note_entity(const player *self, tw_entity entity, const Position *position)
{
    tw_client *client = self->client;
    require(self, (uintptr_t)position % alignof(Position) == 0);
    printf("%lu\tentity\t%" PRIu64 "\tx=%.9g\towned=%d", self->id, entity, position->x,
           tw_client_owns(client, entity));
    Position newest;
    if (tw_client_read_newest(client, entity, &Position_component, &newest))
        printf("\tnewest_x=%.9g", newest.x);
    if (tw_client_parent(client, entity))
        printf("\tparent=%" PRIu64, tw_client_parent(client, entity));

    /* This one by name, as a program with no structs would read it. */
    const tw_component *described = tw_client_component_named(client, "Marker");
    const void *marker = tw_client_get_component(client, entity, described);
    tw_value number;
    if (marker && tw_field_get(described, marker, "number", &number))
        printf("\tmarker=%" PRIu64, number.as.natural);

    if (tw_client_has(client, entity, Bag)) {
        printf("\tbag=");
        print_items(tw_client_get(client, entity, Bag));
    }
    putchar('\n');
}

void note_entities(const player *self)
{
    tw_column found;
    require(self, tw_client_column(self->client, &Position_component, &found));
    for (uint32_t i = 0; i < found.count; i++)
        note_entity(self, found.entities[i], (const Position *)found.values + i);
}

#define TEXT(name) printf("\t" #name "=%s", status->name)
#define WHOLE(name) printf("\t" #name "=%" PRIu64, (uint64_t)status->name)
#define REAL(name) printf("\t" #name "=%f", status->name)

void note_status(const player *self)
{
    const tw_client_status *status = tw_client_get_status(self->client);
    require(self, tw_client_component_at(self->client, 0) &&
                      tw_client_event_named(self->client, "Order"));
    printf("%lu\tstatus\tinput=%s\tposition=%s\tcause=%s\tposition_bytes=%" PRIu64, self->id,
           status->input->name, status->position->name, CAUSES[status->cause],
           tw_client_bytes_of(self->client, "Position"));
    TEXT(game), TEXT(mismatch), TEXT(waiting), TEXT(misfit), TEXT(session), TEXT(found);
    REAL(drawn_tick), REAL(round_trip_ms), REAL(jitter_ms), REAL(delay_ms), REAL(lead_ms);
    WHOLE(player), WHOLE(tick), WHOLE(input_tick), WHOLE(tick_rate), WHOLE(complete);
    WHOLE(welcomes), WHOLE(schemas), WHOLE(bytes_received), WHOLE(bytes_sent);
    WHOLE(snapshots_received), WHOLE(snapshots_lost), WHOLE(inputs_sent), WHOLE(late_inputs);
    WHOLE(predicted), WHOLE(corrections), WHOLE(events_waiting), WHOLE(verified);
    WHOLE(mismatches), WHOLE(misfits), WHOLE(transfers);
    putchar('\n');
}
