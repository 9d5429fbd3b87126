/* The Zipf keyspace that would show the same statistics as some keys did. */
#pragma once

typedef struct {
    double requests, keys; /* the second counts those that differ */
    double meeting;        /* the chance that two of the requests have the same key */
} key_statistics;

typedef struct {
    double keys, zipf;
} zipf_shape;

zipf_shape zipf_fit(key_statistics seen);

/* The share of the requests that go to the key of that rank. */
double zipf_share(zipf_shape shape, double rank);
