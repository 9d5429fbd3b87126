/* Finds the minutes that no steady state describes. A backlog holds up to ten seconds of traffic
 * and can take minutes to build, so a steady state is off by over 5% for a stretch under half an
 * hour. */
#include "engine/flow/flow.h"

static const double SHORT_STRETCH_S = 30 * MINUTE_S;

/* A bank holds minutes of capacity, not seconds. */
static const double SHORT_STRETCH_WITH_BANK_S = 5 * HOUR_S;

/* Away from these loads a backlog settles within a minute, and the rest of a stretch is steady. */
static const double SLOW_LOAD_MIN = 0.93, SLOW_LOAD_MAX = 1.15, SETTLE_S = 60;

/* Stepping goes on for this long after a change, while the backlog drains. */
static const double DRAIN_S = 40;

/* A change counts if it moves a partition's load by this share of the limit, or a shorter stretch
 * by as much for its length. */
static const double NOTABLE_CHANGE = 0.05, CHANGE_WITHIN_S = 5 * MINUTE_S;

/* A route whose own rate changes by this share has outcomes of its own. */
static const double RESTLESS_CHANGE = 0.2;

static double rate_after(const feed *source, double time_s) {
    const double moment_s = 1.0 / 64;
    span moment = span_between(fmax(0, time_s), fmax(0, time_s) + moment_s);
    return feed_requests(source, &moment) / moment_s;
}

static void step_until(flow_container *x, double time_s) {
    x->step_until_s = MAX(x->step_until_s, (int64_t)time_s);
}

static bool settles_slowly(flow_container *x) {
    if (x->bundles.has_bank) return true;
    flow_weigh(x);
    for (size_t i = 0; i < x->hot.count; i++) {
        double load = x->hot.at[i]->load.mean_ru / x->hot.at[i]->limit_ru_per_s;
        if (load > SLOW_LOAD_MIN && load < SLOW_LOAD_MAX) return true;
    }
    return false;
}

static void judge_stretch(const flow *f, flow_container *x, const route *r, double from_s,
                          double to_s) {
    const feed *source = &f->world->traffic->feeds.at[r->stream->feed];
    bool brief =
        to_s - from_s < (x->bundles.has_bank ? SHORT_STRETCH_WITH_BANK_S : SHORT_STRETCH_S);
    if (!brief && fmod(from_s, MINUTE_S) == 0) return;
    double load_per_request = r->stream->share * r->ru * x->bundles.heaviest_share[r->source] /
                              store_limit(&x->container->store);
    double before = rate_after(source, from_s - 1.0 / 64), change;
    if (brief) {
        double middle = rate_after(source, (from_s + to_s) / 2);
        change = (fabs(middle - before) + fabs(rate_after(source, to_s) - middle)) *
                 fmax(1, CHANGE_WITHIN_S / (to_s - from_s));
    } else {
        /* A step inside a minute would be averaged away. */
        change = fabs(rate_after(source, from_s) - before);
        to_s = from_s;
    }
    x->routes[r->client.id].restless |= change > RESTLESS_CHANGE * before;
    if (change * load_per_request < NOTABLE_CHANGE) return;
    step_until(x, fmin(from_s + SETTLE_S, to_s + DRAIN_S));
    x->routes[r->client.id].brief = brief;
    if (brief) x->brief_until_s = MAX(x->brief_until_s, (int64_t)to_s);
}

bool flow_is_unsteady(const flow *f, flow_container *x) {
    const world *w = f->world;
    const container *c = x->container;
    double duration_s = w->scenario->duration_s;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        flow_route *seen = &x->routes[r->client.id];
        if (r->kind == ROUTE_JOB && world_job_is_turning(w, r)) {
            step_until(x, (double)w->minute_end_s + DRAIN_S);
        }
        while (seen->to_s < (double)w->minute_end_s) {
            const feed *source = &w->traffic->feeds.at[r->stream->feed];
            if (seen->brief) step_until(x, seen->to_s + DRAIN_S);
            seen->brief = false;
            seen->from_s = seen->to_s;
            /* The slack keeps rounding in a repeat from finding the same point again. */
            seen->to_s = fmin(feed_next_point_s(source, seen->from_s + 1e-6), duration_s);
            if (seen->to_s + DRAIN_S > (double)w->minute_start_s) {
                judge_stretch(f, x, r, seen->from_s, seen->to_s);
            }
        }
        /* The feed may be silent in the next minute, when its backlog drains. */
        if (seen->brief && seen->to_s == (double)w->minute_end_s)
            step_until(x, seen->to_s + DRAIN_S);
    }
    return duration_s <= SHORT_RUN_S || w->minute_start_s < x->step_until_s ||
           (w->minute_start_s < x->brief_until_s && settles_slowly(x));
}
