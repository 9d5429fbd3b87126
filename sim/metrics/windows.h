/* The least and greatest value of a figure over every stretch of time that an expectation asks
 * about. They are exact, which the thinned series could not give. */
#pragma once

#include "metrics/figures.h"
#include "scenario/scenario.h"

/* As in EXPECT_WINDOW_FIGURES. */
enum { WINDOW_FIGURES = 4 };

/* The owner that stands for the whole model. Any other is a tenant's index. */
#define WINDOWS_MODEL SIZE_MAX

typedef struct {
    double value, start_s, end_s; /* the earliest stretch with that value */
} window_extreme;

typedef struct {
    expect_window window;
    window_extreme least[WINDOW_FIGURES], most[WINDOW_FIGURES];
} window_extremes;

typedef struct windows windows;

/* NULL if no expectation has a window. The other functions take that too. */
windows *windows_new(const scenario *s);
void windows_free(windows *w);

/* An owner's minutes come in order, and those with no traffic may be left out. */
void windows_minute(windows *w, size_t owner, double start_s, const tally *counts);
void windows_finish(windows *w);

/* The owner's `index`-th window, or NULL past its last. */
const window_extremes *windows_of(const windows *w, size_t owner, size_t index);
