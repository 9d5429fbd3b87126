#include "traffic/calendar.h"

static void sleep_from(calendar *c, size_t index, double from_s) {
    double wakes_s = feed_next_active_s(&c->traffic->feeds.at[index], from_s);
    if (wakes_s >= c->traffic->scenario->duration_s) return;
    heap_push(&c->silent, (heap_entry){.key = floor(wakes_s / MINUTE_S), .item = index});
}

void calendar_start(calendar *c, const traffic *t) {
    *c = (calendar){.traffic = t, .requests = g_new0(double, t->feeds.count), .minute = -1};
    for (size_t i = 0; i < t->feeds.count; i++) sleep_from(c, i, 0);
}

void calendar_clear(calendar *c) {
    vector_free(c->active);
    vector_free(c->silent.entries);
    g_free(c->requests);
}

int64_t calendar_next_minute(const calendar *c) {
    if (c->active.count) return c->minute + 1;
    return c->silent.entries.count ? MAX(c->minute + 1, (int64_t)heap_least(&c->silent))
                                   : INT64_MAX;
}

void calendar_open(calendar *c, int64_t minute) {
    c->minute = minute;
    while (heap_least(&c->silent) <= (double)minute) {
        *vector_push(c->active) = heap_pop(&c->silent).item;
    }
    double start_s = (double)(minute * MINUTE_S);
    span whole = span_between(start_s, MIN(start_s + MINUTE_S, c->traffic->scenario->duration_s));
    size_t kept = 0;
    for (size_t i = 0; i < c->active.count; i++) {
        size_t index = c->active.at[i];
        c->requests[index] = feed_requests(&c->traffic->feeds.at[index], &whole);
        if (c->requests[index] > 0) {
            c->active.at[kept++] = index;
        } else {
            sleep_from(c, index, whole.to_s);
        }
    }
    c->active.count = kept;
}

void calendar_rest(calendar *c, size_t index, double until_s) {
    for (size_t i = 0; i < c->active.count; i++) {
        if (c->active.at[i] != index) continue;
        c->active.at[i] = c->active.at[--c->active.count];
        if (isfinite(until_s)) sleep_from(c, index, until_s);
        return;
    }
}
