/* The routes for monitoring. Sessions are short-lived, so metrics are totals, without a label for
 * each session. */
#include "server/admin/routes.h"

#include "common/cli/log.h"

#include <inttypes.h>
#include <string.h>

#define HISTOGRAM "tickwire_tick_duration_seconds"

static void print_heading(FILE *page, const char *name, const char *help)
{
    fprintf(page, "# HELP %s %s.\n", name, help);
    fprintf(page, "# TYPE %s %s\n", name, strstr(name, "_total") ? "counter" : "gauge");
}

static void print_metric(FILE *page, const char *name, const char *help, double value)
{
    print_heading(page, name, help);
    fprintf(page, "%s %.15g\n", name, value);
}

static void print_histogram(FILE *page, const manager_totals *totals)
{
    static const double bounds_s[MANAGER_TICK_BUCKET_COUNT] = { MANAGER_TICK_BUCKETS };
    fputs("# HELP " HISTOGRAM " How long ticks took.\n# TYPE " HISTOGRAM " histogram\n", page);
    for (size_t i = 0; i < COUNT_OF(bounds_s); i++)
        fprintf(page, HISTOGRAM "_bucket{le=\"%g\"} %" PRIu64 "\n", bounds_s[i],
                totals->ticks_by_duration[i]);
    fprintf(page, HISTOGRAM "_bucket{le=\"+Inf\"} %" PRIu64 "\n", totals->ticks);
    fprintf(page, HISTOGRAM "_sum %.6f\n", (double)totals->tick_ns / 1e9);
    fprintf(page, HISTOGRAM "_count %" PRIu64 "\n", totals->ticks);
}

static void print_counts(FILE *page, const manager_report *state)
{
    const manager_totals *totals = &state->totals;
    const struct {
        const char *name, *help;
        uint64_t value;
    } counts[] = {
        { "tickwire_draining", "1 if no new player is taken", state->draining },
        { "tickwire_workers", "Threads that run ticks", state->config->workers },
        { "tickwire_sessions", "Sessions in memory", state->sessions },
        { "tickwire_max_sessions", "The most sessions", state->config->max_sessions },
        { "tickwire_sessions_stuck", "Sessions whose tick does not end", state->stuck },
        { "tickwire_players", "Players who are connected", state->players },
        { "tickwire_max_players", "The most players", state->config->port.max_clients },
        { "tickwire_players_away", "Players whose slots are kept", state->away },
        { "tickwire_entities", "Entities in all sessions", state->entities },
        { "tickwire_sessions_listed", "Sessions that have a label", state->listings },
        { "tickwire_match_requests_waiting", "Requests for a quick match", state->match_requests },
        { "tickwire_match_requests_matched_total", "Those that got one", totals->matched },
        { "tickwire_match_requests_expired_total", "Those whose time ran out", totals->unmatched },
        { "tickwire_dropped_ticks_total", "Ticks that late sessions left out",
          totals->dropped_ticks },
        { "tickwire_joins_total", "Clients handed to a session", totals->joins },
        { "tickwire_refusals_total", "Clients that passed the handshake and got no session",
          totals->refusals },
        { "tickwire_redirects_total", "Clients whose session was on another daemon",
          totals->redirects },
        { "tickwire_sent_bytes_total", "Payload to clients", totals->bytes_sent },
        { "tickwire_received_bytes_total", "Payload from clients", totals->bytes_received },
        { "tickwire_received_datagrams_total", "From anyone", state->port.datagrams_received },
        { "tickwire_socket_errors_total", "On the game's port", state->port.socket_errors },
        { "tickwire_session_failures_total", "Sessions that failed", totals->failed_sessions },
        { "tickwire_saves_total", "Saves that reached the disk", totals->saves },
        { "tickwire_save_failures_total", "Saves that did not", totals->failed_saves },
        { "tickwire_reloads_total", "Reloads that moved every session", totals->reloads },
        { "tickwire_reload_failures_total", "Reloads that did not", totals->failed_reloads },
        { "tickwire_dropped_log_lines_total", "Lines that standard error or output did not take",
          log_dropped_lines() },
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        print_metric(page, counts[i].name, counts[i].help, (double)counts[i].value);
}

static void print_transports(FILE *page, const net_stats *port)
{
    static const struct {
        const char *name, *help;
    } series[] = {
        { "tickwire_transport_clients", "Admitted connections" },
        { "tickwire_transport_joins_total", "Clients handed to a session" },
        { "tickwire_transport_sent_bytes_total", "Payload to clients" },
        { "tickwire_transport_received_bytes_total", "Payload from clients" },
        { "tickwire_transport_dropped_messages_total", "Not sent, as the client was behind" },
    };
    for (size_t i = 0; i < COUNT_OF(series); i++) {
        print_heading(page, series[i].name, series[i].help);
        for (transport_kind kind = 0; kind < TRANSPORT_KINDS; kind++) {
            const connection_totals *totals = &port->by_transport[kind];
            const uint64_t values[COUNT_OF(series)] = { totals->clients, totals->joins,
                                                        totals->sent_bytes, totals->received_bytes,
                                                        port->dropped_by_transport[kind] };
            fprintf(page, "%s{transport=\"%s\"} %" PRIu64 "\n", series[i].name,
                    transport_name(kind), values[i]);
        }
    }
}

/* Some parts of the daemon are services only to be closed with the others, and take no calls. */
static const service *next_service(const services *all, uint32_t *cursor)
{
    const service *each;
    while ((each = services_at(all, (*cursor)++)) && !each->start)
        continue;
    return each;
}

static void print_calls(FILE *page, const services *all)
{
    static const char *const outcomes[CALL_OUTCOMES] = { "succeeded", "failed", "unknown" };
    const service *each;
    print_heading(page, "tickwire_calls_total", "Calls that have had their reply");
    for (uint32_t cursor = 0; (each = next_service(all, &cursor));)
        for (uint32_t outcome = 0; outcome < CALL_OUTCOMES; outcome++)
            fprintf(page, "tickwire_calls_total{service=\"%s\",outcome=\"%s\"} %" PRIu64 "\n",
                    each->name, outcomes[outcome], each->finished[outcome]);
    print_heading(page, "tickwire_call_seconds_total", "The time that those calls took");
    for (uint32_t cursor = 0; (each = next_service(all, &cursor));)
        fprintf(page, "tickwire_call_seconds_total{service=\"%s\"} %.6f\n", each->name,
                (double)each->total_us / 1e6);
    print_heading(page, "tickwire_calls_under_way", "Calls that wait for their reply");
    for (uint32_t cursor = 0; (each = next_service(all, &cursor));)
        fprintf(page, "tickwire_calls_under_way{service=\"%s\"} %u\n", each->name, each->under_way);
}

static void print_journal(FILE *page, const journal_totals *totals)
{
    print_metric(page, "tickwire_journal_bytes_total", "Written to journals",
                 (double)totals->bytes);
    print_metric(page, "tickwire_journal_failures_total", "Writes and flushes that failed",
                 (double)totals->failures);
    print_metric(page, "tickwire_sessions_without_journal", "Sessions whose journal has failed",
                 (double)totals->stopped);
    print_metric(page, "tickwire_journal_flushes_total", "Flushes of the disk",
                 (double)totals->flushes);
    print_metric(page, "tickwire_journal_flush_seconds_total", "The time that they took",
                 (double)totals->flush_us / 1e6);
    print_metric(page, "tickwire_recoveries_total", "Sessions that came back from a journal",
                 (double)totals->recoveries);
    print_metric(page, "tickwire_partial_recoveries_total", "Those that may have lost ticks",
                 (double)totals->partial_recoveries);
}

static void print_process(FILE *page)
{
    size_t resident;
    uv_rusage_t usage;
    if (uv_resident_set_memory(&resident) != 0 || uv_getrusage(&usage) != 0)
        return;
    double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    print_metric(page, "process_cpu_seconds_total", "User and system time", seconds);
    print_metric(page, "process_resident_memory_bytes", "Resident memory", (double)resident);
}

void metrics_get(api_call *self)
{
    manager_report state = manager_describe(self->sessions);
    FILE *page = open_memstream(&self->text, &self->size);
    if (page) {
        print_metric(page, "tickwire_uptime_seconds", "Time since the start", state.uptime_s);
        print_counts(page, &state);
        print_transports(page, &state.port);
        print_histogram(page, &state.totals);
        if (manager_services(self->sessions))
            print_calls(page, manager_services(self->sessions));
        if (state.journal)
            print_journal(page, state.journal);
        print_process(page);
    }
    if (!page || fclose(page) != 0) {
        api_set_refusal(self, HTTP_INTERNAL_ERROR, "out of memory");
        return;
    }
    self->bytes = self->text;
    self->content_type = "text/plain; version=0.0.4; charset=utf-8";
}

static void answer_probe(api_call *self, bool is_readiness)
{
    manager_report state = manager_describe(self->sessions);
    const char *failure = manager_is_stuck(&state) ? "every worker is stuck\n" : NULL;
    if (is_readiness && state.starting)
        failure = "starting\n";
    if (is_readiness && state.lacks_lease)
        failure = "the lease has lapsed\n";
    if (is_readiness && state.draining)
        failure = "draining\n";
    self->status = failure ? HTTP_UNAVAILABLE : HTTP_OK;
    self->content_type = "text/plain; charset=utf-8";
    self->bytes = failure ? failure : "ok\n";
    self->size = strlen(self->bytes);
}

void health_get(api_call *self)
{
    answer_probe(self, false);
}

void readiness_get(api_call *self)
{
    answer_probe(self, true);
}
