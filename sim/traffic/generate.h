/* Writes a scenario's synthetic traffic as a trace: the very arrivals that a run draws. */
#pragma once

#include "traffic/traffic.h"

/* Something in the traffic that a trace cannot hold, or NULL. */
const char *generate_caveat(const traffic *t);

/* Gives the text to `write` in pieces: CSV, or JSON Lines. */
bool generate_trace(const traffic *t, bool as_json,
                    bool (*write)(void *context, const GString *text, GError **error),
                    void *context, GError **error);
