#include "mine.h"

#include <stdio.h>
#include <string.h>
#include <tickwire/game.h>

/* On a call or a timer. */
typedef struct Task {
    tw_entity player;
    uint64_t request;
    uint32_t step;
} Task;

enum { PRICING, BANKING, OPENING, MOVING, LISTING };

static const tw_field task_fields[] = { { TW_FIELD(Task, player), .as = TW_ENTITY },
                                        { TW_FIELD(Task, request) },
                                        { TW_FIELD(Task, step) } };
static const tw_component Task_component = { TW_COMPONENT(Task, task_fields) };

static void move(tw_chunk *chunk)
{
    Place *at = tw_write(chunk, Place);
    const Stick *stick = tw_read(chunk, Stick);
    for (uint32_t i = 0; i < chunk->count; i++)
        walk(&at[i], &stick[i], chunk->dt);
}

static void circle(tw_chunk *chunk)
{
    float angle = (float)tw_world_tick(chunk->world) / 20;
    *tw_write(chunk, Place) = (Place){ 10 * cosf(angle), 10 * sinf(angle), 0 };
    tw_write(chunk, Spin)->turn = (tw_quat){ 0, 0, sinf(angle / 2), cosf(angle / 2) };
}

static void setup(tw_world *world)
{
    tw_session_configure(world, &(tw_session_options){ .tick_rate = 40, .snapshot_rate = 20 });
    tw_system_add(world, move, .terms = TW_TERMS(TW_WRITE(Place), TW_READ(Stick)));
    tw_system_add(world, circle, .terms = TW_TERMS(TW_WRITE(Place), TW_WRITE(Spin)));
    tw_topic_subscribe(world, "news");
    if (tw_setting_number(world, "level", 1, 9) > 1)
        tw_session_label(world, "{\"deep\": true}");
}

static void start(tw_world *world)
{
    for (int i = 0; i < 3; i++)
        tw_spawn(world, TW_WITH(Place, 4, (float)i, 0), TW_WITH_TAG(Ore));
    tw_spawn(world, TW_WITH(Place, 10, 0, 0), TW_WITH(Spin, { 0, 0, 0, 1 }));
}

static void stop(tw_world *world)
{
    if (tw_session_stop_reason(world) == TW_STOP_SHUTDOWN && !tw_session_is_dry_run(world))
        tw_store(world, .action = TW_STORE_ADD_SCORE, .collection = "log", .key = "shutdowns",
                 .score = 1);
}

static const char *admit(tw_world *world, const tw_player *who)
{
    const tw_login *login = tw_login_get(world);
    if (strcmp(login->client_version, "old") == 0)
        return "please update";
    if (*login->token && !login->reply)
        return tw_admit_after(world, tw_store(world, .collection = "bans", .key = who->name));
    return login->reply && login->reply->rows[0]->version != TW_ABSENT ? "you are banned" : NULL;
}

static void join(tw_world *world, tw_entity player)
{
    tw_add(world, player, Place);
    tw_add(world, player, Bag);
    uint8_t map[MAP_BYTES];
    for (size_t i = 0; i < sizeof map; i++)
        map[i] = (uint8_t)(i % 251);
    tw_payload_send(world, player, "map", map, sizeof map);
    if (*tw_login_get(world)->from)
        tw_send_session(world, tw_login_get(world)->from, News, "arrived",
                        (uint32_t)tw_setting_number(world, "level", 1, 9));
}

static void back(tw_world *world, tw_entity player)
{
    tw_send(world, player, Note, "back", tw_login_get(world)->resumed);
}

static void depart(tw_world *world, tw_entity player, enum tw_depart_cause cause)
{
    tw_store(world, .action = TW_STORE_SET_SCORE, .collection = "departures",
             .key = tw_get(world, player, tw_player)->name, .score = cause);
}

static void take_order(tw_world *world, const tw_event *heard, const Order *order)
{
    if (!order->count) {
        tw_request_refuse(world, heard->request, "order something");
        return;
    }
    *tw_get_mut(world, heard->player, Bag) = *order;
    tw_event_send(world, heard->player, &Bell_component, NULL);
    tw_spawn(world, TW_WITH(Place, WALL, 0, 0), TW_WITH(tw_spawn_key, heard->player, LAMP_KEY));
    tw_entity timer = tw_timer_start(world, 0.1);
    tw_set_parent(world, timer, heard->player);
    if (tw_timer_remaining(world, timer) > 0)
        tw_set(world, timer, Task, .player = heard->player, .request = heard->request);
}

static void timer(tw_world *world, tw_entity due)
{
    const Task *task = tw_get(world, due, Task);
    const Bag *bag = tw_get(world, task->player, Bag);
    tw_answer(world, task->request, Note, "dug", (uint32_t)bag->ores[0] + bag->ores[1]);
}

static void note_task(tw_world *world, tw_entity call, tw_entity player, uint32_t step)
{
    tw_set(world, call, Task, player, .step = step);
}

static void event(tw_world *world, const tw_event *heard)
{
    const Note *note = tw_event_as(heard, Note);
    tw_entity player = heard->player;
    if (!note)
        take_order(world, heard, tw_event_as(heard, Order));
    else if (strcmp(note->text, "sell") == 0)
        note_task(world,
                  tw_http(world, .url = "https://example.com/price/{}",
                          .arguments = TW_TEXTS("iron ore"), .headers = TW_TEXTS("Mine", "1"),
                          .body = tw_json_write(world, &Note_component, note),
                          .idempotency_key = "once", .timeout_seconds = 5),
                  player, PRICING);
    else if (strcmp(note->text, "descend") == 0)
        note_task(world, tw_session_create(world, .name = "deep", .settings = TW_TEXTS("level=2")),
                  player, OPENING);
    else if (strcmp(note->text, "list") == 0)
        note_task(world, tw_find(world, "{\"list\": {\"deep\": true}}"), player, LISTING);
    else
        tw_kick(world, player,
                tw_get(world, player, Bag)->count == 2 ? "the shift is over" : "you dug nothing");
}

static tw_entity bank(tw_world *world, const char *price_as_json)
{
    Note price = { 0 };
    tw_json_read(world, price_as_json, &Note_component, &price);
    const tw_store_step steps[] = {
        { TW_STORE_PUT, "sales", "first", "true", .if_version = TW_ABSENT },
        { TW_STORE_ADD_SCORE, "gold", "ada", .score = price.number },
        { TW_STORE_TOP, "gold", .first_rank = 1, .limit = 1 },
    };
    return tw_store_transaction(world, steps, 3);
}

static void tell(tw_world *world, tw_entity player, const char *text, uint32_t number)
{
    Note note = { .number = number };
    snprintf(note.text, sizeof note.text, "%s", text);
    tw_event_send(world, player, &Note_component, &note);
}

static void reply(tw_world *world, const tw_reply *given)
{
    if (!tw_has(world, given->call, Task))
        return;
    Task task = *tw_get(world, given->call, Task);
    if (!tw_alive(world, task.player))
        return;
    if (given->outcome != TW_SUCCEEDED)
        tell(world, task.player, given->conflict ? "conflict" : "failed", given->status);
    else if (task.step == PRICING)
        note_task(world, bank(world, given->body), task.player, BANKING);
    else if (task.step == BANKING)
        tw_publish(world, "news", News, "ranked", (uint32_t)given->rows[1]->rank);
    else if (task.step == OPENING)
        note_task(world, tw_transfer(world, given->body, &task.player, 1), task.player, MOVING);
    else if (task.step == LISTING)
        tell(world, task.player, given->row_count ? given->rows[0]->key : "", given->row_count);
}

static void message(tw_world *world, const tw_message *received)
{
    tw_event_send_all(world, &Note_component, tw_message_as(received, News));
}

TW_GAME(.name = "mine", .components = TW_COMPONENTS(MINE_SYNCED, &Task_component),
        .position = &Place_component, .input = &Stick_component,
        .server_events = TW_COMPONENTS(&Note_component, &Bell_component),
        .client_events = TW_COMPONENTS(&Note_component, &Order_component),
        .messages = TW_COMPONENTS(&News_component), .character = TW_COMPONENTS(&Bag_component),
        .settings = TW_SETTINGS("level=1"), .client_sessions = TW_TEXTS("create"),
        .client_settings = TW_SETTINGS("level=3"), .version = 1, .setup = setup, .start = start,
        .stop = stop, .admit = admit, .join = join, .back = back, .depart = depart, .event = event,
        .timer = timer, .reply = reply, .message = message);
