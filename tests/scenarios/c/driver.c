#include "driver.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PLAYERS = 128, MAX_WORDS = 24, MAX_LINE_BYTES = 1024 };

static player players[MAX_PLAYERS];

void require(const player *self, bool worked)
{
    if (worked)
        return;
    fprintf(stderr, "client %lu: a call failed: %s\n", self->id, tw_client_error(self->client));
    exit(EXIT_FAILURE);
}

static double now_seconds(void)
{
#ifdef _WIN32
    return (double)clock() / CLOCKS_PER_SEC; /* there it counts real time */
#else
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
#endif
}

static bool is(const char *word, const char *wanted)
{
    return strcmp(word, wanted) == 0;
}

static uint32_t number_of(const char *word)
{
    return (uint32_t)strtoul(word, NULL, 10);
}

static void run_steps(const player *self)
{
    for (const tw_step *step; (step = tw_client_next_step(self->client));) {
        if (step->entity != tw_client_get_status(self->client)->player)
            continue;
        const Stick *stick = step->input;
        Position *position =
            tw_client_predicted_component(self->client, step->entity, &Position_component);
        position->x = (float)(position->x + self->speed * stick->x * step->dt);
    }
}

static void poll_player(player *self)
{
    double now = now_seconds();
    uint32_t state = tw_client_poll(self->client, now);
    require(self, tw_client_next_poll_seconds(self->client) < now + 1);
    run_steps(self);
    for (const tw_change *change; (change = tw_client_next_change(self->client));) {
        const Sample *sample = tw_change_as(change, Sample);
        if (sample)
            require(self, (uintptr_t)sample % alignof(Sample) == 0 &&
                              tw_client_send_event(self->client, &Sample_component, sample));
        else
            note_change(self, change);
    }
    if (state != self->state) {
        self->state = state;
        note_state(self);
    }
}

static bool set_option(tw_client_options *options, const char *key, const char *value)
{
#define TEXT(name) (is(key, #name) && (options->name = value, true))
#define WHOLE(name) (is(key, #name) && (options->name = number_of(value), true))
    return TEXT(address) || TEXT(session) || TEXT(name) || TEXT(ticket) || TEXT(guest_key) ||
           TEXT(client_version) || TEXT(token) || TEXT(find) || WHOLE(lenient) ||
           WHOLE(timeout_ms) || WHOLE(verify) || WHOLE(latency_ms) || WHOLE(jitter_ms) ||
           WHOLE(loss_percent) || WHOLE(seed);
}

static void set_mode(const player *self, const char *interpolate, const char *predict)
{
    tw_client_set_mode(self->client,
                       number_of(interpolate) * TW_INTERPOLATE | number_of(predict) * TW_PREDICT);
}

static void connect_player(player *self, char **words)
{
    tw_client_options options = { .components = ALL_COMPONENTS + 1 };
    const char *interpolate = "1", *predict = "0";
    for (char *key; (key = *words++);) {
        char *value = strchr(key, '=');
        *value++ = '\0';
        if (is(key, "components"))
            options.components = ALL_COMPONENTS;
        else if (is(key, "interpolate"))
            interpolate = value;
        else if (is(key, "predict"))
            predict = value;
        else
            require(self, set_option(&options, key, value));
    }
    self->client = tw_client_connect_sized(&options, sizeof options);
    self->speed = 3;
    set_mode(self, interpolate, predict);
}

static void close_player(player *self)
{
    require(self, tw_client_socket(self->client) >= 0);
    tw_client_destroy(self->client);
    self->client = NULL;
}

static void send_order(player *self, char **words, bool is_request)
{
    Order order = { .number = number_of(words[1]) };
    snprintf(order.verb, sizeof order.verb, "%s", words[0]);
    if (!is_request) {
        require(self, tw_client_send_event(self->client, &Order_component, &order));
        return;
    }
    uint32_t request = tw_client_send_request(self->client, &Order_component, &order);
    require(self, request && self->request_count < MAX_REQUESTS);
    self->requests[self->request_count++] = request;
}

static void send_pack(const player *self, char *text)
{
    Pack pack = { 0 };
    for (; *text && pack.count < MAX_ITEMS; text += *text == ',') {
        Item *item = &pack.items[pack.count++];
        item->kind = (uint8_t)strtoul(text, &text, 10);
        item->count = (uint16_t)strtoul(text + 1, &text, 10);
    }
    require(self, tw_client_send_event(self->client, &Pack_component, &pack));
}

static void spawn(const player *self, uint32_t key)
{
    tw_entity stand_in =
        tw_client_predict_spawn(self->client, key, TW_PARTS(TW_WITH(Position, .x = 0)));
    require(self, stand_in);
    printf("%lu\tstand_in\t%" PRIu64 "\n", self->id, stand_in);
}

static void run_command(player *self, const char *verb, char **words)
{
    if (is(verb, "connect"))
        connect_player(self, words);
    else if (is(verb, "close"))
        close_player(self);
    else if (is(verb, "mode"))
        set_mode(self, words[0], words[1]);
    else if (is(verb, "input"))
        require(self, tw_client_send_input(self->client, &Stick_component,
                                           &(Stick){ (int8_t)strtol(words[0], NULL, 10) }));
    else if (is(verb, "speed"))
        self->speed = number_of(words[0]);
    else if (is(verb, "send") || is(verb, "request"))
        send_order(self, words, is(verb, "request"));
    else if (is(verb, "pack"))
        send_pack(self, words[0]);
    else if (is(verb, "spawn"))
        spawn(self, number_of(words[0]));
    else if (is(verb, "look"))
        note_entities(self);
    else if (is(verb, "status"))
        note_status(self);
    else
        require(self, false);
}

static void run_line(char *line)
{
    char *words[MAX_WORDS + 1] = { line };
    line[strcspn(line, "\n")] = '\0';
    for (size_t count = 1; count < MAX_WORDS && (line = strchr(line, '\t')); count++) {
        *line++ = '\0';
        words[count] = line;
    }
    if (words[1]) {
        player *self = &players[number_of(words[1]) % MAX_PLAYERS];
        self->id = number_of(words[1]);
        run_command(self, words[0], words + 2);
        return;
    }
    for (player *each = players; each < players + MAX_PLAYERS; each++)
        if (each->client)
            poll_player(each);
}

int main(void)
{
    for (char line[MAX_LINE_BYTES]; fgets(line, sizeof line, stdin);) {
        run_line(line);
        puts("done");
        fflush(stdout);
    }
    for (player *each = players; each < players + MAX_PLAYERS; each++)
        tw_client_destroy(each->client);
    return EXIT_SUCCESS;
}
