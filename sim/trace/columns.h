/* What a column means, from its name: the one in `trace.columns`, or else a usual one. Names match
 * whatever their case, spaces and punctuation, and with or without a suffix such as [UTC]. */
#pragma once

#include "scenario/trace_spec.h"
#include "trace/cell.h"

/* What a name says about the log. */
enum {
    LOG_AZURE = 1,       /* exported from Azure Monitor */
    LOG_COSMOS = 2,      /* has Cosmos DB's request charge */
    LOG_COSMOS_KEYS = 4, /* has its partition key */
};

typedef struct {
    /* For each role, 0 if the name cannot have it, or else more for a better claim. */
    unsigned char claims[ROLES];
    unsigned char signs;
    bool matters; /* it has a claim or a sign */
} column_meaning;

column_meaning column_meaning_of(const trace_spec *spec, cell name);

/* Which of a header's or a JSON record's columns has each role. Starts as {0}. */
typedef struct {
    unsigned char claims[ROLES];
    size_t places[ROLES];
    unsigned signs;
    unsigned ties; /* a bit for each role that two columns claim equally */
} column_choice;

void column_choice_offer(column_choice *choice, const column_meaning *meaning, size_t place);

/* The first role that must have a column and has none, or ROLES. */
column_role column_choice_missing(const column_choice *choice, const trace_spec *spec);

/* Says which column is missing, and what `names` there are. For g_free. */
char *column_explain_missing(const trace_spec *spec, column_role role, const GPtrArray *names);
