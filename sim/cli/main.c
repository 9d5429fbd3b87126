#include "cli/cli.h"

#include "base/nearest.h"
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define COMMAND(name) extern const command COMMAND_##name;
#include "commands.def"
#undef COMMAND

static const command *const COMMANDS[] = {
#define COMMAND(name) &COMMAND_##name,
#include "commands.def"
#undef COMMAND
};

static void print_help(FILE *out) {
    fputs("tenantsim simulates tenant traffic on a partitioned store under several tenancy "
          "models.\n\nUsage: tenantsim COMMAND [OPTION...] ARGUMENT...\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        fprintf(out, "  %-10s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    }
    fputs("\nSee tenantsim COMMAND --help for its options, and tenantsim --version.\n"
          "Exit status: 0 done, 1 a check failed, 2 bad input or usage, 3 any other failure.\n",
          out);
}

static int dispatch(int argc, char **argv, GError **error) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *word = argv[1];
    if (g_str_equal(word, "help") && argc > 2) {
        return dispatch(3, (char *[]){argv[0], argv[2], (char[]){"--help"}, NULL}, error);
    }
    if (g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help")) {
        print_help(stdout);
        return 0;
    }
    if (g_str_equal(word, "--version")) return puts("tenantsim " TENANTSIM_VERSION) < 0;
    nearest best = {.word = word};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        const command *c = COMMANDS[i];
        if (g_str_equal(word, c->name)) return c->run(argc - 1, argv + 1, error);
        nearest_offer(&best, c->name);
    }
    error_set(error, EXIT_BAD_INPUT, "unknown command \"%s\"; the nearest is \"%s\"", word,
              best.name);
    return EXIT_BAD_INPUT;
}

/* GLib reports a failed allocation as an error that would end in a trap. */
static void end_run(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                    const char *message, void *unused G_GNUC_UNUSED) {
    fprintf(stderr, "tenantsim: out of memory or threads (%s)\n", message);
    _exit(EXIT_OTHER_FAILURE);
}

int main(int argc, char **argv) {
    /* Text is UTF-8 everywhere, and numbers stay in the C locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, end_run, NULL);
    /* With malloc, cJSON would quietly leave out what it has no memory for. */
    cJSON_InitHooks(&(cJSON_Hooks){g_malloc, g_free});
    /* So that a write past a quota fails like any other, and its temporary file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(GError) error = NULL;
    int status = dispatch(argc, argv, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout))) {
        error_set(&error, EXIT_OTHER_FAILURE, "standard output: cannot write it: %s",
                  g_strerror(errno));
    }
    if (!error) return status;
    cli_complain("%s", error->message);
    return error_exit_status(error);
}
