/* The graphs of a result or a sweep, drawn by gnuplot. */
#pragma once

#include "base/json.h"

typedef enum { GRAPH_SVG, GRAPH_PNG, GRAPH_PDF } graph_format;
extern const char *const GRAPH_FORMATS[]; /* their file endings, NULL-terminated */

typedef struct {
    char *name; /* ours, such as "failure-rate" or "tenants-2", and never made of a user's text */
    char *title, *script, *data;
    char *picture;
    size_t picture_bytes;
} graph;

typedef struct {
    graph_format format;
    const char *const *only; /* the kinds to draw, NULL-terminated; NULL for all */
    size_t models_max;       /* only the first so many; 0 for all */
    size_t parts_max;        /* the same for a sweep's sets of curves */
} graph_request;

/* A list of graph: one of each kind that the result has the figures for, or several where its
 * models do not fit on one. */
GPtrArray *graphs_draw(const cJSON *result, graph_request request, GError **error);

/* Fills in the picture from the script and the data. */
bool gnuplot_render(graph *g, graph_format format, GError **error);

/* The lines that start a script, and make it write NAME.ENDING. For g_free. */
char *gnuplot_preamble(const char *name, graph_format format);
