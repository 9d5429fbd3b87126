/* A container's bill for throughput. Each clock hour, or part of one, costs its highest level. */
#pragma once

#include "base/index.h"
#include "base/vector.h"
#include "metrics/figures.h"
#include "scenario/price_spec.h"

/* Start with {0}. */
typedef struct {
    double usd, ru_hours;
    double bought_ru; /* what the billed levels could have served in the simulated time */

    double floor_ru_per_s, usd_per_ru_hour; /* in force */
    double until_s;
    double hour_ru_per_s, hour_usd, hour_covered_s;
    /* Under dynamic autoscale: how far each partition has been above its floor in this hour. */
    key_index partition_index;
    VECTOR(double) partition_ru_per_s;
    double partitions_ru_per_s;
} bill;

void bill_clear(bill *b);

void bill_resize(bill *b, const container_size *size, const price_spec *prices, bool multi_write,
                 double now_s);

/* Autoscale reached this level at some time in the minute. */
void bill_scale(bill *b, double level_ru_per_s, double minute_start_s);

/* Notes one partition's scale. Returns the hour's sum over the partitions of each one's highest. */
double bill_scale_partition(bill *b, uint32_t id, double above_floor_ru_per_s,
                            double minute_start_s);

void bill_finish(bill *b, double end_s);
