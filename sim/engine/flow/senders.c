/* Turns routes into the senders that sample stations draw from, and their counts back. */
#include "engine/flow/flow.h"

/* With more routes than this, merging the steady ones saves much time. */
enum { UNMERGED_ROUTES_MAX = 8 };

/* Groups are not weighed again for a smaller change of a rate than this. */
static const double UNMOVED_SHARE = 1e-4;

/* How fast the gate learns what the partitions refuse. */
static const double KEPT_GAIN = 0.3;

static size_t sender_count(const flow_container *x) {
    return x->senders ? x->container->routes.count + x->bundles.bundles.count : 0;
}

static void make_sender(flow_container *x, size_t index, const route *r) {
    sender *s = &x->senders[index];
    bool merged = index >= x->container->routes.count;
    *s = (sender){.source = r->source,
                  .bursts_with = merged ? SIZE_MAX - index : r->stream->feed,
                  .waits = merged ? g_new0(wait_histogram, 1) : NULL,
                  .kept = 1};
    for (stage at = PARTITION_STAGE; at < (x->bundles.gate_rules ? STAGES : GATE_STAGE); at++) {
        s->clients[at] = *bundling_client(&x->bundles, r->client.id, at);
        s->clients[at].id = index;
        if (merged) s->clients[at].waits = s->waits;
    }
}

void senders_open_minute(flow_container *x) {
    const container *c = x->container;
    if (!x->senders) x->senders = g_new0(sender, c->routes.count + x->bundles.bundles.count);
    while (x->speaking.count) x->speaking.at[--x->speaking.count]->speaking = false;
    x->offers_a_second = false;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        flow_route *own = &x->routes[r->client.id];
        size_t bundle_index = x->bundles.bundle_of[r->client.id];
        bool merged = c->routes.count > UNMERGED_ROUTES_MAX && !own->restless &&
                      r->kind == ROUTE_PLAIN && !r->state &&
                      x->bundles.kinds.at[x->bundles.bundles.at[bundle_index].kind].burstiness == 0;
        size_t index = merged ? c->routes.count + bundle_index : r->client.id;
        own->sender = &x->senders[index];
        if (!own->sender->clients[PARTITION_STAGE].rules) make_sender(x, index, r);
        if (!own->sender->speaking) *vector_push(x->speaking) = own->sender;
        if (!own->sender->heard) *vector_push(x->heard) = own->sender;
        own->sender->speaking = own->sender->heard = true;
    }
}

/* Merged requests get one cost that keeps the mean and the variance of their RU. */
static void set_rate(sender *s) {
    const moments *m = &s->offered;
    s->ru = m->ru > 0 ? m->ru_squared / m->ru : 0;
    s->requests_per_s = m->ru > 0 && s->waits ? m->ru / s->ru : m->requests;
    s->burstiness = m->ru > 0 ? sqrt(m->burst_variance) / m->ru : 0;
    s->requests += s->requests_per_s;
}

bool senders_offer(const flow *f, flow_container *x, span *minute, int64_t time_s) {
    const world *w = f->world;
    const container *c = x->container;
    minute->from_s = (double)time_s;
    minute->to_s = minute->from_s + 1;
    vector_reserve(x->rates, c->sending.count);
    for (size_t i = 0; i < x->speaking.count; i++) x->speaking.at[i]->offered = (moments){0};
    double ru = 0;
    bool moved = !x->offers_a_second;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        const feed *from = &w->traffic->feeds.at[r->stream->feed];
        x->rates.at[i] = feed_requests(from, minute) * r->share;
        moments own = moments_of_requests(x->rates.at[i], r->ru, from->burstiness);
        moments_add(&x->routes[r->client.id].sender->offered, &own, 1);
        ru += own.ru;
        double before = x->routes[r->client.id].offered_per_s;
        moved |= fabs(x->rates.at[i] - before) > UNMOVED_SHARE * before;
    }
    for (size_t i = 0; i < x->speaking.count; i++) set_rate(x->speaking.at[i]);
    x->busiest_second_ru = MAX(x->busiest_second_ru, ru);
    if (!moved) return false;
    x->offers_a_second = true;
    for (size_t i = 0; i < c->sending.count; i++) {
        x->routes[c->sending.at[i]].offered_per_s = x->rates.at[i];
    }
    bundling_offer(&x->bundles, w, x->rates.at);
    return true;
}

void senders_end_second(flow_container *x, bool gated) {
    for (size_t i = 0; i < x->heard.count; i++) {
        sender *s = x->heard.at[i];
        double passed = s->sampled[GATE_STAGE].second.served;
        if (gated && passed > 0) {
            double kept = 1 - s->sampled[PARTITION_STAGE].second.failed / passed;
            s->kept += KEPT_GAIN * (fmax(KEPT_MIN, kept) - s->kept);
        }
        for (sampled_counts *counts = s->sampled; counts < s->sampled + STAGES; counts++) {
            tally_add(&counts->minute, &counts->second, 1);
            counts->second = (tally){0};
        }
    }
}

/* The samples drew more or fewer requests than expected. The difference fares as the rest did. */
static tally route_counts(const flow_route *own, double ru) {
    tally counts = {own->requests, own->requests * ru, .served = own->requests};
    for (const sampled_counts *s = own->sender->sampled; s < own->sender->sampled + STAGES; s++) {
        double concluded = s->minute.served + s->minute.failed;
        double scale =
            concluded > 0 ? fmax(0, 1 + (s->expected - s->minute.requests) / concluded) : 1;
        double failed = own->portion * s->minute.failed * scale;
        counts.throttled += own->portion * s->minute.throttled * scale;
        counts.failed += failed;
        counts.served -= failed + own->portion * (s->minute.requests - concluded);
    }
    counts.served = fmax(counts.served, 0);
    counts.ru_served = counts.served * ru;
    return counts;
}

void senders_steer(flow *f, flow_container *x) {
    container *c = x->container;
    for (size_t i = 0; i < c->steered.count; i++) {
        route *r = &c->routes.at[c->steered.at[i]];
        flow_route *own = &x->routes[r->client.id];
        if (!own->sender) continue;
        own->requests = own->sender->requests;
        own->portion = 1;
        r->uncounted = route_counts(own, r->ru);
    }
    if (c->steered.count) world_steer(f->world, c, x->clock_s);
}

void senders_count(flow *f, flow_container *x) {
    world *w = f->world;
    const container *c = x->container;
    for (size_t i = 0; i < c->routes.count; i++) x->routes[i].requests = 0;
    for (size_t i = 0; i < c->sending.count; i++) {
        const route *r = &c->routes.at[c->sending.at[i]];
        flow_route *own = &x->routes[r->client.id];
        /* The same product as in a steady minute, so that every model has the same requests. */
        own->requests = r->kind == ROUTE_JOB ? own->sender->requests
                                             : w->calendar.requests[r->stream->feed] * r->share;
    }
    for (const route *r = c->routes.at; r < c->routes.at + c->routes.count; r++) {
        flow_route *own = &x->routes[r->client.id];
        const sender *s = own->sender;
        if (!s || !s->heard) continue;
        own->portion = !s->waits ? 1 : own->requests > 0 ? own->requests / s->requests : 0;
        tally counts = route_counts(own, r->ru);
        own->pending += counts.requests - counts.served - counts.failed;
        if (counts.requests + counts.served + counts.throttled > 0) world_count(w, r, &counts);
        if (s->waits && r->client.waits) wait_add(r->client.waits, s->waits, own->portion);
        x->throttled |= counts.throttled > 0;
    }
    senders_restart(x);
}

void senders_restart(flow_container *x) {
    for (size_t i = 0; i < x->heard.count; i++) {
        sender *s = x->heard.at[i];
        s->sampled[GATE_STAGE] = s->sampled[PARTITION_STAGE] = (sampled_counts){0};
        s->requests = 0;
        if (s->waits) *s->waits = (wait_histogram){0};
    }
}

/* A steady state has no backlog of its own, so what still waits is taken as served. */
void senders_end(flow *f, flow_container *x) {
    const container *c = x->container;
    while (x->heard.count) x->heard.at[--x->heard.count]->heard = false;
    for (const route *r = c->routes.at; r < c->routes.at + c->routes.count; r++) {
        double pending = x->routes[r->client.id].pending;
        x->routes[r->client.id].pending = 0;
        if (pending == 0) continue;
        world_count(f->world, r, &(tally){.served = pending, .ru_served = pending * r->ru});
    }
}

void senders_free(flow_container *x) {
    for (size_t i = 0; i < sender_count(x); i++) g_free(x->senders[i].waits);
    vector_free(x->speaking);
    vector_free(x->heard);
    g_free(x->senders);
}
