#include "trace/columns.h"

#include "base/nearest.h"

enum { CLAIM_EXACT = 255, CLAIM_GIVEN = 254, CLAIM_USUAL = 200, NAMES_SHOWN_MAX = 12 };

/* The better names of a role come first. Cosmos DB's are those of its tables, of the legacy
 * AzureDiagnostics table, and of a storage account's JSON. */
static const struct {
    const char *name;
    column_role role;
    unsigned char signs;
} USUAL_NAMES[] = {
    {"timegenerated", ROLE_TIME, LOG_AZURE},
    {"time", ROLE_TIME, 0},
    {"timestamp", ROLE_TIME, 0},
    {"datetime", ROLE_TIME, 0},
    {"ts", ROLE_TIME, 0},
    {"times", ROLE_TIME, 0},
    {"date", ROLE_TIME, 0},
    {"date", ROLE_DATE, 0},
    {"tenant", ROLE_TENANT, 0},
    {"collectionname", ROLE_TENANT, 0},
    {"collectionnames", ROLE_TENANT, 0},
    {"propertiescollectionname", ROLE_TENANT, 0},
    {"key", ROLE_KEY, 0},
    {"partitionkey", ROLE_KEY, LOG_COSMOS_KEYS},
    {"partitionkeys", ROLE_KEY, LOG_COSMOS_KEYS},
    {"propertiespartitionkey", ROLE_KEY, LOG_COSMOS_KEYS},
    {"ru", ROLE_RU, 0},
    {"requestcharge", ROLE_RU, LOG_COSMOS},
    {"requestcharges", ROLE_RU, LOG_COSMOS},
    {"propertiesrequestcharge", ROLE_RU, LOG_COSMOS},
    {"totalru", ROLE_TOTAL_RU, 0},
    {"sumrequestcharge", ROLE_TOTAL_RU, LOG_COSMOS},
    {"sumrequestcharges", ROLE_TOTAL_RU, LOG_COSMOS},
    {"count", ROLE_COUNT, 0},
    {"rate", ROLE_RATE, 0},
    {"raterps", ROLE_RATE, 0},
    {"rps", ROLE_RATE, 0},
    {"qps", ROLE_RATE, 0},
    {"priority", ROLE_PRIORITY, 0},
    {"statuscode", ROLE_STATUS, 0},
    {"statuscodes", ROLE_STATUS, 0},
    {"propertiesstatuscode", ROLE_STATUS, 0},
    {"status", ROLE_STATUS, 0},
};

static char *simplify(cell name, bool keep_suffix) {
    GString *simple = g_string_new(NULL);
    for (size_t i = 0; i < name.length; i++) {
        char c = name.text[i];
        if (!keep_suffix && simple->len && (c == '[' || c == '(')) break;
        if (g_ascii_isalnum(c) || c & 0x80) g_string_append_c(simple, g_ascii_tolower(c));
    }
    return g_string_free(simple, false);
}

static unsigned char claim_as_given(cell name, const char *simple, const char *given) {
    cell wanted = {given, strlen(given)};
    if (!wanted.length) return 0;
    if (name.length == wanted.length && memcmp(name.text, given, name.length) == 0) {
        return CLAIM_EXACT;
    }
    g_autofree char *simple_given = simplify(wanted, true), *whole = simplify(name, true);
    if (!*simple_given) return 0;
    if (g_str_equal(simple_given, whole)) return CLAIM_GIVEN;
    return g_str_equal(simple_given, simple) ? CLAIM_GIVEN - 1 : 0;
}

/* A usual name does not count for a role that the settings fill in another way. */
static bool is_settled(const trace_spec *spec, column_role role) {
    const char *const *given = spec->columns;
    unsigned mapped = 0;
    for (unsigned r = 0; r < ROLES; r++) mapped |= (unsigned)(given[r] && *given[r]) << r;
    unsigned costs = 1 << ROLE_RU | 1 << ROLE_TOTAL_RU | 1 << ROLE_SIZE;
    unsigned amounts = 1 << ROLE_COUNT | 1 << ROLE_RATE, bit = 1U << role;
    return given[role] || (bit & costs && mapped & costs) || (bit & amounts && mapped & amounts) ||
           (role == ROLE_TENANT && spec->tenant_from != TENANT_FROM_COLUMN) ||
           (spec->wide && role != ROLE_TIME && role != ROLE_DATE);
}

column_meaning column_meaning_of(const trace_spec *spec, cell name) {
    column_meaning meaning = {0};
    g_autofree char *simple = simplify(name, false);
    bool taken = false;
    for (int role = 0; role < ROLES; role++) {
        if (!spec->columns[role]) continue;
        meaning.claims[role] = claim_as_given(name, simple, spec->columns[role]);
        taken |= meaning.claims[role] && role != ROLE_FILTER;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL_NAMES); i++) {
        if (!g_str_equal(simple, USUAL_NAMES[i].name)) continue;
        meaning.signs |= USUAL_NAMES[i].signs;
        if (taken || is_settled(spec, USUAL_NAMES[i].role)) continue;
        meaning.claims[USUAL_NAMES[i].role] = (unsigned char)(CLAIM_USUAL - i);
    }
    meaning.matters = meaning.signs;
    for (int role = 0; role < ROLES; role++) meaning.matters |= meaning.claims[role] > 0;
    return meaning;
}

void column_choice_offer(column_choice *choice, const column_meaning *meaning, size_t place) {
    choice->signs |= meaning->signs;
    for (unsigned role = 0; role < ROLES; role++) {
        unsigned char claim = meaning->claims[role];
        if (!claim || claim < choice->claims[role]) continue;
        choice->ties = (choice->ties & ~(1U << role)) | (unsigned)(claim == choice->claims[role])
                                                            << role;
        choice->claims[role] = claim;
        choice->places[role] = place;
    }
}

column_role column_choice_missing(const column_choice *choice, const trace_spec *spec) {
    for (column_role role = 0; role < ROLES; role++) {
        bool needed = role == ROLE_TIME || (spec->columns[role] && *spec->columns[role]);
        if (needed && !choice->claims[role]) return role;
    }
    return ROLES;
}

char *column_explain_missing(const trace_spec *spec, column_role role, const GPtrArray *names) {
    const char *given = spec->columns[role], *setting = TRACE_COLUMN_SETTINGS[role].name;
    GString *text = g_string_new(NULL);
    nearest best = {.word = given ? given : setting};
    for (guint i = 0; i < names->len; i++) nearest_offer(&best, names->pdata[i]);
    if (given && best.name) {
        g_string_printf(text, "no column is called %s (the nearest is %s)",
                        cell_quote((cell){given, strlen(given)}).text,
                        cell_quote((cell){best.name, strlen(best.name)}).text);
    } else {
        g_string_printf(text, "no %s column", setting);
    }
    g_string_append_printf(text, "; set trace.columns.%s to one of ", setting);
    for (guint i = 0; i < MIN(names->len, NAMES_SHOWN_MAX); i++) {
        const char *name = names->pdata[i];
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               cell_quote((cell){name, strlen(name)}).text);
    }
    if (names->len > NAMES_SHOWN_MAX) g_string_append(text, ", ...");
    return g_string_free(text, false);
}
