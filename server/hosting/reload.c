/* A reload goes round the sessions twice. First each restores its world into a session of the new
 * code, and throws that away. If all could, each does it for good, and hands its clients over. */
#include "common/cli/clock.h"
#include "server/hosting/table.h"

/* One session's part. */

typedef struct move {
    host_request visit;
    session_host *item;
    room_recipe recipe;
    bool done;
    error problem;
} move;

static session *make_successor(session_host *item, room_recipe recipe, error *problem)
{
    save_bytes bytes = { 0 };
    save source;
    session *successor = NULL;
    if (room_capture(item, &bytes, problem)) {
        save_finish(&bytes);
        if (save_open(&source, &bytes, problem) == SAVE_VALID) {
            recipe.source = &source;
            recipe.predecessor = recipe.dry_run ? NULL : item->session;
            successor = room_make_session(item, &recipe, problem);
            save_close(&source);
        }
    }
    array_free(&bytes);
    return successor;
}

/* An error in a script stops its session, and most show on the first tick. One in C would end the
 * process whenever it came, so such a game is spared a tick that does not count. */
static bool survives_a_tick(session *trial, const loaded_game *game, error *problem)
{
    message_batch outbox = { 0 };
    bool survived = !game->script ||
                    session_tick(trial, clock_now_us(), &(message_batch){ 0 }, &outbox, problem);
    message_batch_free(&outbox);
    return survived;
}

static bool run_move(void *context, session_host *item)
{
    move *self = context;
    session *successor = make_successor(item, self->recipe, &self->problem);
    self->done = successor && (!self->recipe.dry_run ||
                               survives_a_tick(successor, self->recipe.game, &self->problem));
    if (!successor || self->recipe.dry_run) {
        loader_destroy_session(successor);
        return true;
    }
    loader_destroy_session(item->session);
    item->session = successor;
    item->game = self->recipe.game;
    return true;
}

static void count_move_in(session_manager *table);

static void on_move_done(void *context, const char *failure)
{
    move *self = context;
    session_host *item = self->item;
    session_manager *table = item->table;
    reloading *reload = &table->reload;
    if (self->done && !self->recipe.dry_run) {
        code_release(item->code);
        item->code = code_share(reload->code);
    } else if (!self->done && item->fate == ROOM_LIVES) {
        reload->failed = true;
        error_set(&reload->problem, "session %s: %s", item->name,
                  failure ? failure : self->problem.text);
        if (reload->rehearsed)
            room_log(item, LOG_ERROR, " stays on the old code");
    }
    free(self);
    count_move_in(table);
}

/* The rounds. */

static void go_round(session_manager *table)
{
    reloading *self = &table->reload;
    self->moves_out = 1;
    for (uint32_t i = table->listed.count; i-- > 0;) {
        move *part = malloc(sizeof *part);
        if (!part) {
            self->failed = true;
            error_set(&self->problem, "out of memory");
            break;
        }
        *part = (move){ .visit = { run_move, on_move_done, part, NULL },
                        .item = table->listed.items[i],
                        .recipe = { .game = &self->code->loaded, .dry_run = !self->rehearsed } };
        self->moves_out++;
        host_run_job(part->item, &part->visit);
    }
    count_move_in(table);
}

static void finish(session_manager *table)
{
    reloading *self = &table->reload;
    if (self->failed)
        error_set(&self->problem, "%s: %s",
                  self->rehearsed ? "not every session was reloaded"
                                  : "the reload failed, and the old code runs on",
                  self->problem.text);
    log_write(self->failed ? LOG_ERROR : LOG_INFO, "%s",
              self->failed ? self->problem.text : "reloaded the game");
    ++*(self->failed ? &table->totals.failed_reloads : &table->totals.reloads);
    code_release(self->code);
    errands_finish(&self->served, self->failed ? self->problem.text : NULL);
    self->under_way = false;
    if (self->wanted)
        manager_reload(table, NULL);
    rooms_finish_if_closed(table);
}

static void count_move_in(session_manager *table)
{
    reloading *self = &table->reload;
    if (--self->moves_out)
        return;
    if (self->failed || self->rehearsed) {
        finish(table);
        return;
    }
    self->rehearsed = true;
    code_release(table->code);
    table->code = code_share(self->code);
    go_round(table);
}

static void load(uv_work_t *work)
{
    session_manager *table = work->data;
    table->reload.code = code_load_and_try(table->config, &table->reload.problem);
}

static void after_load(uv_work_t *work, int status)
{
    (void)status;
    session_manager *table = work->data;
    table->reload.failed = !table->reload.code;
    if (table->reload.failed)
        finish(table);
    else
        go_round(table);
}

void manager_reload(session_manager *self, host_request *request)
{
    reloading *reload = &self->reload;
    if (request)
        errands_push(&reload->waiting, request);
    reload->wanted = true;
    if (!self->net) {
        errands_finish(&reload->waiting, "the server is shutting down");
    } else if (!reload->under_way) {
        *reload = (reloading){ .under_way = true, .served = reload->waiting, .work.data = self };
        uv_queue_work(self->loop, &reload->work, load, after_load);
    }
}
