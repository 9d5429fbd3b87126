/* The settings of the SEV rule. */
#pragma once

#include "scenario/settings.h"

typedef struct {
    double critical, standard; /* the failure share that makes a minute bad */
    double for_s, quiet_s;
} sev_spec;

extern const ts_setting SEV_SETTINGS[];
