/* Takes outcomes from the resolutions to the metrics, and to the clients that react to them. */
#include "engine/world/feedback.h"

void feedback_report(world *w, const route *r, const tally *counts) {
    tally_add(metrics_tenant(w->metrics, r->client.tenant), counts, 1);
    if (r->container->region == 0) return;
    metrics_demand_elsewhere(w->metrics, r->client.tenant, r->container->index, counts->ru_offered,
                             counts->ru_served);
}

void world_count(world *w, const route *r, const tally *outcomes) {
    route_state *state = r->state;
    if (state) tally_add(&state->counted, outcomes, 1);
    if (r->kind == ROUTE_PLAIN) {
        feedback_report(w, r, outcomes);
        if (state && state->writes) tally_add(&state->writes->counted, outcomes, 1);
    } else if (r->kind == ROUTE_PIECES) {
        fan_out_count(w, r, outcomes);
    } else if (r->kind == ROUTE_REPLICATION) {
        double ru = outcomes->ru_served;
        feedback_report(w, r, &(tally){.ru_offered = ru, .ru_served = ru});
    }
}

static double expected_requests(const world *w, const leg *l) {
    return w->calendar.requests[l->stream->feed] * l->stream->share;
}

void feedback_add_requests(world *w, const leg *l, double failure_chance, double refusals) {
    rng draws = traffic_stream_draws(w->traffic, l->stream, w->calendar.minute);
    tally counts = {.requests = random_poisson(&draws, expected_requests(w, l))};
    counts.failed = random_binomial(&draws, counts.requests, failure_chance);
    counts.served = counts.requests - counts.failed;
    counts.throttled =
        fmax(counts.failed, floor(counts.requests * refusals + random_uniform(&draws)));
    tally_add(metrics_tenant(w->metrics, l->stream->tenant), &counts, 1);
}

static void open_lost_leg(world *w, const leg *l) {
    if (w->traffic->feeds.at[l->stream->feed].kind == FEED_CLIENTS) {
        feedback_add_requests(w, l, 1, 1);
    }
}

static void open_route(world *w, const leg *l) {
    route *r = leg_route(l);
    job *j = r->state->job;
    if (j) {
        j->awake = true;
        if (r->kind != ROUTE_JOB) return;
        j->now = r->container;
        r->share = r->stream->share * j->pace;
    } else if (r->kind == ROUTE_PIECES) {
        fan_out_size(r);
    } else if (r->kind == ROUTE_PLAIN && r->state->writes) {
        writes_expect(w, r->state->writes, expected_requests(w, l));
    }
}

void feedback_open_minute(world *w) {
    for (size_t i = 0; i < w->jobs.count; i++) job_open_minute(w, w->jobs.at[i]);
    for (size_t i = 0; i < w->tended.count; i++) {
        (w->tended.at[i]->container ? open_route : open_lost_leg)(w, w->tended.at[i]);
    }
    for (size_t i = 0; i < w->tended.count; i++) {
        route *r = w->tended.at[i]->container ? leg_route(w->tended.at[i]) : NULL;
        if (!r || r->kind != ROUTE_REPLICATION) continue;
        r->share = r->stream->share * writes_copied_share(w, r);
        if (r->share == 0) continue;
        world_activate(w, r->container);
        *vector_push(r->container->sending) = r->client.id;
    }
}

void world_steer(world *w, container *c, int64_t now_s) {
    for (size_t i = 0; i < c->steered.count; i++) {
        const route *r = &c->routes.at[c->steered.at[i]];
        route_state *state = r->state;
        tally *step = state->job ? &state->job->step : &state->budget->step;
        tally_add(step, &state->steered, -1);
        state->steered = state->counted;
        tally_add(&state->steered, &r->uncounted, 1);
        tally_add(step, &state->steered, 1);
    }
    for (size_t i = 0; i < c->steered.count; i++) {
        route *r = &c->routes.at[c->steered.at[i]];
        job *j = r->state->job;
        if (!j) {
            retry_budget_steer(r->state->budget, now_s);
        } else if (j->now == c) {
            job_steer(w, j, r, now_s);
            r->share = r->stream->share * j->pace;
        }
    }
}

static void close_steered(world *w, container *c) {
    for (size_t i = 0; i < c->steered.count; i++) {
        c->routes.at[c->steered.at[i]].uncounted = (tally){0};
    }
    world_steer(w, c, w->minute_end_s);
    for (size_t i = 0; i < c->steered.count; i++) {
        route_state *state = c->routes.at[c->steered.at[i]].state;
        state->steered = state->counted = (tally){0};
    }
}

void world_close_minute(world *w) {
    for (size_t i = 0; i < w->active.count; i++) {
        if (w->active.at[i]->steered.count) close_steered(w, w->active.at[i]);
    }
    for (size_t i = 0; i < w->tended.count; i++) {
        const leg *l = w->tended.at[i];
        const route *r = l->container ? leg_route(l) : NULL;
        if (r && r->kind == ROUTE_PIECES) fan_out_close_minute(w, l);
        if (r && r->kind == ROUTE_PLAIN && r->state->writes)
            writes_close_minute(w, r->state->writes);
    }
    for (size_t i = 0; i < w->jobs.count; i++) job_close_minute(w, w->jobs.at[i]);
}
