/* Prints a recording of today's packets, for the folder of a new version. */
#include "protocol/wire/handshake.h"
#include "tests/compat/recording.h"

static connection_keys keys[RIG_DIRECTIONS]; /* the sender's */
static control_writer writer;
static uint32_t step, snapshots;
static miner ada;

static void write_sealed(rig_direction direction, message item)
{
    uint8_t sealed[RECORDING_MAX_PACKET];
    cipher_encrypt(&keys[direction].cipher, &item, sealed);
    item.data = sealed;
    item.size += cipher_overhead(item.kind);
    recording_write(stdout, step, direction, &item);
}

static bool shake_hands(error *problem)
{
    key_exchange client = recording_exchange(),
                 server = { .secret = "the server's ephemeral secret" };
    credential ticket = recording_ticket(), shown;
    key_exchange_write_offer(&client, &ticket, &writer);
    message offer = control_as_message(&writer);
    recording_write(stdout, step, RIG_UP, &offer);
    if (!key_exchange_read_offer(&server, &offer, &shown, problem) ||
        !key_exchange_write_answer(&server, &ticket, &writer, &keys[RIG_DOWN], problem))
        return false;
    message answer = control_as_message(&writer);
    recording_write(stdout, step, RIG_DOWN, &answer);
    if (!key_exchange_read_answer(&client, &ticket, &answer, &keys[RIG_UP], problem))
        return false;
    hello_write(
        &writer,
        &(hello){ .session = "pit", .name = "ada", .verify = true, .features = VERSION_FEATURES });
    write_sealed(RIG_UP, control_as_message(&writer));
    return true;
}

static bool overhear(void *context, rig_direction direction, const message *item)
{
    (void)context;
    bool lost = direction == RIG_DOWN && item->kind == MESSAGE_UNRELIABLE && ++snapshots % 7 == 0;
    if (item->kind == MESSAGE_CLOSE && direction == RIG_DOWN) {
        goodbye_write(&writer, message_reason(item, &(error){ 0 }));
        write_sealed(direction, control_as_message(&writer));
    } else if (item->kind != MESSAGE_CLOSE && !lost) {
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
    rig *host = recording_open_mine(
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
    control_writer_free(&writer);
    return complaint != NULL;
}
