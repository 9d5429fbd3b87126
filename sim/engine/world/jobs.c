/* Closed-loop jobs. The workers offer workers / latency attempts a second until the work is served.
 * What is refused goes back to the pool, and a refused worker waits for the next second. */
#include "engine/world/feedback.h"

/* Flow serves fractions of a request. */
static const double NEARLY_DONE = 0.5;

job *job_new(world *w, size_t feed_index) {
    const tenant_spec *tenant = w->scenario->tenants[w->traffic->feeds.at[feed_index].tenant];
    job *j = world_allocate(w, 1, sizeof *j);
    *j = (job){tenant, feed_index, tenant->job.workers / tenant->job.latency_s,
               round(tenant->job.requests * tenant->scale), .served_share = 1};
    *vector_push(w->jobs) = j;
    return j;
}

static double left(const job *j) {
    return j->started > j->finished ? j->started * j->work - j->done : 0;
}

/* In its last second it sends only as long as it takes to get the rest served. */
static void set_pace(job *j) {
    j->pace = fmin(1, left(j) / (j->served_share * j->rate));
}

void job_open_minute(const world *w, job *j) {
    while (job_start_s(&j->tenant->job, j->started) <= (double)w->minute_start_s) j->started++;
    j->steered_s = w->minute_start_s;
    set_pace(j);
}

bool world_job_is_turning(const world *w, const route *r) {
    const job *j = r->state->job;
    /* It may get up to twice the share that it has had. */
    double minute_s = (double)(w->minute_end_s - w->minute_start_s);
    return j->before != r->container || left(j) < fmin(1, 2 * j->served_share) * j->rate * minute_s;
}

static void report_run(world *w, job *j, double finish_s) {
    double start_s = job_start_s(&j->tenant->job, j->finished);
    double done = isnan(finish_s) ? fmax(0, j->done - j->finished * j->work) : j->work;
    metrics_job(w->metrics, (job_run){j->tenant->index, start_s, finish_s,
                                      start_s + j->tenant->job.deadline_s, j->work, done});
    j->finished++;
}

void job_steer(world *w, job *j, const route *any, int64_t now_s) {
    if (now_s <= j->steered_s) return;
    tally step = j->step;
    double step_s = (double)(now_s - j->steered_s), before = j->done;
    double done = step.served > left(j) - NEARLY_DONE ? left(j) : fmax(0, step.served);
    double s_per_request = step.served > 0 ? j->pace * step_s / step.served : 0;
    j->done += done;
    j->done_in_minute += done;
    while (j->finished < j->started && j->done > (j->finished + 1) * j->work - NEARLY_DONE) {
        double taken_s = ((j->finished + 1) * j->work - before) * s_per_request;
        report_run(w, j, (double)j->steered_s + fmin(taken_s, step_s));
    }
    double used = step.served > 0 ? done / step.served : left(j) > 0, ru = step.ru_served * used;
    double refusals = fmin(step.throttled, j->tenant->job.workers * floor(step_s * fmin(1, used)));
    feedback_report(w, any, &(tally){done, ru, done, ru, .throttled = fmax(0, refusals)});
    if (step.requests > 0) j->served_share = CLAMP(step.served / step.requests, 1e-6, 1);
    if (left(j) == 0) j->served_share = 1;
    j->step = (tally){0};
    j->steered_s = now_s;
    set_pace(j);
}

void job_close_minute(world *w, job *j) {
    if (j->awake && left(j) == 0) {
        const traffic *t = w->traffic;
        double next_s = job_start_s(&j->tenant->job, j->started);
        bool copied =
            j->feed + 1 < t->feeds.count && t->feeds.at[j->feed + 1].kind == FEED_JOB_COPIES;
        calendar_rest(&w->calendar, j->feed, next_s);
        if (copied && j->done_in_minute == 0) calendar_rest(&w->calendar, j->feed + 1, next_s);
    }
    j->done_before = j->done_in_minute;
    j->before = j->now;
    j->done_in_minute = 0;
    j->now = NULL;
    j->awake = false;
    if ((double)w->minute_end_s < w->scenario->duration_s) return;
    while (j->finished < j->started) report_run(w, j, NAN);
}
