/* What one partition of a group faces, with no word of which tenants or when: the key to the table
 * of steady states. */
#pragma once

#include "engine/flow/bundles.h"
#include "engine/flow/groups.h"

/* Requests of one kind on keys that a rule could catch, or on all the others. The heaviest keys
 * have a lane each, and the rest share one for each doubling of their rank. */
typedef struct {
    const client *client;
    uint64_t kind_id;
    uint64_t key;       /* the first one's rank by load, from 0; or NO_KEY */
    uint64_t key_count; /* which share its requests evenly */
    moments offered;
    double ru_cubed;
    bool own_bursts; /* which all lanes of its kind share */
    size_t found;    /* its place before the lanes were put in order */
} lane;

/* A bundle's requests on one atom. */
typedef struct {
    size_t atom, bundle, lane;
    int cost_band;
    moments offered;
} piece;

struct key_load {
    moments offered;
    size_t found;
};

typedef struct {
    double limit_ru_per_s;
    bool alone;    /* its container-wide budgets are its own */
    bool absolute; /* the limit matters, and not only loads as shares of it */
    VECTOR(lane) lanes;
    VECTOR(piece) pieces;
    /* Loads as shares of what they must fit in. Outcomes turn sharply where one passes 1. */
    VECTOR(double) pressures;

    /* Scratch. */
    VECTOR(struct key_load) keys;
    key_index key_numbers, lane_numbers;
    VECTOR(size_t) places;
} situation;

void situation_describe(situation *s, const bundling *b, const group *g, double limit_ru_per_s,
                        stage at);
void situation_clear(situation *s);

/* The same for situations that differ by a small factor on every rate, or too little to matter. */
uint64_t situation_shape(const situation *s);
