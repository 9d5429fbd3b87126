/* A deliberately naive simulator, one event per attempt and one step per second, that shares no
 * logic with the engine. It covers synthetic traffic under the three phases and their settings,
 * and `container_budget`, which the tests add as a policy. */
#pragma once

#include "scenario/scenario.h"

/* A rule to break on purpose, to show that a comparison would notice. */
typedef enum {
    ORACLE_SOUND,
    ORACLE_FORGIVES_DEBT,
    ORACLE_RETURNS_INTO_DEBT,
    ORACLE_RETRIES_ONCE_MORE,
    ORACLE_TIMES_OUT_EARLY,
    ORACLE_SERVES_RETRIES_FIRST,
    ORACLE_IGNORES_BURSTINESS,
    ORACLE_IGNORES_PRIORITY,
    ORACLE_HAS_NO_FREE_SHARE,
    ORACLE_IGNORES_PLATFORM_KEYS,
    ORACLE_IGNORES_IMBALANCE,
    ORACLE_SCALES_HIGHEST_FIRST,
    ORACLE_SPLITS_FOR_ONE_KEY,
    ORACLE_SYNCS_AT_ONCE,
    ORACLE_MISSES_SHORT_OUTAGES,
    ORACLE_FORGIVES_CONTAINER_DEBT,
    ORACLE_FAULTS
} oracle_fault;

typedef struct oracle oracle;

/* For the first model of `s`, which must outlive it. */
oracle *oracle_new(const scenario *s);
void oracle_free(oracle *o);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oracle, oracle_free)

/* One run's figures, each named by its path under a result's models.NAME. Every run of a scenario
 * has the same names in the same order; null stands for a figure that the run lacks. */
cJSON *oracle_run(oracle *o, unsigned long seed, oracle_fault fault);
