/* Reads a trace under the settings that its first byte picks, and fits it. */
#include "fuzz.h"

#include "catalog.h"
#include "fit/fit.h"

static const char *const SETTINGS[] = {
    "",
    ", \"bad_rows\": \"skip\"",
    ", \"wide\": \"rates\"",
    ", \"interval\": 5, \"burstiness\": 1, \"bad_rows\": \"skip\"",
    ", \"speed\": 0.7, \"scale\": 2.5, \"scale_by\": \"keys\"",
    ", \"decimal\": \"comma\", \"date_order\": \"dmy\", \"from\": 1, \"until\": 100",
    ", \"columns\": {\"size\": \"ru\", \"filter\": \"tenant\"}, \"keep\": \"a\"",
    ", \"time_unit\": \"ms\""};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (!length) return 0;
    g_autofree char *text =
        g_strdup_printf("{\"trace\": {\"file\": \"%s\"%s}}", fuzz_file(bytes + 1, length - 1),
                        SETTINGS[*bytes % G_N_ELEMENTS(SETTINGS)]);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) document = json_parse(text, "fuzz", NULL);
    g_autoptr(scenario) s = scenario_read(document, "fuzz", ".", &BUILT_IN_CATALOG, NULL);
    g_autoptr(trace) t = trace_open(s, *bytes & 8, &error);
    g_assert(!t != !error);
    if (!t) return 0;
    cJSON_Delete(trace_summary(t));
    cJSON_Delete(fit_scenario(document, s, t, (fit_limits){8, 4}, &error));
    return 0;
}
