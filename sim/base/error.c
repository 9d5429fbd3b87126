#include "base/error.h"

static GQuark domain(void) {
    return g_quark_from_static_string("tenantsim");
}

void error_set(GError **error, int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(domain(), status, format, arguments));
    va_end(arguments);
}

int error_exit_status(const GError *error) {
    if (error->domain == G_OPTION_ERROR) return EXIT_BAD_INPUT;
    return error->domain == domain() ? error->code : EXIT_OTHER_FAILURE;
}
