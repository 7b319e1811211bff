#include "server/replication/news.h"

#include "server/replication/sight.h"

#include <math.h>

static void reconsider(interest_pass *pass, uint32_t handle)
{
    uint32_t number = view_slot(pass->shown, handle);
    sight_consider(pass, number, roster_entity_in(pass->entities, number));
}

static void take_news_of(interest_pass *pass, uint32_t handle)
{
    view *shown = pass->shown;
    uint32_t number = view_slot(shown, handle);
    unsigned news = pass->entities->news.items[number];
    const entry *held = view_entry(shown, handle);
    if (news & NEWS_GONE) {
        view_remove(shown, handle, ENTRY_DESPAWNED);
        return;
    }
    if (held->state != ENTRY_SHOWN)
        return;

    if (news & (unsigned)NEWS_CHANGED << schema_audience(pass->entities->types, held->owned))
        view_mark_pending(shown, handle);
    if ((news & NEWS_REVIEW) ||
        ((news & NEWS_JUMPED) && !isinf(pass->eye->radius) &&
         (held->has_parent || !sight_is_within(pass, pass->entities->slots.items[number].position,
                                               sight_leaving_radius(pass)))))
        reconsider(pass, handle);
}

static uint64_t news_of_eight(const uint8_t *news, const uint32_t *slots)
{
    uint64_t eight = 0;
    for (unsigned i = 0; i < 8; i++)
        eight |= (uint64_t)news[slots[i]] << 8 * i;
    return eight;
}

/* Nearly all news is that a plain entity changed, which needs no look at its entry. Returns the
 * page's bits for those that have other news, or are not plain. */
static uint64_t take_plain_changes(const interest_pass *pass, view_page *page)
{
    uint8_t other_news = NEWS_GONE | NEWS_REVIEW | (isinf(pass->eye->radius) ? 0 : NEWS_JUMPED);
    uint64_t changed = 0, other = page->taken & ~page->plain;
    for (unsigned i = 0, count = bit_length(page->taken); i < count; i += 8) {
        uint64_t eight = news_of_eight(pass->entities->news.items, page->slots + i);
        changed |= (uint64_t)bit_for_each_byte(eight, NEWS_CHANGED) << i;
        other |= (uint64_t)bit_for_each_byte(eight, other_news) << i;
    }
    changed &= ~other;
    for (uint64_t again = changed & page->pending; again;)
        view_note_missed(&page->entries[view_take_bit(&again)]);
    page->pending |= changed;
    return other;
}

/* Goes through the view or through the news, whichever is less work. */
void news_take(interest_pass *pass)
{
    enum { PROBE_COST = 64 };
    const roster *entities = pass->entities;
    const view *shown = pass->shown;
    if (!array_reserve(&pass->scratch->handles, shown->count + 1)) {
        pass->out_of_memory = true;
        return;
    }

    uint32_t *handles = pass->scratch->handles.items;
    uint32_t count = 0;
    if (entities->noted.count < shown->count / PROBE_COST) {
        for (uint32_t i = 0; i < entities->noted.count; i++) {
            handles[count] = view_find(shown, entities->noted.items[i]);
            count += handles[count] != VIEW_NO_HANDLE;
        }
    } else {
        for (uint32_t page = 0; page < shown->pages.count; page++)
            for (uint64_t other = take_plain_changes(pass, &shown->pages.items[page]); other;)
                handles[count++] = page * VIEW_PAGE + view_take_bit(&other);
    }
    for (uint32_t i = 0; i < count; i++)
        take_news_of(pass, handles[i]);
}
