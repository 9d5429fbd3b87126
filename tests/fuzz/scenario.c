/* Reads a scenario, and runs the start of it. */
#include "fuzz.h"

#include "catalog.h"
#include "run/run.h"

enum { RUN_MAX_S = 150 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) document = json_read_file(fuzz_file(bytes, length), &error);
    run_request request = {document, "fuzz", ".", .catalog = &BUILT_IN_CATALOG, .jobs = 1};
    g_autoptr(scenario) s = document ? run_read_scenario(&request, &error) : NULL;
    g_assert(!s != !error);
    if (!s || s->trace.on) return 0; /* a trace could name any file */
    json_set(document, "duration", cJSON_CreateNumber(MIN(s->duration_s, RUN_MAX_S)));
    if (length % 2) json_set(document, "resolution", cJSON_CreateString("flow"));
    g_autoptr(cJSON) result = run_scenario(&request, &error);
    g_assert(!result != !error);
    return 0;
}
