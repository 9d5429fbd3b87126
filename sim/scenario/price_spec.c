#include "scenario/price_spec.h"

#define PRICE_MAX_USD 1e6

const ts_setting PRICE_SETTINGS[] = {
    {"as_of", TS_TEXT, offsetof(price_spec, as_of), "\"Azure list prices of 2022 to 2024\"",
     .help = "where the prices come from, and their date"},
    {"manual", TS_NUMBER, offsetof(price_spec, manual_usd), "0.008",
     .help = "100 RU/s of manual throughput, for an hour in one region", .unit = "USD",
     .max = PRICE_MAX_USD},
    {"autoscale", TS_NUMBER, offsetof(price_spec, autoscale_usd), "0.012",
     .help = "the same under autoscale", .unit = "USD", .max = PRICE_MAX_USD},
    {"multi_write", TS_NUMBER, offsetof(price_spec, multi_write_usd), "0.016",
     .help = "the same with several write regions, manual or autoscale", .unit = "USD",
     .max = PRICE_MAX_USD},
    {"serverless", TS_NUMBER, offsetof(price_spec, serverless_usd), "0.25",
     .help = "a million RU under `serverless`, whose price is not published", .unit = "USD",
     .max = PRICE_MAX_USD, .assumed = true},
    {"serverless_legacy", TS_NUMBER, offsetof(price_spec, serverless_legacy_usd), "0.25",
     .help = "a million RU under `serverless-legacy`", .unit = "USD", .max = PRICE_MAX_USD},
    {"storage", TS_NUMBER, offsetof(price_spec, storage_usd), "0.25",
     .help = "a GB for a month of 720 hours in one region", .unit = "USD", .max = PRICE_MAX_USD},
    {0}};
