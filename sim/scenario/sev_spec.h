/* The settings of the SEV rule. */
#pragma once

#include "scenario/settings.h"

typedef struct {
    double critical, standard, starved; /* the failure share that makes a minute bad, by tier */
    double partition;                   /* the same on one partition, or NAN */
    double for_s, quiet_s;
} sev_spec;

extern const ts_setting SEV_SETTINGS[];
