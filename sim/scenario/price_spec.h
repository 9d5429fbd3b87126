/* What Azure charges. */
#pragma once

#include "scenario/settings.h"

typedef struct {
    const char *as_of;
    double manual_usd, autoscale_usd, multi_write_usd; /* for 100 RU/s, an hour and a region */
    double serverless_usd, serverless_legacy_usd;      /* for a million RU */
    double storage_usd;                                /* for a GB, a month and a region */
} price_spec;

extern const ts_setting PRICE_SETTINGS[];
