/* Time series of bounded length, in which each step keeps its worst value. */
#pragma once

#include "base/vector.h"
#include "metrics/figures.h"

enum { SERIES_STEPS_MAX = 500, HEAT_STEPS_MAX = 120 };

/* Cuts a run into steps of whole minutes. */
typedef struct {
    double step_s;
    size_t count;
} steps;

steps steps_for(double duration_s, size_t most);

static inline size_t steps_at(steps s, double time_s) {
    return MIN((size_t)(time_s / s.step_s), s.count - 1);
}

typedef struct {
    double failure_rate, throttle_rate;
} rates_step;

void rates_step_note(rates_step *step, const tally *minute);

typedef struct {
    rates_step rates;
    double demand_ru_per_s, load, worst_load, used_share; /* the highest */
    double capacity_ru_per_s, limit_ru_per_s;             /* the lowest; 0 until known */
    double partitions, storage_gb;                        /* at the end */
} model_step;

/* Only steps with traffic are kept, in order. */
typedef struct {
    size_t step;
    float load[HEAT_BANDS];
} heat_column;

typedef VECTOR(heat_column) heat_map;

void heat_note(heat_map *map, size_t step, const float load[HEAT_BANDS]);

/* Raises the bands that the positions [low, high) touch to `load`. */
void heat_paint(float bands[HEAT_BANDS], uint64_t low, uint64_t high, double load);
size_t heat_band(uint64_t position);
