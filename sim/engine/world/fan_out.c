/* Requests that ask several partitions or salted keys. Each place gets its pieces as a Poisson
 * stream of its own, and a request fails by the chance that any of its pieces does. */
#include "engine/world/feedback.h"

/* Where every piece fails: a chance of 1 in 10^9 to get through. */
static const double HAZARD_MAX = 20;

/* The mean number of partitions under the prefix of a request. */
static double prefix_span(const key_source *keys, const store *s) {
    double partitions = 1;
    for (size_t i = 0; i < keys->prefixes.count; i++) {
        const named_key *prefix = &keys->prefixes.at[i];
        uint64_t at = source_prefix_low(keys, prefix), end = at + keys->prefix_width;
        while ((at = s->partitions.at[store_find(s, at)].high) < end) partitions += prefix->share;
    }
    return partitions;
}

void fan_out_size(route *r) {
    const container *c = r->container;
    const stream *from = r->stream;
    if (r->state->sized_for == c->store.live_count) return;
    r->state->sized_for = c->store.live_count;
    double pieces = (double)c->store.live_count;
    if (from->fan_out == FAN_OUT_SALTS) pieces = from->keys.keyspace->keys;
    if (from->fan_out == FAN_OUT_PREFIX) pieces = prefix_span(&c->sources.at[r->source], &c->store);
    r->share = from->share * pieces;
    r->ru = (from->ru + from->visit_ru * (pieces - 1)) / pieces;
}

static double hazard_of(double failure_rate) {
    return fmin(HAZARD_MAX, -log1p(-CLAMP(failure_rate, 0, 1)));
}

void world_note_piece_failures(const route *r, double failure_rate) {
    r->state->worst_failure_rate = fmax(r->state->worst_failure_rate, failure_rate);
}

void fan_out_count(world *w, const route *r, const tally *pieces) {
    tally_add(&r->state->pieces, pieces, 1);
    double ended = pieces->served + pieces->failed;
    r->state->hazard += ended * hazard_of(tally_failure_rate(pieces));
    feedback_report(w, r,
                    &(tally){.ru_offered = pieces->ru_offered, .ru_served = pieces->ru_served});
}

/* Pieces that fail on one partition fail more requests than if they were scattered. */
static double request_hazard(const route *r, double ended) {
    const route_state *state = r->state;
    double each = r->share / r->stream->share, hazard = each * state->hazard / ended;
    if (each < 2) return hazard;
    double failures = each * tally_failure_rate(&state->pieces);
    double worst = CLAMP(state->worst_failure_rate, failures / each, failures);
    return fmax(hazard, hazard_of(worst) + (each - 1) * hazard_of((failures - worst) / (each - 1)));
}

void fan_out_close_minute(world *w, const leg *l) {
    route_state *state = leg_route(l)->state;
    double ended = state->pieces.served + state->pieces.failed;
    double hazard = ended > 0 ? request_hazard(leg_route(l), ended) : 0;
    feedback_add_requests(w, l, -expm1(-hazard), ended > 0 ? state->pieces.throttled / ended : 0);
    state->pieces = (tally){0};
    state->hazard = state->worst_failure_rate = 0;
}
