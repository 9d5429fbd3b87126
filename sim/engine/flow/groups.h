/* Partitions that get alike traffic under the same limit are one group, which is served once. */
#pragma once

#include "engine/overflow.h"
#include "engine/world/world.h"

/* A named key of a source, or with NO_KEY the rest of it, in one partition. */
typedef struct {
    size_t source;
    uint64_t key;
    double share;
} group_atom;

typedef struct {
    size_t source;
    double share, top_key_share;
} group_part;

typedef struct group {
    partition_ids members; /* the first lends its named keys to all */
    double *share_sums;    /* over the members, for each of the grouping's wide sources */
    uint32_t in_band[HEAT_BANDS];
    bool stale;

    /* Of a mean member. */
    VECTOR(group_part) parts;
    VECTOR(group_atom) atoms;
    double weight; /* the largest share of any source that the whole group gets */

    /* For the users of the group. */
    double limit_ru_per_s;
    second_load load;
    bool contested;  /* it could overflow */
    double banked_s; /* of its limit */
    int64_t banked_until_s;
    /* In a stepped minute, of the load that it can use: the second and the SCALE_INTERVAL_S at
     * hand, and the highest of each. */
    double usable_ru, interval_ru, spike_ru, scaled_ru_per_s;
    struct replicas *replicas;
    struct group *stand_in; /* steps in its place, or NULL */
    double stands_for;      /* the partitions that its stations speak for; 0 with a stand-in */
} group;

struct seat {
    uint32_t group, place;
};

typedef struct {
    const container *container;
    VECTOR(size_t) wide;     /* the sources that are more than one key */
    double *peak_ru_per_s;   /* by source */
    double key_threshold_ru; /* keys smaller than this do not set a partition apart */
    double bin_width, limit_ru_per_s;
    key_index solo; /* partitions that hold a tenant's one key */
    key_index by_signature;
    VECTOR(group *) all, live;
    VECTOR(struct seat) seats; /* by partition */
    VECTOR(double) shares;     /* scratch, by wide source */
    struct {
        float width;
        double share, shape;
    } last; /* of the last partition that was binned */
    unsigned rearranged;
    bool stale;
} grouping;

void grouping_start(grouping *g, const world *w, const container *c);
void grouping_clear(grouping *g);

/* Whether the groups should be made anew, which frees them: they are too many, or out of date. */
bool grouping_is_worn(const grouping *g);
void grouping_rebuild(grouping *g);

static inline group *grouping_find(const grouping *g, uint32_t id) {
    return g->all.at[g->seats.at[id].group];
}

void grouping_split(grouping *g, uint32_t parent);

/* Brings `live`, and the parts and atoms of its groups, up to date. */
void grouping_refresh(grouping *g);

/* Describes the whole container as one partition. */
void group_make_whole(group *whole, const container *c);
void group_clear(group *one);
