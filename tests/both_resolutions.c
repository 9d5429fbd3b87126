#include "both_resolutions.h"

cJSON *run_at(int resolution, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *members = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *name = resolution == EXACT ? "exact" : "flow";
    return test_run(test_json("{'resolution': '%s', %s}", name, members), NULL);
}

void assert_scenario_refused(const char *members, const char *cause) {
    g_autofree char *message = test_refusal(test_json("{'duration': '1h', %s}", members));
    assert_contains(message, cause);
}
