/* Flow resolution: expected counts, minute by minute. Groups of partitions that cannot overflow are
 * passed over. The rest take their outcome from a table of steady states or, where traffic changes
 * too fast for one, from sample stations that step through the seconds. */
#pragma once

#include "engine/engine.h"
#include "engine/flow/table.h"

/* What the sample stations of one stage saw of a sender, scaled to the whole container. */
typedef struct {
    tally minute, second;
    double expected; /* the requests that `minute` should have had */
} sampled_counts;

/* What sample stations draw requests from: one route, or the steady routes of a bundle together. */
typedef struct {
    client clients[STAGES]; /* their id is the sender's index */
    size_t source;
    size_t bursts_with;    /* senders with the same number burst together */
    wait_histogram *waits; /* its own, if it stands for several routes */
    bool speaking, heard;  /* in the open minute; since stepping began */

    moments offered; /* in the second at hand, like the next three */
    double requests_per_s, ru, burstiness;
    double passed_here, passed_squared; /* the gate: at one station; the mean square over all */
    double kept; /* the share of what passes the gate that the partitions serve */

    double requests; /* in the open minute */
    sampled_counts sampled[STAGES];
} sender;

typedef struct {
    double from_s, to_s; /* the stretch of its curve that was looked at last */
    bool brief;          /* that stretch is short, and notably unlike its neighbours */
    bool restless;       /* its rate has changed much within a short stretch */
    sender *sender;
    double offered_per_s;     /* the rate that the bundles were last given while stepping */
    double requests, portion; /* in the open minute; its part of the sender's counts */
    double pending;           /* in the sample stations */
} flow_route;

/* A highest second over its mean, which hardly changes while the mean stays near `mean_ru`. */
typedef struct {
    double mean_ru, span_s, ratio;
} peak_memo;

/* What the heat map has been shown. */
typedef struct {
    size_t step;
    uint32_t worst_partition;
    double worst_load, load;
} heat_mark;

typedef struct {
    container *container;
    bool resized; /* since the groups were last weighed */
    grouping groups;
    bundling bundles;
    /* The groups that could overflow, be busy or be the worst, while each source stays near its
     * `surveyed` load. */
    VECTOR(group *) hot;
    moments *surveyed;
    size_t surveyed_count;
    group gate;
    flow_route *routes;
    sender *senders; /* one for each route, then one for each bundle; NULL until it steps */
    VECTOR(sender *) speaking, heard;
    VECTOR(double) rates; /* requests a second, for each of the container's `sending` */

    int64_t clock_s; /* the seconds before this are served */
    bool stepping;
    bool offers_a_second; /* the bundles hold the rates of one, and not the mean of the minute */
    int64_t step_until_s, brief_until_s;
    double stepped_s, full_effort_s;
    double station_seconds, batches; /* that have been served while stepping */
    double busiest_second_ru;        /* expected, in a stepped minute */

    bool throttled;                            /* in the open minute */
    double throttled_minutes, unshown_minutes; /* in a row; since the last evidence */
    peak_memo whole_peak, worst_peak;
    heat_mark heat;
} flow_container;

typedef struct {
    world *world;
    flow_container *containers;
    VECTOR(flow_container *) lingering; /* stepping, so that retries may outlast their feeds */
    bool minute_open;
    situation situation;
    table table;
    admission admission;
    rng draws, luck; /* only the second depends on the seed */
    VECTOR(partition_row) rows;
    VECTOR(double) edges, bursts;
    VECTOR(group *) unmatched;
} flow;

/* ---- weigh.c */

/* Sets the load of the `hot` groups from what is offered, and whether they could overflow. */
void flow_weigh(flow_container *x);

/* The same for all groups. */
void flow_weigh_all(flow_container *x);

/* Whether a container's budgets need a stage of their own. One partition can hold them itself. */
static inline bool flow_has_gate(const flow_container *x) {
    return x->bundles.gate_rules && x->container->store.live_count > 1;
}

/* ---- banks.c */

/* Follows every minute of a container, whose groups hold its mean load. */
void banks_advance(flow_container *x, int64_t from_s, int64_t until_s);

/* In seconds of its limit. */
double banks_banked_s(const flow_container *x, const group *g, int64_t now_s);

/* The limit under which a steady state describes the group. */
double banks_limit_ru_per_s(const flow_container *x, const group *g);

/* ---- use.c */

second_load flow_usable_load(const flow_container *x, const group *g);

/* ---- stretches.c */

/* Whether the open minute, whose mean rates are on offer, is one to step through. */
bool flow_is_unsteady(const flow *f, flow_container *x);

/* ---- steady.c */

void steady_advance(flow *f, flow_container *x, int64_t until_s);
void steady_count(flow *f, flow_container *x);

/* Fills f->rows with a minute of one member of the group, and records its waits. */
void steady_list_rows(flow *f, flow_container *x, const group *g, stage at, double minutes);

/* ---- senders.c */

/* Gives the sending routes their senders for the open minute. */
void senders_open_minute(flow_container *x);

/* Sets every rate to that of the second that starts at `time_s`. False if the bundles were left as
 * they were, since no rate has moved. */
bool senders_offer(const flow *f, flow_container *x, span *minute, int64_t time_s);
void senders_end_second(flow_container *x, bool gated);

/* Lets jobs and retry budgets react to the minute so far. */
void senders_steer(flow *f, flow_container *x);

/* Hands the minute's counts to the routes. senders_restart drops them instead. */
void senders_count(flow *f, flow_container *x);
void senders_restart(flow_container *x);

/* Settles what the sample stations leave waiting. */
void senders_end(flow *f, flow_container *x);
void senders_free(flow_container *x);

/* ---- stepping.c and replicas.c */

/* On one partition, in the open minute. */
typedef struct {
    double throttled, failed;
} replica_row;

struct replicas {
    VECTOR(station *) stations;
    bool busy;           /* some have retries waiting, or debt */
    key_index row_index; /* by sender and key */
    VECTOR(replica_row) rows;
};

void stepping_warm_up(flow *f, flow_container *x);
void stepping_advance(flow *f, flow_container *x, int64_t until_s);
void stepping_list_rows(flow *f, flow_container *x, const group *g);

/* Gives the group as many sample stations as its weight calls for. */
void replicas_provide(flow_container *x, group *g, int64_t now_s);
void replicas_split(flow *f, flow_container *x, const group *parent, uint32_t id, int64_t now_s);
void replicas_set_limits(flow_container *x, int64_t now_s);
void replicas_restart_counts(flow_container *x, int64_t now_s);
void replicas_drop(flow_container *x);
void replicas_drop_group(group *g);
bool replicas_are_at_their_fewest(const flow_container *x);

/* ---- stand_ins.c */

/* Sets each group's `stand_in` for the open minute. */
void stand_ins_draw(flow *f, flow_container *x);

/* Sets each group's `stands_for` as the groups are now. */
void stand_ins_count(flow_container *x);

/* ---- report.c */

void flow_report(flow *f, flow_container *x);
