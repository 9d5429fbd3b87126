/* Users' text, made safe for each place where it is shown. Results are for g_free. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* On one line, with control characters spelled as in JSON: \n, \u001b. NULL is empty. */
char *text_visible(const char *text);

/* The same in at most `columns` terminal columns. What is left out is the middle, since names tend
 * to differ at an end. */
char *text_fit(const char *text, size_t columns);

size_t text_char_columns(gunichar c);
size_t text_columns(const char *visible);

/* Lines of at most `columns`, broken at spaces, or else after hyphens and the like. */
char **text_wrap(const char *visible, size_t columns);

/* For HTML or XML, in an element or an attribute. Tabs and line breaks are kept. */
void text_append_markup(GString *out, const char *text);
void text_append_markdown(GString *out, const char *text);

/* As one word of a shell command, in quotes only where it needs them. */
void text_append_shell_word(GString *out, const char *word);
