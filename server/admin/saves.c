/* The routes for sessions that are on disk, whether or not they are running. */
#include "server/admin/routes.h"

enum { MAX_PAGE = 1000 };

typedef struct saves_page {
    save_directory *saves;
    stored_saves *stored;
    uint32_t cursor, limit;
} saves_page;

void saves_begin(api_call *self)
{
    saves_page *page = api_state(self, sizeof *page);
    if (!page)
        return;
    *page = (saves_page){ manager_saves(self->sessions), manager_stored_saves(self->sessions),
                          .limit = MAX_PAGE };
    if (argument_count(self, "cursor", 0, INT32_MAX, &page->cursor))
        argument_count(self, "limit", 1, MAX_PAGE, &page->limit);
}

static json_t *entry_to_json(const save_directory *saves, const save_entry *entry)
{
    crash_record crash;
    bool is_set_aside = saves && save_directory_read_crash(saves, entry->name, &crash) &&
                        crash.count >= CRASHES_TO_SET_ASIDE;
    return json_pack("{ss sb sb sI sI}", "name", entry->name, "dormant", entry->dormant,
                     "set_aside", is_set_aside, "bytes", (json_int_t)entry->bytes, "saved_at",
                     (json_int_t)entry->saved_at);
}

void saves_render(api_call *self)
{
    const saves_page *page = self->state;
    save_entries entries = { 0 };
    error problem;
    if (page->stored ? !stored_saves_list(page->stored, &entries, &problem)
                     : page->saves && !save_directory_list(page->saves, &entries, &problem)) {
        api_set_refusal(self, HTTP_INTERNAL_ERROR, "%s", problem.text);
    } else {
        json_t *saves = json_array();
        uint32_t at = page->cursor;
        for (; at < entries.count && at - page->cursor < page->limit; at++)
            json_array_append_new(saves, entry_to_json(page->saves, &entries.items[at]));
        self->answer = json_pack("{so so}", "saves", saves, "next",
                                 at < entries.count ? json_integer(at) : json_null());
    }
    array_free(&entries);
}

/* Ending a session. If it is not running, the disk is asked first whether it exists. */

typedef struct save_search {
    uv_work_t work;
    save_directory *saves;
    stored_saves *stored;
    bool found;
} save_search;

static void search(uv_work_t *work)
{
    const api_call *self = work->data;
    save_search *state = self->state;
    state->found = state->stored ? stored_saves_may_have(state->stored, self->session)
                                 : save_directory_has(state->saves, self->session);
}

static void after_search(uv_work_t *work, int status)
{
    (void)status;
    api_call *self = work->data;
    error refusal;
    if (((const save_search *)self->state)->found || api_host(self)) {
        manager_end(self->sessions, self->session, &self->request);
        return;
    }
    error_set(&refusal, "no session named '%s' is running or saved", self->session);
    self->failure_status = HTTP_NOT_FOUND;
    self->request.done(self->request.context, refusal.text);
}

void delete_begin(api_call *self)
{
    save_search *state = api_state(self, sizeof *state);
    if (!state)
        return;
    host_request *request = api_await(self, HTTP_UNAVAILABLE);
    *state = (save_search){ .work.data = self,
                            .saves = manager_saves(self->sessions),
                            .stored = manager_stored_saves(self->sessions) };
    if (api_host(self))
        manager_end(self->sessions, self->session, request);
    else if (state->saves || state->stored)
        uv_queue_work(self->work.loop, &state->work, search, after_search);
    else
        after_search(&state->work, 0);
}
