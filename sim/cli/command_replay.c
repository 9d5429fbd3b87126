#include "cli/trace_input.h"

extern const command COMMAND_replay;

static int run(int argc G_GNUC_UNUSED, char **argv, GError **error) {
    g_auto(shared_options) shared = {.for_cli_run = true};
    g_auto(GStrv) paths = cli_parse(&COMMAND_replay, NULL, &shared, argv, 1, SIZE_MAX, error);
    g_auto(cli_scenario) input = {0};
    if (!paths || !cli_trace_open(&input, paths, &shared, error)) return EXIT_BAD_INPUT;
    return cli_run(&input, &shared, error);
}

const command COMMAND_replay = {
    "replay", "TRACE... [-o RESULT]", "Run recorded traffic under the three models",
    "A trace is CSV, TSV or JSON Lines, plain or compressed: files, folders, or - for standard\n"
    "input. Cosmos DB's diagnostic logs need no options. For other logs, name the columns:\n"
    "  --set trace.columns.time=timestamp --set trace.columns.tenant=service\n"
    "  --set trace.columns.key=user --set trace.columns.ru=charge\n"
    "What if: --set trace.scale=10, trace.scale_by=keys, trace.speed=2, trace.from=1h,\n"
    "trace.until=2h, trace.loop=true with duration=1d, or tenants.NAME.scale=10.\n"
    "\n"
    "To export a Cosmos DB log, run this in Log Analytics and save it as CSV:\n"
    "  CDBPartitionKeyRUConsumption\n"
    "  | where TimeGenerated > ago(1h)\n"
    "  | summarize sum(RequestCharge), count()\n"
    "      by CollectionName, PartitionKey, OperationName, bin(TimeGenerated, 1s)",
    run};
