/* What the files of the control plane share. Every container here is a first region. */
#pragma once

#include "engine/control.h"

/* A timer's kind is TIMER plus the index of its policy. */
typedef enum {
    MAKE,
    MOVE,
    STORAGE_FULL,
    SPLIT_DONE,
    SCALED_UP,
    PARTITION_RAISED,
    MERGE_DONE,
    TIMER
} event_kind;

typedef struct {
    void *memory;
    bool subscribed, watching;
} policy_state;

typedef struct managed {
    policy_state *policies; /* NULL until it is made */
    VECTOR(ts_launch) launches;
    bool subscribed; /* some policy is */
    int64_t shown_s; /* the end of the last minute that the policies saw */

    double starting_partitions, highest_ru_per_s, storage_check_s;
    double scale_up_ru_per_s; /* pending, or 0 */
    double merge_partitions;  /* pending, or 0 */
    size_t merges;            /* begun so far */
    bool redistributed, changed;
} managed;

/* A partition's budget that waits for its split. */
struct raise {
    uint32_t partition;
    double ru_per_s;
};

static inline managed *managed_of(const control *k, const container *c) {
    return &k->managed[c->index];
}

/* ---- control.c */

void control_schedule(control *k, double time_s, uint32_t kind, const container *c, size_t item);
void control_note(control *k, const container *c, const char *format, ...) G_GNUC_PRINTF(3, 4);
void control_reject(control *k, const container *c, const char *setting, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* ---- ask.c */

ts_actions ask_actions(void);
void ask_one(control *k, container *c, size_t policy, ts_event event);
void ask_all(control *k, container *c, ts_event event);

/* ---- make.c */

void make_container(control *k, container *c);

/* ---- resize.c */

bool resize_may_have(control *k, const container *c, double partitions);

/* Carries out an action that changes throughput or partitions. False if it changes nothing. */
bool resize_act(control *k, container *c, const ts_action *a);
void resize_happen(control *k, container *c, heap_entry event);

/* Tells the metrics and the resolution of the container's size. */
void resize_publish(control *k, container *c);
