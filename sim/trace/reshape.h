/* The what-ifs: cuts, speeds up, spreads and scales recorded rows into those that are replayed. */
#pragma once

#include "trace/intake.h"

/* Requests in the window, before any scale. */
typedef struct {
    double all, throttled;
    double outside; /* of it, so not among those */
} observed_requests;

/* Whether the intake's rows differ from those to replay in more than their start. */
bool reshape_is_needed(const intake *in, const timeline *time);

/* Replaces the intake's spool by one with a single run, in the run's time. */
bool reshape(intake *in, const timeline *time, observed_requests *observed, GError **error);

/* The most keys that scaling adds beside one. */
uint64_t reshape_key_copies(const intake *in);
