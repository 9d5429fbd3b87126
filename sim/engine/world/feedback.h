/* The state of clients that react to outcomes, or whose attempts are not simply their requests. */
#pragma once

#include "engine/world/world.h"

typedef struct job {
    const tenant_spec *tenant;
    size_t feed;
    double rate;                   /* the attempts a second of workers that nothing holds back */
    double work;                   /* of one run */
    double started, finished;      /* runs */
    double done, done_in_minute;   /* requests */
    double done_before;            /* in the minute before, and so to be copied in this one */
    const container *before, *now; /* where it ran in that minute, and in this; or NULL */
    double pace;                   /* the share of `rate` that it sends */
    double served_share;           /* of its attempts in the last step */
    bool awake;                    /* one of its feeds is active */
    tally step;
    int64_t steered_s;
} job;

/* Of one tenant in one region. */
typedef struct {
    double retries_per_request, give_up_chance;
    double requests, wanted_retries; /* fading sums */
    double give_up_aim, last_move;   /* before rounding, and how that last changed */
    int halvings;                    /* of its moves */
    tally step;
    double step_deviation; /* of its refusals, where they are expected values */
    int64_t steered_s;
} retry_budget;

/* A tenant's writes in all regions, in the open minute. */
typedef struct {
    double expected, to_copy;
} writes;

/* Those that one region takes from clients. */
typedef struct {
    writes *all;
    double expected, served_share;
    tally counted;
    int64_t measured_until_s;
} region_writes;

typedef struct route_state {
    job *job;
    retry_budget *budget;
    region_writes *writes;     /* of its own region */
    tally counted, steered;    /* in the open minute: by world_count, and by world_steer */
    tally pieces;              /* since its requests were last counted */
    double hazard;             /* the sum over them of -ln(the chance of being served) */
    double worst_failure_rate; /* of them on one partition, if that was noted */
    size_t sized_for;          /* the partition count for which its fan-out holds */
} route_state;

static inline route *leg_route(const leg *l) {
    return &l->container->routes.at[l->route];
}

/* ---- In feedback.c */

/* Ends the opening of a minute, for the legs in w->tended. */
void feedback_open_minute(world *w);
void feedback_report(world *w, const route *r, const tally *counts);

/* Adds the requests of a leg that go unseen by the partitions, drawn alike in every model. Each
 * fails with one chance, and meets `refusals` 429s on average. */
void feedback_add_requests(world *w, const leg *l, double failure_chance, double refusals);

/* ---- In jobs.c */

job *job_new(world *w, size_t feed_index);
void job_open_minute(const world *w, job *j);
void job_steer(world *w, job *j, const route *any, int64_t now_s);
void job_close_minute(world *w, job *j);

/* ---- In retry_budget.c */

void retry_budget_steer(retry_budget *b, int64_t now_s);

/* ---- In fan_out.c */

/* Sets the number and cost of a route's pieces by the container's layout. */
void fan_out_size(route *r);
void fan_out_count(world *w, const route *r, const tally *pieces);
void fan_out_close_minute(world *w, const leg *l);

/* ---- In regions.c */

void writes_expect(const world *w, region_writes *taken, double requests);
void writes_close_minute(const world *w, region_writes *taken);

/* The share of a replication route's stream that other regions serve in the open minute. */
double writes_copied_share(const world *w, const route *r);
