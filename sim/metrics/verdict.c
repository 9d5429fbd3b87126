#include "metrics/verdict.h"

/* Past this many, a new culprit or key takes the place of the lightest. */
enum { BALLOT_MAX = 32 };

void ballot_cast(ballot *votes, const verdict *vote) {
    size_t lightest = 0;
    for (size_t i = 0; i < votes->count; i++) {
        verdict *v = &votes->at[i];
        if (v->cause == vote->cause && v->culprit == vote->culprit && v->key == vote->key) {
            double weight = v->weight + vote->weight;
            if (vote->harm > v->harm) *v = *vote;
            v->weight = weight;
            return;
        }
        if (v->weight < votes->at[lightest].weight) lightest = i;
    }
    if (votes->count < BALLOT_MAX) {
        *vector_push(*votes) = *vote;
    } else if (vote->weight > votes->at[lightest].weight) {
        votes->at[lightest] = *vote;
    }
}

verdict ballot_count(ballot *votes, cause otherwise) {
    double by_cause[CAUSE_COUNT] = {0};
    for (size_t i = 0; i < votes->count; i++) by_cause[votes->at[i].cause] += votes->at[i].weight;
    verdict winner = verdict_of(otherwise);
    for (size_t i = 0; i < votes->count; i++) {
        const verdict *v = &votes->at[i];
        bool wins = v->cause == winner.cause ? v->weight > winner.weight
                                             : by_cause[v->cause] > by_cause[winner.cause];
        if (i == 0 || wins) winner = *v;
    }
    votes->count = 0;
    return winner;
}
