#include "cli/cli.h"

#include "base/output.h"
#include <stdio.h>

extern const command COMMAND_init;

static const char STARTER[] =
    "{\n"
    "  \"version\": 1,\n"
    "  \"name\": \"my-service\",\n"
    "  \"description\": \"Login shares a container with a nightly export. Put your own tenants "
    "here.\",\n"
    "  \"duration\": \"1d\",\n"
    "  \"keyspaces\": {\"user_id\": {\"keys\": 1000000, \"zipf\": 0.6}},\n"
    "  \"tenants\": {\n"
    "    \"login\": {\"tier\": \"critical\", \"keyspace\": \"user_id\", \"rate\": 3000, \"ru\": "
    "3,\n"
    "              \"daily\": {\"swing\": 0.3, \"peak\": \"14h\"}, \"storage\": \"60GB\"},\n"
    "    \"export\": {\"tier\": \"offline\", \"ru\": 50, \"repeat\": \"1d\",\n"
    "               \"rate\": [[\"2h\", 0], [\"2h\", 400], [\"3h\", 400], [\"3h\", 0]]}\n"
    "  },\n"
    "  \"models\": {\n"
    "    \"phase1\": {\"throughput\": 20000},\n"
    "    \"phase2\": {},\n"
    "    \"phase3\": {}\n"
    "  },\n"
    "  \"expect\": {\"models.phase3.sev.count\": {\"max\": 0}}\n"
    "}\n";

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_auto(GStrv) paths = cli_parse(&COMMAND_init, NULL, NULL, argv, 0, 1, error);
    if (!paths) return EXIT_BAD_INPUT;
    const char *path = paths[0] ? paths[0] : "scenario.json";
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_set(error, EXIT_BAD_INPUT, "%s: is there already; name another file", path);
        return EXIT_BAD_INPUT;
    }
    if (!output_write(path, STARTER, strlen(STARTER), error)) return EXIT_OTHER_FAILURE;
    if (!g_str_equal(path, "-")) fprintf(stderr, "Wrote %s. Next: tenantsim run %s\n", path, path);
    return 0;
}

const command COMMAND_init = {"init", "[SCENARIO]",
                              "Write a starter scenario (by default scenario.json)", .run = run};
