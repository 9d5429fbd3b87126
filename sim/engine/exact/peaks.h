/* The busiest second, and the busiest autoscale interval, of the partitions in a minute. */
#pragma once

#include "engine/exact/exact.h"

/* Notes what a partition used at most, as shares of its limit. */
void exact_note_peak(exact *e, const exact_container *x, uint32_t id, double second_share,
                     double interval_share);

/* Draws the peaks of the unwatched partitions, before the minute's demand is cleared. */
void exact_draw_peaks(exact *e, const exact_container *x);
