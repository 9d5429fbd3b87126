/* Walks through the minutes in which any feed sends. A silent feed costs nothing. */
#pragma once

#include "base/heap.h"
#include "traffic/traffic.h"

typedef struct {
    const traffic *traffic;
    VECTOR(size_t) active; /* the feeds that send in the open minute */
    double *requests;      /* by feed: how many are expected in it */
    heap silent;
    int64_t minute;
} calendar;

void calendar_start(calendar *c, const traffic *t);
void calendar_clear(calendar *c);

/* The first minute after the open one in which a feed may send, or INT64_MAX. */
int64_t calendar_next_minute(const calendar *c);

/* Minutes must rise, and none that calendar_next_minute names may be passed over. */
void calendar_open(calendar *c, int64_t minute);

/* Passes over an active feed from the next minute on, until `until_s`. */
void calendar_rest(calendar *c, size_t index, double until_s);
