/* The client library and the real daemon, with a relay for the network between them. */
#include "common/tickets/ticket.h"
#include "protocol/secure/key_exchange.h"
#include "tests/e2e/echo_game.h"
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/udp_relay.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

static const ticket_secret secret = { 32, "0123456789abcdef0123456789abcdef" };

static process server;
static udp_relay network;
static char ticket[TICKET_CAPACITY];

static tw_client *client;
static uint32_t state;
static double skipped_seconds; /* by which the client's clock is ahead */
static uint32_t echoes;
static Chat last_echo;

static void run(void)
{
    udp_relay_run(&network);
    state = tw_client_poll(client, clock_now_seconds() + skipped_seconds);
    for (const tw_change *change; (change = tw_client_next_change(client));)
        if (change->kind == TW_EVENT) {
            last_echo = *(const Chat *)change->data;
            echoes++;
        }
}

static const char *new_ticket(void)
{
    ticket_request request = { .player = "ann",
                               .audience = "tickwire",
                               .expires = time(NULL) + 600 };
    cr_assert(ticket_issue(&request, &secret, ticket, &(error){ 0 }));
    return ticket;
}

static void start_daemon(const char *grace, const char *client_timeout)
{
    char path[] = "/tmp/tickwire-secret-XXXXXX";
    int file = mkstemp(path);
    cr_assert_eq(write(file, secret.bytes, secret.size), (ssize_t)secret.size);
    close(file);
    START_DAEMON(&server, "--game", "echo", "--ticket-secret-file", path, "--set", grace,
                 "--client-timeout", client_timeout);
    unlink(path);
}

static void connect_client(void)
{
    udp_relay_open(&network, server.port, &(link_conditions){ 0 });
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%hu", network.port);
    static const tw_component *const components[] = { &Chat_component, &Upload_component, NULL };
    client = tw_client_connect(&(tw_client_options){ .address = address,
                                                     .name = "Ann of Green Gables",
                                                     .ticket = new_ticket(),
                                                     .components = components });
}

static void start_with(const char *grace, const char *client_timeout)
{
    start_daemon(grace, client_timeout);
    connect_client();
    AWAIT(state != TW_CONNECTING, run());
    cr_assert_eq(state, TW_CONNECTED, "%s", tw_client_error(client));
}

static void stop(void)
{
    players_leave();
    tw_client_destroy(client);
    udp_relay_run(&network);
    udp_relay_close(&network);
    process_stop(&server);
}

static void send_chat(void)
{
    cr_assert(tw_client_send(client, Chat, .text = "meet at the mill"), "%s",
              tw_client_error(client));
}

static void expect_echoes(uint32_t count)
{
    AWAIT(echoes >= count || state == TW_CLOSED, run());
    cr_assert(echoes == count && state == TW_CONNECTED, "%s", tw_client_error(client));
    cr_assert_str_eq(last_echo.text, "meet at the mill");
}

static void await_log(const char *part)
{
    AWAIT(strstr(process_log(&server), part), run());
}

/* Advances the client's clock, so that the test need not wait for its timeout. */
static void break_network(void)
{
    network.broken = true;
    AWAIT(state == TW_RESUMING, (skipped_seconds += 0.1, run()));
}

static void expect_closed_for(enum tw_cause cause, const char *reason)
{
    AWAIT(state == TW_CLOSED, run());
    assert_contains(tw_client_error(client), reason);
    cr_assert_eq(tw_client_get_status(client)->cause, cause);
}

static bool captured(const char *text)
{
    return udp_relay_captured(&network, text, strlen(text));
}

Test(connection, a_capture_holds_no_chat_no_name_and_no_signature)
{
    start_with("grace=60", "60");
    send_chat();
    expect_echoes(1);

    credential split;
    cr_assert(credential_from_ticket(&split, ticket, &(error){ 0 }));
    cr_assert(udp_relay_captured(&network, split.token, split.size),
              "the claims do travel in the clear");
    cr_assert_not(udp_relay_captured(&network, split.key, 8) || captured(strrchr(ticket, '.') + 1));
    cr_assert_not(captured("at the mill") || captured("Green Gables") || captured("echo_game"));
    cr_assert_null(strstr(process_log(&server), strrchr(ticket, '.') + 1));
    stop();
}

Test(connection, a_client_whose_port_changes_resumes_by_itself_and_loses_no_event)
{
    start_with("grace=60", "60");
    tw_entity player = tw_client_get_status(client)->player;
    for (uint32_t round = 1; round <= 2; round++) {
        udp_relay_move(&network, "127.0.0.1");
        send_chat();
        break_network();
        network.broken = false;
        expect_echoes(round);
        cr_assert_eq(tw_client_get_status(client)->welcomes, 1 + round);
    }
    cr_assert_eq(tw_client_get_status(client)->player, player);
    stop();
}

Test(connection, a_client_loses_nothing_while_the_server_is_paused)
{
    start_with("grace=60", "60");
    kill(server.pid, SIGSTOP);
    REPEAT_FOR(0.2, run());
    for (int second = 0; second < 15; second++) {
        skipped_seconds++;
        run();
    }
    cr_assert_eq(state, TW_RESUMING);
    send_chat();
    kill(server.pid, SIGCONT);
    expect_echoes(1);
    cr_assert_null(strstr(process_log(&server), "is gone"));
    stop();
}

Test(connection, a_restarted_server_ends_the_game_at_once_and_says_why)
{
    start_with("grace=60", "60");
    break_network();
    process_stop(&server);
    udp_relay_run(&network); /* which loses its goodbye */
    START_DAEMON(&server, "--game", "echo");
    network.server = loopback_address("127.0.0.1", server.port);
    network.broken = false;
    expect_closed_for(TW_CAUSE_UNREACHABLE, "it may have restarted");
    stop();
}

Test(connection, a_wrong_token_for_a_reserved_slot_is_refused_and_the_player_still_returns)
{
    start_with("grace=60", "2");
    tw_entity player = tw_client_get_status(client)->player;
    break_network();
    await_log("ann is away");

    /* The used ticket again, and then a new one for the same player with a wrong signature. */
    tw_client_options options = { .address = server.address, .ticket = ticket };
    cr_assert_eq(expect_closed(player_connect(&options), "used already"), TW_CAUSE_TICKET);
    char *signature = strrchr(new_ticket(), '.') + 1;
    *signature = *signature == 'A' ? 'B' : 'A';
    cr_assert_eq(expect_closed(player_connect(&options), "signature is wrong"), TW_CAUSE_TICKET);

    network.broken = false;
    send_chat();
    expect_echoes(1);
    cr_assert_eq(tw_client_get_status(client)->player, player);
    stop();
}

Test(connection, an_unclaimed_player_slot_expires_with_its_resume_token)
{
    start_with("grace=1", "2");
    break_network();
    await_log("ann is gone");
    network.broken = false;
    expect_closed_for(TW_CAUSE_UNREACHABLE, "no longer held");
    stop();
}

/* The relay keeps running, so the server's goodbye waits in the client's socket. */
static void freeze_until(const char *logged)
{
    AWAIT(strstr(process_log(&server), logged), udp_relay_run(&network));
}

Test(connection, a_frozen_client_that_was_dropped_resumes_when_it_wakes)
{
    start_with("grace=60", "2");
    freeze_until("ann is away");
    send_chat();
    expect_echoes(1);
    cr_assert_eq(tw_client_get_status(client)->welcomes, 2);
    stop();
}

Test(connection, a_frozen_client_that_wakes_too_late_learns_why_it_was_dropped)
{
    start_with("grace=1", "2");
    freeze_until("ann is gone");
    expect_closed_for(TW_CAUSE_UNREACHABLE,
                      "no longer held (before that: the client was silent for too long)");
    stop();
}

Test(connection, a_client_keeps_trying_for_the_grace_time_and_no_longer)
{
    start_with("grace=600", "60");
    break_network();
    skipped_seconds += 550;
    run();
    cr_assert_eq(state, TW_RESUMING);
    skipped_seconds += 51;
    expect_closed_for(TW_CAUSE_UNREACHABLE, "silent for 602 s");
    stop();
}

Test(connection, a_second_login_takes_the_player_slot_and_the_first_cannot_take_it_back)
{
    start_with("grace=60", "60");
    break_network();
    tw_client *second =
        player_connect(&(tw_client_options){ .address = server.address, .ticket = new_ticket() });
    expect_ticks(second, 1);
    cr_assert_eq(tw_client_get_status(second)->player, tw_client_get_status(client)->player);

    udp_relay_move(&network, "127.0.0.1");
    network.broken = false;
    AWAIT(state == TW_CLOSED, (run(), players_poll()));
    assert_contains(tw_client_error(client), "logged in from somewhere else");
    expect_ticks(second, 2);

    player_leave(second);
    await_log("ann is gone");
    stop();
}

static void send_upload(size_t length)
{
    Upload sent = { 0 };
    memset(sent.text, 'x', length);
    cr_assert(tw_client_send_event(client, &Upload_component, &sent), "%s",
              tw_client_error(client));
}

/* More than the server will hold out of order. */
Test(connection, events_that_overtake_a_lost_one_do_not_keep_it_out)
{
    start_with("grace=60", "60");
    network.lose_min = 700;
    network.lose_max = 800;
    send_upload(700);
    run();
    for (int i = 0; i < 40; i++) {
        send_upload(1990);
        run();
    }
    AWAIT(network.capture.count > 41 * 1990, run());
    network.lose_max = 0;
    send_chat();
    expect_echoes(42);
    cr_assert_eq(tw_client_get_status(client)->welcomes, 1);
    stop();
}

Test(connection, a_full_window_of_large_events_is_not_a_flood)
{
    start_with("grace=60", "60");
    for (int i = 0; i < 255; i++)
        send_upload(1999);
    send_chat();
    expect_echoes(256);
    stop();
}

static void control_session(const char *command)
{
    static process tool;
    START(&tool, "tickwire-ctl", "--admin", server.admin, command, "default");
    process_expect_success(&tool);
}

static void await_waiting(const char *reason)
{
    const tw_client_status *status = tw_client_get_status(client);
    AWAIT(strcmp(status->waiting, reason) == 0 || state == TW_CLOSED, run());
    cr_assert_neq(state, TW_CLOSED, "%s", tw_client_error(client));
}

Test(connection, a_client_that_waits_for_a_paused_session_survives_a_change_of_port)
{
    start_daemon("grace=60", "60");
    control_session("pause");
    connect_client();
    await_waiting("the session is paused");

    udp_relay_move(&network, "127.0.0.1");
    skipped_seconds += 5;
    await_log("resumed as");
    await_waiting("the session is paused");
    cr_assert_eq(state, TW_CONNECTING);
    control_session("resume");
    await_waiting("");
    send_chat();
    expect_echoes(1);
    stop();
}

Test(connection, a_client_that_resumes_into_a_paused_session_waits_past_the_grace_time)
{
    start_with("grace=1", "60");
    control_session("pause");
    udp_relay_move(&network, "127.0.0.1");
    break_network();
    network.broken = false;
    await_waiting("the session is paused");
    REPEAT_FOR(3, (skipped_seconds = fmin(skipped_seconds + 0.002, 10), run()));
    cr_assert_eq(state, TW_RESUMING, "%s", tw_client_error(client));

    control_session("resume");
    send_chat();
    expect_echoes(1);
    stop();
}
