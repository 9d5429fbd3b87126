#include "engine/engine.h"

#include "engine/control.h"

static int64_t next_minute(const control *k) {
    return MIN(calendar_next_minute(&k->world->calendar),
               k->ops->next_work_s(k->resolution) / MINUTE_S);
}

static void run_minute(control *k, int64_t minute) {
    world *w = k->world;
    control_run_until(k, minute * MINUTE_S + 1);
    if (k->error) return;
    world_open_minute(w, minute);
    k->ops->open_minute(k->resolution);
    control_run_until(k, w->minute_end_s);
    if (k->error) return;
    k->ops->close_minute(k->resolution);
    world_close_minute(w);
    metrics_close_minute(w->metrics, (double)w->minute_start_s);
    control_end_minute(k);
}

bool engine_run(world *w, const resolution_ops *ops, engine_progress progress, GError **error) {
    control k;
    control_start(&k, w, ops, ops->start(w));
    double duration_s = w->scenario->duration_s, shown = 0;
    for (int64_t minute; !k.error && (double)(minute = next_minute(&k)) * MINUTE_S < duration_s;) {
        run_minute(&k, minute);
        if ((double)w->minute_end_s >= duration_s) break;
        double done = (double)w->minute_end_s / duration_s;
        if (done - shown >= 1e-4) progress.show(progress.listener, shown = done);
    }
    control_run_until(&k, (int64_t)duration_s);
    if (!k.error) metrics_finish(w->metrics);
    ops->stop(k.resolution);
    control_clear(&k);
    if (k.error) g_propagate_error(error, k.error);
    return !k.error;
}
