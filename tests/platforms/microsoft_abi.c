/* Uses the headers and the DLL as a program from Visual C++ does, but with no C library. */
#include <tickwire/client.h>
#include <tickwire/synced.h>

typedef struct Score {
    char name[8];
    long points[2]; /* of 32 bits on Windows */
} Score;

static const tw_field score_fields[] = { { TW_FIELD(Score, name) }, { TW_FIELD(Score, points) } };
TW_SHARED const tw_component Score_component = { TW_COMPONENT(Score, score_fields) };

/* NOLINTNEXTLINE(bugprone-reserved-identifier): code with floats refers to the C library by this */
const int _fltused = 0;

int start(void);

int start(void)
{
    static const Score score = { "Ada", { 1, -2 } };
    static tw_value value;
    if (!tw_field_get(&Score_component, &score, "points[1]", &value) || value.as.integer != -2)
        return 2;

    static const tw_component *const components[] = { &Score_component, &tw_profile_component, 0 };
    static const tw_client_options options = { "127.0.0.1", .components = components,
                                               .ticket = "?" };
    tw_client *client = tw_client_connect(&options);
    bool is_refused = tw_client_poll(client, 1.5) == TW_CLOSED &&
                      tw_client_get_status(client)->cause == TW_CAUSE_TICKET;
    tw_client_destroy(client);
    return is_refused ? 0 : 3;
}
