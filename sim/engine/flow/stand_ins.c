/* Once a container has stepped for so long that each minute matters little to the totals, one group
 * steps for all that are much like it. It is drawn anew each minute, with a chance in proportion to
 * its partitions, so the totals gain a little noise and no bias. */
#include "engine/flow/flow.h"

/* Of the limit: the most by which the loads of two such groups may differ, at every source's peak.
 * That is about two standard deviations of one second. */
static const double ALIKE_SHARE = 0.04;

/* The report names such a key, so its partition must always be seen. */
static bool has_notable_key(const flow_container *x, const group *g) {
    for (const group_part *p = g->parts.at; p < g->parts.at + g->parts.count; p++) {
        double key_ru_per_s = p->top_key_share * x->groups.peak_ru_per_s[p->source];
        if (key_ru_per_s >= NOTABLE_SHARE_OF_LIMIT * g->limit_ru_per_s) return true;
    }
    return false;
}

static bool are_alike(const flow_container *x, const group *a, const group *b) {
    if (a->parts.count != b->parts.count || a->limit_ru_per_s != b->limit_ru_per_s) return false;
    double gap_ru_per_s = 0;
    for (size_t i = 0; i < a->parts.count; i++) {
        group_part own = a->parts.at[i], other = b->parts.at[i];
        if (own.source != other.source) return false;
        gap_ru_per_s += fabs(own.share - other.share) * x->groups.peak_ru_per_s[own.source];
    }
    return gap_ru_per_s <= ALIKE_SHARE * a->limit_ru_per_s;
}

/* The one that is drawn takes over the stations, and so the backlog, of the one before. */
static void draw_one(flow *f, group *const *alike, size_t count) {
    group *drawn = alike[0], *before = alike[0];
    double partitions = 0;
    for (group *const *g = alike; g < alike + count; g++) {
        partitions += (double)(*g)->members.count;
        if (random_uniform(&f->draws) * partitions < (double)(*g)->members.count) drawn = *g;
        if ((*g)->stands_for > before->stands_for) before = *g;
    }
    struct replicas *stations = g_steal_pointer(&before->replicas);
    for (group *const *g = alike; g < alike + count; g++) {
        replicas_drop_group(*g);
        (*g)->stand_in = *g == drawn ? NULL : drawn;
    }
    drawn->replicas = stations;
}

void stand_ins_draw(flow *f, flow_container *x) {
    if (!replicas_are_at_their_fewest(x)) return;
    flow_weigh(x);
    f->unmatched.count = 0;
    for (size_t i = 0; i < x->groups.live.count; i++) {
        group *g = x->groups.live.at[i];
        g->stand_in = NULL;
        if (!has_notable_key(x, g)) *vector_push(f->unmatched) = g;
    }
    group **left = f->unmatched.at;
    for (size_t first = 0, end = 0; first < f->unmatched.count; first = end) {
        for (size_t i = ++end; i < f->unmatched.count; i++) {
            group *other = left[i];
            if (!are_alike(x, left[first], other)) continue;
            left[i] = left[end];
            left[end++] = other;
        }
        draw_one(f, left + first, end - first);
    }
}

void stand_ins_count(flow_container *x) {
    group *const *live = x->groups.live.at, *const *end = live + x->groups.live.count;
    for (group *const *g = live; g < end; g++) (*g)->stands_for = 0;
    for (group *const *g = live; g < end; g++) {
        /* A split may have emptied the one that was drawn. */
        bool stood_for = (*g)->stand_in && (*g)->stand_in->members.count > 0;
        (stood_for ? (*g)->stand_in : *g)->stands_for += (double)(*g)->members.count;
    }
}
