#include "metrics/windows.h"

#include "base/vector.h"
#include <math.h>

/* Running totals up to the end of a minute. A stretch is the difference of two, so that rounding
 * never builds up, and one in which nothing failed has exactly 0. */
typedef struct {
    double minute, served, throttled, failed;
} totals;

/* Times are in minutes. */
typedef struct {
    window_extremes extremes;
    double first, end, length;
    double next;          /* the start of the first stretch that is not yet judged */
    totals all, before;   /* so far, and before `next` */
    VECTOR(totals) queue; /* from `head` on, the minutes that a later stretch will leave behind */
    size_t head;
} slider;

typedef VECTOR(slider) sliders;

struct windows {
    size_t tenant_count;
    sliders owners[]; /* the tenants, and then the model */
};

static bool names_tenant(const char *path, const char *name) {
    static const char PART[] = ".tenants.";
    const char *rest;
    for (const char *at = path; (at = strstr(at, PART)); at++) {
        if (expect_path_takes(at + strlen(PART), name, &rest)) return true;
    }
    return false;
}

static void add_slider(sliders *list, expect_window window, double duration_s) {
    for (size_t i = 0; i < list->count; i++) {
        label other = expect_window_name(list->at[i].extremes.window);
        if (g_str_equal(other.text, expect_window_name(window).text)) return;
    }
    double first = fmax(window.from_s, 0) / MINUTE_S;
    double end = ceil(fmin(window.to_s, duration_s) / MINUTE_S);
    if (first >= end) return;
    *vector_push(*list) = (slider){{.window = window},
                                   first,
                                   end,
                                   fmin(window.length_s / MINUTE_S, end - first),
                                   .next = first};
}

windows *windows_new(const scenario *s) {
    windows *w = NULL;
    const expect_spec *all = s->expect.items;
    for (size_t i = 0; i < s->expect.count; i++) {
        if (!*expect_window_name(all[i].window).text) continue;
        if (!w) w = g_malloc0(sizeof *w + (s->tenant_count + 1) * sizeof *w->owners);
        w->tenant_count = s->tenant_count;
        for (size_t t = 0; t <= s->tenant_count; t++) {
            if (t < s->tenant_count && !names_tenant(all[i].path, s->tenants[t]->name)) continue;
            add_slider(&w->owners[t], all[i].window, s->duration_s);
        }
    }
    return w;
}

void windows_free(windows *w) {
    for (size_t t = 0; w && t <= w->tenant_count; t++) {
        for (size_t i = 0; i < w->owners[t].count; i++) vector_free(w->owners[t].at[i].queue);
        vector_free(w->owners[t]);
    }
    g_free(w);
}

static void judge_next(slider *s) {
    tally sum = {.served = s->all.served - s->before.served,
                 .throttled = s->all.throttled - s->before.throttled,
                 .failed = s->all.failed - s->before.failed};
    const double values[WINDOW_FIGURES] = {tally_failure_rate(&sum), tally_throttle_rate(&sum),
                                           round(sum.failed), round(sum.throttled)};
    for (size_t i = 0; i < WINDOW_FIGURES; i++) {
        window_extreme now = {values[i], s->next * MINUTE_S, (s->next + s->length) * MINUTE_S};
        bool first = s->next == s->first;
        if (first || now.value < s->extremes.least[i].value) s->extremes.least[i] = now;
        if (first || now.value > s->extremes.most[i].value) s->extremes.most[i] = now;
    }
}

/* Judges the stretches that end by `minute`, passing over those that hold the same minutes. */
static void slide_to(slider *s, double minute) {
    while (s->next + s->length <= minute) {
        judge_next(s);
        s->next = minute - s->length + 1;
        if (s->head < s->queue.count && s->queue.at[s->head].minute < s->next) {
            s->before = s->queue.at[s->head++];
            s->next = s->before.minute + 1;
        }
    }
    if (s->head > s->queue.count / 2) {
        s->queue.count -= s->head;
        memmove(s->queue.at, s->queue.at + s->head, s->queue.count * sizeof *s->queue.at);
        s->head = 0;
    }
}

void windows_minute(windows *w, size_t owner, double start_s, const tally *counts) {
    if (!w) return;
    const sliders *list = &w->owners[MIN(owner, w->tenant_count)];
    double minute = floor(start_s / MINUTE_S);
    for (size_t i = 0; i < list->count; i++) {
        slider *s = &list->at[i];
        if (minute < s->first || minute >= s->end) continue;
        slide_to(s, minute);
        s->all = (totals){minute, s->all.served + counts->served,
                          s->all.throttled + counts->throttled, s->all.failed + counts->failed};
        if (minute + s->length < s->end) *vector_push(s->queue) = s->all;
    }
}

void windows_finish(windows *w) {
    for (size_t t = 0; w && t <= w->tenant_count; t++) {
        for (size_t i = 0; i < w->owners[t].count; i++) {
            slide_to(&w->owners[t].at[i], w->owners[t].at[i].end);
        }
    }
}

const window_extremes *windows_of(const windows *w, size_t owner, size_t index) {
    const sliders *list = w ? &w->owners[MIN(owner, w->tenant_count)] : NULL;
    return list && index < list->count ? &list->at[index].extremes : NULL;
}
