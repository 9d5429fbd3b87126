/* The partitions that throttled in the open minute, and the keys that did in the whole run. */
#pragma once

#include "metrics/cause.h"

typedef struct {
    size_t container;
    uint64_t key;
    double throttled;
} throttled_key;

typedef struct {
    scene scene;
    double partitions;
    size_t first_witness, witness_count;
} hearing;

typedef struct {
    VECTOR(hearing) hearings;
    VECTOR(witness) witnesses;
    key_index key_numbers;
    VECTOR(throttled_key) keys;

    /* Working space. */
    key_index numbers;
    VECTOR(struct tenant_part) parts;
    VECTOR(const witness *) victims;
    contest contest;
} evidence_log;

void evidence_clear(evidence_log *e);
