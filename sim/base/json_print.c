#include "base/json.h"

#include <inttypes.h>
#include <math.h>

/* cJSON's own printer drops digits of counts above 10^15. */
static void print_number(GString *out, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "null";
    if (value == 0) {
        g_strlcpy(text, "0", sizeof text);
    } else if (value == floor(value) && fabs(value) < 0x1p63) {
        g_snprintf(text, sizeof text, "%" PRId64, (int64_t)value);
    } else if (isfinite(value)) {
        g_ascii_formatd(text, sizeof text, "%.15g", value);
        if (g_ascii_strtod(text, NULL) != value) g_ascii_dtostr(text, sizeof text, value);
    }
    g_string_append(out, text);
}

static void print_plain(GString *out, const cJSON *value) {
    char *text = cJSON_PrintUnformatted(value);
    g_string_append(out, text);
    cJSON_free(text);
}

static bool fits_one_line(const cJSON *node) {
    size_t members = 0;
    for (const cJSON *child = node->child; child; child = child->next, members++) {
        if (cJSON_IsObject(child) && child->child) return false;
        if (cJSON_IsArray(child) && (cJSON_IsObject(node) || cJSON_GetArraySize(child) > 2)) {
            return false;
        }
    }
    return cJSON_IsArray(node) || members <= 4;
}

static void new_line(GString *out, size_t depth) {
    g_string_append_c(out, '\n');
    while (depth--) g_string_append(out, "  ");
}

static void print_value(GString *out, const cJSON *node, size_t depth) {
    bool object = cJSON_IsObject(node);
    if (!object && !cJSON_IsArray(node)) {
        cJSON_IsNumber(node) ? print_number(out, node->valuedouble) : print_plain(out, node);
        return;
    }
    bool one_line = fits_one_line(node);
    g_string_append_c(out, object ? '{' : '[');
    for (const cJSON *child = node->child; child; child = child->next) {
        if (child != node->child) g_string_append(out, one_line ? ", " : ",");
        if (!one_line) new_line(out, depth + 1);
        if (object) {
            print_plain(out, &(cJSON){.type = cJSON_String, .valuestring = child->string});
            g_string_append(out, ": ");
        }
        print_value(out, child, depth + 1);
    }
    if (!one_line) new_line(out, depth);
    g_string_append_c(out, object ? '}' : ']');
}

char *json_print(const cJSON *json) {
    GString *out = g_string_new(NULL);
    print_value(out, json, 0);
    return g_string_free(g_string_append_c(out, '\n'), false);
}
