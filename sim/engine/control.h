/* The control plane: asks the policies, and carries out their actions and the store's own splits.
 */
#pragma once

#include "engine/engine.h"

typedef struct {
    ts_actions actions; /* first, so that the policies' pointer leads back here */
    world *world;
    const resolution_ops *ops;
    void *resolution;
    heap events;
    int64_t now_s;
    struct managed *managed; /* by container */
    VECTOR(ts_action) asked;
    VECTOR(container *) changed; /* in the second at hand */
    VECTOR(struct raise) raises;
    partition_ids listed;
    GError *error; /* the first one stops the run */
} control;

void control_start(control *k, world *w, const resolution_ops *ops, void *self);
void control_clear(control *k);

/* Carries out every event before `end_s`. */
void control_run_until(control *k, int64_t end_s);

/* Shows the policies the minute that has just been closed. */
void control_end_minute(control *k);

/* In place of a run: makes each container, and adds the policies' doubts to the findings. */
bool control_review(world *w, GError **error);
