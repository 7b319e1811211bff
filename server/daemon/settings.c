#include "server/daemon/settings.h"

#include "common/base/random.h"
#include "common/cli/clock.h"
#include "common/cli/log.h"
#include "server/daemon/advertise.h"
#include "server/hosting/replay/replay_session.h"
#include "server/store/database/address.h"
#include "server/workers/workers.h"

#include <string.h>
#include <strings.h>

enum {
    MAX_SESSIONS = 4096,
    MAX_RECORDING_MIB = 2048,
    DAY_S = 24 * 60 * 60,
    HANDSHAKE_TIMEOUT_MS = 5000
};

static const char summary[] =
    "Hosts a multiplayer game.\n\n"
    "An option may also come from a variable, as TICKWIRE_STATE_DIR=/srv/game, or from the\n"
    "--config file, as state-dir = /srv/game. A flag overrides a variable, and that the file.\n"
    "SIGTERM and SIGINT save and stop, SIGUSR1 drains, and SIGHUP reloads the game's code.";

/* Option values that are converted before they go into daemon_settings. */
typedef struct raw_settings {
    const char *config, *admin_address, *checked_replay;
    double client_timeout_s;
    uint32_t log_level, log_format;
} raw_settings;

/* The default admin port may move to a free one, so that several daemons can share a machine. */
static void apply_admin_option(daemon_settings *self, const char *address,
                               const program_spec *program)
{
    error problem;
    self->has_admin = !address || strcasecmp(address, "off") != 0;
    self->admin_port.any_port_if_taken = !address;
    if (!address_parse(address ? address : "127.0.0.1", ADMIN_DEFAULT_PORT,
                       &self->admin_port.listen, &problem))
        options_refuse(program, "bad --admin '%.100s': %s", address, problem.text);
}

static void check_journal_option(const manager_config *config, const program_spec *program)
{
    if (config->journal && !config->state_dir)
        options_refuse(program, "--journal needs a --state-dir");
    if (config->journal && config->autosave_s == 0)
        options_refuse(program, "--journal needs an --autosave above 0, or it would never end");
    if (config->journal && store_is_shared(config->store))
        options_refuse(program, "--journal is for one daemon, and cannot be used with PostgreSQL");
}

/* A replay must change nothing, even if it reads the config file of the live daemon. */
static void apply_replay_options(daemon_settings *self, const char *checked,
                                 const program_spec *program)
{
    manager_config *sessions = &self->sessions;
    replay_config *replay = &sessions->replay;
    if (checked && replay->file)
        options_refuse(program, "give either --replay or --check-replay");
    self->check_replay = checked;
    replay->file = checked ? checked : replay->file;
    if (!replay->file && (replay->from_tick || replay->delay_s > 0))
        options_refuse(program, "--replay-from and --replay-delay need a --replay");
    if (!replay->file)
        return;
    sessions->state_dir = sessions->store = sessions->record_dir = NULL;
    sessions->journal = sessions->records_all = self->watch = false;
}

static void apply_record_options(daemon_settings *self, const program_spec *program)
{
    manager_config *sessions = &self->sessions;
    if (!sessions->record_dir && sessions->state_dir) {
        snprintf(self->default_record_dir, PATH_MAX, "%s/recordings", sessions->state_dir);
        sessions->record_dir = self->default_record_dir;
    }
    if (sessions->records_all && !sessions->record_dir)
        options_refuse(program, "--record needs a --record-dir or a --state-dir");
}

static void apply_raw_settings(daemon_settings *self, const raw_settings *raw,
                               const program_spec *program)
{
    for (const char *const *setting = self->game_settings.items; *setting; setting++)
        if (**setting == '=' || !strchr(*setting, '='))
            options_refuse(program, "bad --set '%.100s': expected KEY=VALUE", *setting);
    apply_admin_option(self, raw->admin_address, program);
    advertise_check(&self->advertised, program);
    web_settings_apply(&self->web, &self->sessions, program);
    /* An empty --state-dir cancels one that a variable or the config file gave. */
    if (self->sessions.state_dir && !*self->sessions.state_dir)
        self->sessions.state_dir = NULL;
    apply_replay_options(self, raw->checked_replay, program);
    self->sessions.awaits_allocation = self->agones;
    apply_record_options(self, program);
    check_journal_option(&self->sessions, program);
    self->sessions.settings = self->game_settings.items;
    self->sessions.port.handshake_timeout_ms = HANDSHAKE_TIMEOUT_MS;
    self->sessions.port.idle_timeout_ms = (uint32_t)(raw->client_timeout_s * 1000);

    log_set_level(raw->log_level);
    log_set_format(raw->log_format);
    options_warn_unknown_variables(program);
}

void settings_read(daemon_settings *self, int argc, char **argv)
{
    uint32_t cores = uv_available_parallelism();
    *self = (daemon_settings){ .sessions = { .workers = cores < WORKERS_MAX ? cores : WORKERS_MAX,
                                             .seed = random_mix(clock_now_ns()) } };
    raw_settings raw = { 0 };
    manager_config *sessions = &self->sessions;
    connections_config *port = &sessions->port;

    const option_spec options[] = {
        { "config", "FILE", "An INI file of options", .text = &raw.config },
        { "check-config", .help = "Check the options, the files and the game, and exit",
          .flag = &self->check_only },
        { "check-saves", .help = "Try every save with the game, and exit",
          .flag = &self->check_saves },
        { "check-replay", "FILE", "Replay a recording, say where it first differs, and exit",
          .text = &raw.checked_replay },
        { "game", "NAME|PATH", "The game to host", "arena", .text = &sessions->game },
        { "set", "KEY=VALUE", "One of the game's settings; may be repeated",
          .list = &self->game_settings },
        { "seed", "N", "For the game's random numbers (default: a new one for each new world)",
          .wide = &sessions->seed },
        { "watch", .help = "Reload the game whenever one of its files changes",
          .flag = &self->watch },
        { "edit-rules", .help = "Let the explorer change the game's rules file",
          .flag = &self->admin_port.edits_rules },
        { "listen", "HOST:PORT", "The UDP address; port 0 picks a free one", "127.0.0.1:7777",
          .address = &sessions->listen },
        { "web", "HOST:PORT", "Let browsers play on this TCP and UDP address, or off",
          .text = &self->web.address },
        { "web-root", "DIR", "The page and its files (default: the folder web beside the game)",
          .text = &self->web.port.root },
        { "web-origin", "URL", "Let only pages of this site connect; may be repeated",
          .list = &self->web.origins },
        { "web-cert-file", "FILE", "A certificate chain in PEM, which turns on HTTPS",
          .text = &self->web.port.cert_file },
        { "web-key-file", "FILE", "Its private key in PEM", .text = &self->web.port.key_file },
        { "web-proxy", "ADDRESS[/BITS]", "Believe this proxy's X-Forwarded-For; may be repeated",
          .list = &self->web.proxies },
        { "name", "NAME", "The audience that tickets must name", "tickwire",
          .text = &port->audience },
        { "ticket-secret-file", "FILE", "Admit only players with a ticket under this secret",
          .text = &self->ticket_secret_file },
        { "http-secrets-file", "FILE", "Headers to add to the game's HTTP calls, by URL",
          .text = &sessions->http.secrets_file },
        { "http-ca-file", "FILE", "Certificates that those calls trust, in place of the system's",
          .text = &sessions->http.ca_file },
        { "admin", "HOST:PORT",
          "The HTTP address of the admin port, or off (default: 127.0.0.1:7780)",
          .text = &raw.admin_address },
        { "admin-token-file", "FILE", "The admin port's bearer token; needed off loopback",
          .text = &self->admin_token_file },
        { "backend-token-file", "FILE", "A bearer token that can only send the game its messages",
          .text = &self->backend_token_file },
        { "state-dir", "DIR", "Save sessions here, and restore them at start",
          .text = &sessions->state_dir },
        { "journal", .help = "Also keep every tick there, so that a restart is only a pause",
          .flag = &sessions->journal },
        { "store", "ADDRESS",
          "sqlite:PATH or postgresql://... (default: in --state-dir, or in memory)",
          .text = &sessions->store },
        { "import", "PATH", "Copy this state directory or SQLite store into --store, and exit",
          .text = &self->import },
        { "advertise", "ADDRESS",
          "With PostgreSQL, the public HOST:PORT; and again for the web port's URL",
          .list = &self->advertised },
        { "lease", "S", "With PostgreSQL, how long games run on without it", "15",
          .number = &sessions->lease_s, .min = 1, .max = 3600 },
        { "autosave", "S", "Save each session this often; 0 for never", "60",
          .number = &sessions->autosave_s, .max = DAY_S },
        { "record", .help = "Record every session to a file", .flag = &sessions->records_all },
        { "record-dir", "DIR", "Where recordings go (default: recordings, in --state-dir)",
          .text = &sessions->record_dir },
        { "max-recording", "MIB", "End a recording at this size", "256",
          .count = &sessions->max_recording_mib, .min = 1, .max = MAX_RECORDING_MIB },
        { "replay", "FILE", "Show a recording to the explorer and to clients, in place of a game",
          .text = &sessions->replay.file },
        { "replay-from", "TICK", "Start there", .wide = &sessions->replay.from_tick },
        { "replay-speed", "X", "Times the real speed; 0 starts it paused", "1",
          .number = &sessions->replay.speed, .max = REPLAY_MAX_SPEED },
        { "replay-delay", "S", "Stay this far behind a recording that is still being written",
          .number = &sessions->replay.delay_s, .max = DAY_S },
        { "workers", "N", "Threads that run ticks (default: one for each core)",
          .count = &sessions->workers, .min = 1, .max = WORKERS_MAX },
        { "max-players", "N", "Players in all sessions together", "1024",
          .count = &port->max_clients, .min = 1, .max = NET_MAX_CLIENTS },
        { "max-sessions", "N", "Sessions, the default one included", "256",
          .count = &sessions->max_sessions, .min = 1, .max = MAX_SESSIONS },
        { "max-entities", "N", "Entities in each session", "4194304",
          .count = &sessions->max_entities, .min = 1, .max = TW_MAX_ENTITIES },
        { "guest-days", "N", "Keep an absent guest's character this long; 0 for ever", "365",
          .count = &sessions->guest_days, .max = 100000 },
        { "max-saves", "N", "Sessions that have a save", "100000", .count = &sessions->max_saves,
          .min = 1, .max = 1e8 },
        { "max-pending", "N", "Handshakes under way", "512", .count = &port->max_pending, .min = 1,
          .max = NET_MAX_CLIENTS },
        { "max-per-address", "N", "Connections and sessions of one address but 127.0.0.1", "64",
          .count = &port->max_per_address, .min = 1, .max = NET_MAX_CLIENTS },
        { "client-timeout", "S", "Drop a client after this long a silence", "10",
          .number = &raw.client_timeout_s, .min = 2, .max = 3600 },
        { "empty-timeout", "S", "Stop a named session that stands empty this long", "30",
          .number = &sessions->empty_timeout_s, .max = DAY_S },
        { "stuck-timeout", "S", "Report a session whose tick takes this long", "5",
          .number = &sessions->stuck_timeout_s, .min = 0.1, .max = DAY_S },
        { "dry-run-timeout", "S", "Refuse new code if a step of its dry run takes this long", "5",
          .number = &sessions->dry_run_timeout_s, .min = 0.1, .max = DAY_S },
        { "drain-timeout", "S", "How long a drain waits for players to leave", "300",
          .number = &sessions->drain_timeout_s, .max = DAY_S },
        { "exit-when-empty", .help = "Exit once the last player has left",
          .flag = &sessions->exit_when_empty },
        { "join-timeout", "S", "With --exit-when-empty, how long to wait for the first", "300",
          .number = &sessions->join_timeout_s, .max = DAY_S },
        { "agones", .help = "Report to the sidecar of Agones", .flag = &self->agones },
        { "log-level", "LEVEL", "The least that is logged", "info", .choice = &raw.log_level,
          .choices = log_level_names },
        { "log-format", "FORMAT", "Of each line", "text", .choice = &raw.log_format,
          .choices = log_format_names },
        { 0 },
    };
    const program_spec program = { "tickwired", summary, options };
    uint64_t random_seed = sessions->seed;
    options_gather(&program, argc, argv);
    sessions->fixed_seed = sessions->seed != random_seed;
    apply_raw_settings(self, &raw, &program);
}

static bool read_token(const char *whose, const char *path, ticket_secret *storage,
                       const uint8_t **token, size_t *size, error *problem)
{
    if (path && !ticket_secret_read(storage, path, problem))
        return error_fail(problem, "bad --%s-token-file: %s", whose, problem->text);
    *token = path ? storage->bytes : NULL;
    *size = storage->size;
    return true;
}

bool settings_read_secret_files(daemon_settings *self, error *problem)
{
    if (self->ticket_secret_file) {
        if (!ticket_secret_read(&self->secret, self->ticket_secret_file, problem))
            return false;
        self->sessions.port.secret = self->secret.bytes;
        self->sessions.port.secret_size = self->secret.size;
    }
    admin_config *port = &self->admin_port;
    return read_token("admin", self->admin_token_file, &self->admin_token, &port->token,
                      &port->token_size, problem) &&
           read_token("backend", self->backend_token_file, &self->backend_token,
                      &port->backend_token, &port->backend_token_size, problem);
}
