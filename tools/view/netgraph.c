#include "tools/view/netgraph.h"

#include <math.h>
#include <string.h>

#define SAMPLE_SECONDS 0.1

enum { PADDING = 12, PLOT_HEIGHT = 56, BAR_PITCH = 3, ROW_PITCH = 19 };

/* By how much a counter grew from one sample to a newer one. */
#define GROWTH(older, newer, counter) ((double)((newer)->status.counter - (older)->status.counter))

void netgraph_sample(netgraph *self, const viewport *vp)
{
    if (self->count && vp->now < self->samples[0].time + SAMPLE_SECONDS)
        return;
    memmove(self->samples + 1, self->samples, (NETGRAPH_SAMPLES - 1) * sizeof(net_sample));
    self->samples[0] = (net_sample){ vp->now, *tw_client_get_status(vp->client) };
    self->count += self->count < NETGRAPH_SAMPLES;
}

static double download_at(const net_sample *sample)
{
    return GROWTH(sample + 1, sample, bytes_received) / (sample->time - sample[1].time);
}

/* Bars are bytes received, red where a snapshot was lost; the line is the round trip; a dot is a
 * correction. */
static void draw_plot(const netgraph *self, canvas *screen, box area)
{
    double most_bytes = 1, longest_ms = 50;
    for (int i = 0; i + 1 < self->count; i++) {
        most_bytes = fmax(most_bytes, download_at(&self->samples[i]));
        longest_ms = fmax(longest_ms, self->samples[i].status.round_trip_ms);
    }
    float base = area.y + area.h;
    for (int i = 0; i + 1 < self->count; i++) {
        const net_sample *sample = &self->samples[i], *older = sample + 1;
        float x = area.x + area.w - (float)(BAR_PITCH * (i + 1));
        float bar = 1 + roundf(area.h * 0.7f * (float)(download_at(sample) / most_bytes));
        colour tint =
            GROWTH(older, sample, snapshots_lost) > 0 ? fade(RED, 0.9f) : fade(CYAN, 0.55f);
        draw_box(screen, (box){ x, base - bar, BAR_PITCH - 1, bar }, tint);

        point from = { x,
                       base - area.h * 0.9f * (float)(older->status.round_trip_ms / longest_ms) };
        point to = { x + BAR_PITCH,
                     base - area.h * 0.9f * (float)(sample->status.round_trip_ms / longest_ms) };
        draw_line(screen, from, to, 1.5f, GREEN, GREEN);
        if (GROWTH(older, sample, corrections) > 0)
            draw_disc(screen, (point){ x + 1, base + 5 }, 2, GOLD);
    }
}

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static void draw_statistics(const netgraph *self, canvas *screen, box area)
{
    const net_sample *now = self->samples, *then = &self->samples[self->count - 1];
    double seconds = fmax(now->time - then->time, SAMPLE_SECONDS);
    double lost = GROWTH(then, now, snapshots_lost);
    const struct {
        const char *name, *unit;
        double value;
        int decimals;
        colour tint;
    } statistics[] = {
        { "ping", " ms", now->status.round_trip_ms, 0, GREEN },
        { "jitter", " ms", now->status.jitter_ms, 0, WHITE },
        { "down", " kB/s", GROWTH(then, now, bytes_received) / seconds / 1000, 1, CYAN },
        { "up", " kB/s", GROWTH(then, now, bytes_sent) / seconds / 1000, 1, WHITE },
        { "lost", "%", percent(lost, lost + GROWTH(then, now, snapshots_received)), 1, RED },
        { "late", "%", percent(GROWTH(then, now, late_inputs), GROWTH(then, now, inputs_sent)), 1,
          WHITE },
        { "delay", " ms", now->status.delay_ms, 0, WHITE },
        { "lead", " ms", now->status.lead_ms, 0, WHITE },
        { "corrected", "", GROWTH(then, now, corrections), 0, GOLD },
        { "tick", "", (double)now->status.tick, 0, WHITE },
    };
    float width = (area.w - PADDING) / 2;
    for (size_t i = 0; i < SDL_arraysize(statistics); i++) {
        size_t row = i / 2;
        point at = { area.x + (float)(i % 2) * (width + PADDING),
                     area.y + (float)(row * ROW_PITCH) };
        draw_text(screen, (pen){ at, GREY, .face = SMALL }, "%s", statistics[i].name);
        draw_text(screen,
                  (pen){ { at.x + width, at.y }, statistics[i].tint, SMALL, .align = RIGHT },
                  "%.*f%s", statistics[i].decimals, statistics[i].value, statistics[i].unit);
    }
}

void netgraph_draw(const netgraph *self, canvas *screen, point corner)
{
    draw_panel(screen, (box){ corner.x, corner.y, NETGRAPH_WIDTH, NETGRAPH_HEIGHT });
    box area = { corner.x + PADDING, corner.y + PADDING, NETGRAPH_WIDTH - 2 * PADDING,
                 PLOT_HEIGHT };
    draw_plot(self, screen, area);
    area.y += PLOT_HEIGHT + 22;
    draw_statistics(self, screen, area);
}
