/* Judges the expectations that a result's own scenario holds. */
#pragma once

#include "base/json.h"

/* From best to worst. The last two match nothing, and are never a pass. */
typedef enum {
    EXPECT_MET,
    EXPECT_FAILED,
    EXPECT_ABSENT,  /* the path leads into something that this run did not have, such as a SEV */
    EXPECT_UNKNOWN, /* it holds a name that the result does not know: most likely a slip */
} expect_state;

/* One figure against its bounds. An expectation with wildcards has one for each match. */
typedef struct {
    expect_state state;
    const char *name; /* of the expectation; points into the result */
    char *path;       /* with the wildcards filled in */
    double value;     /* NAN if it is no number */
    char *text;       /* "PATH is 0.104, above the max of 0.01" */
} expect_outcome;

/* A list of expect_outcome, in the scenario's order. It is empty if nothing is expected. */
GPtrArray *expect_judge(const cJSON *result);

/* The same for other expectations, in the resolved form: {"PATH": {"max": 0}}. */
GPtrArray *expect_judge_these(const cJSON *result, const cJSON *expect);

/* The first of the worst outcomes, or NULL if all are met. */
const expect_outcome *expect_worst(const GPtrArray *outcomes);
