/* Prints a recording of today's packets, for the folder of a new version. */
#include "protocol/wire/handshake.h"
#include "tests/compat/tape.h"

static exchange_keys keys[RIG_DIRECTIONS]; /* the sender's */
static message_writer writer;
static uint32_t step, snapshots;
static miner ada;

static void write_sealed(rig_direction direction, letter item)
{
    uint8_t sealed[TAPE_MAX_PACKET];
    seal_close(&keys[direction].seal, &item, sealed);
    item.data = sealed;
    item.size += seal_overhead(item.kind);
    tape_write(stdout, step, direction, &item);
}

static bool shake_hands(error *problem)
{
    exchange client = tape_exchange(), server = { .secret = "the server's ephemeral secret" };
    credential ticket = tape_ticket(), shown;
    exchange_write_offer(&client, &ticket, &writer);
    letter offer = handshake_letter(&writer);
    tape_write(stdout, step, RIG_UP, &offer);
    if (!exchange_read_offer(&server, &offer, &shown, problem) ||
        !exchange_write_answer(&server, &ticket, &writer, &keys[RIG_DOWN], problem))
        return false;
    letter answer = handshake_letter(&writer);
    tape_write(stdout, step, RIG_DOWN, &answer);
    if (!exchange_read_answer(&client, &ticket, &answer, &keys[RIG_UP], problem))
        return false;
    hello_write(&writer, &(hello){ .session = "pit", .name = "ada", .verify = true });
    write_sealed(RIG_UP, handshake_letter(&writer));
    return true;
}

static bool overhear(void *context, rig_direction direction, const letter *item)
{
    (void)context;
    bool lost = direction == RIG_DOWN && item->kind == LETTER_UNRELIABLE && ++snapshots % 7 == 0;
    if (item->kind == LETTER_CLOSE && direction == RIG_DOWN) {
        goodbye_write(&writer, letter_reason(item, &(error){ 0 }));
        write_sealed(direction, handshake_letter(&writer));
    } else if (item->kind != LETTER_CLOSE && !lost) {
        write_sealed(direction, *item);
    }
    return !lost;
}

static void play(void *context, tw_client *client)
{
    miner_play(context, client);
}

int main(void)
{
    rig_client *player;
    rig *host = tape_open_mine(
        (rig_client_options){ .frame = play, .tap = overhear, .context = &ada }, &player);
    error problem;
    const char *complaint = problem.text;
    if (shake_hands(&problem)) {
        for (; step < 1000 && rig_state(player) != TW_CLOSED; step++)
            rig_step(host);
        complaint = miner_complain(&ada, rig_mirror(player));
    }
    if (complaint)
        fprintf(stderr, "%s\n", complaint);
    rig_destroy(host);
    message_writer_free(&writer);
    return complaint != NULL;
}
