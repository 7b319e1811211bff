#include "server/hosting/finding/listing_queue.h"

#include "common/cli/clock.h"

enum { WRITE_INTERVAL_US = 100000, RETRY_INTERVAL_US = 1000000 };

/* It belongs to its host while that has a label, and then to the queue. The queue keeps its order,
 * so that the removal of a session never overtakes a successor of the same name. */
typedef struct queued_listing {
    struct queued_listing *next;
    bool is_queued;
    bool is_sent; /* as it is now, in the write that is under way */
    char session[TW_MAX_NAME + 1];
    uint32_t players, max_players;
    char label[DIRECTORY_MAX_LABEL + 1]; /* empty once it is to be removed */
} queued_listing;

static void enqueue(directory *self, queued_listing *changed)
{
    changed->is_sent = false;
    if (changed->is_queued)
        return;
    changed->is_queued = true;
    changed->next = NULL;
    *(self->first_listing ? &self->last_listing->next : &self->first_listing) = changed;
    self->last_listing = changed;
    directory_wake(self);
}

void listing_queue_note(directory *self, session_host *host, const char *label)
{
    if (label && !host->listing) /* without memory, the next job tries again */
        host->listing = calloc(1, sizeof *host->listing);
    queued_listing *own = host->listing;
    const session_stats *stats = &host->report.stats;
    uint32_t players = stats->players + stats->away + stats->reserved_slots;
    if (!own || (label && strcmp(own->label, label) == 0 && own->players == players &&
                 own->max_players == stats->max_players))
        return;
    self->manager->listings += (uint32_t)((label != NULL) - (*own->label != '\0'));
    memcpy(own->session, host->report.name, sizeof own->session);
    snprintf(own->label, sizeof own->label, "%s", label ? label : "");
    own->players = players;
    own->max_players = stats->max_players;
    host->listing = label ? own : NULL;
    enqueue(self, own);
}

static void on_written(void *context, const tw_reply *reply)
{
    directory *self = context;
    bool is_written = reply->outcome == TW_SUCCEEDED;
    self->is_writing_listings = false;
    self->next_listings_us = clock_now_us() + (is_written ? WRITE_INTERVAL_US : RETRY_INTERVAL_US);

    queued_listing *rest = self->first_listing;
    self->first_listing = NULL;
    for (queued_listing *each; (each = rest);) {
        rest = each->next;
        each->is_queued = false;
        if (!is_written || !each->is_sent)
            enqueue(self, each);
        else if (!*each->label)
            free(each);
    }
}

static void write_all(directory *self)
{
    uint32_t count = 0;
    for (const queued_listing *each = self->first_listing; each; each = each->next)
        count++;
    control_writer *writer = directory_begin_operation(self, LISTINGS_WRITE, 1);
    control_put_text(writer, "listings");
    msgpack_pack_array(&writer->packer, count);
    for (queued_listing *each = self->first_listing; each; each = each->next) {
        listing_put(writer,
                    &(listing){ each->session, each->label, each->players, each->max_players });
        each->is_sent = true;
    }
    self->is_writing_listings = true;
    own_calls_send(&self->calls, "(listings)", on_written, self);
}

bool listing_queue_poll(directory *self)
{
    if (self->first_listing && !self->is_writing_listings && self->manager->net &&
        clock_now_us() >= self->next_listings_us)
        write_all(self);
    return self->first_listing;
}

void listing_queue_free(directory *self)
{
    for (queued_listing *each; (each = self->first_listing); free(each))
        self->first_listing = each->next;
}
