/* How a trace's own times map to the run's: the window that is cut, the speed and the loop. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct {
    int64_t start_s; /* the trace's time that becomes 0 */
    double speed;
    double interval_s; /* of the trace's time that a row covers */
    double length_s;   /* of the run's time that is taken from the trace */
    double period_s;   /* after which it plays again; NAN if it does not */
} timeline;

/* To the microsecond, so that a speed of 0.1 leaves no slivers. */
static inline double timeline_run_s(const timeline *t, double trace_s) {
    return round((trace_s - (double)t->start_s) / t->speed * 1e6) / 1e6;
}
