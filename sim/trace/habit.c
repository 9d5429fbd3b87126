#include "trace/habit.h"

int habit_guess(habit *h, const source *place, cell c, bool usual_will_do) {
    if (h->given) return h->given;
    if (!h->first_doubt) {
        h->first_doubt =
            g_strdup_printf("%s: line %zu: %s", place->name, place->line, cell_quote(c).text);
    }
    h->must_be_shown |= !usual_will_do;
    int way = h->shown[HABIT_OTHER] ? HABIT_OTHER : HABIT_USUAL;
    h->guessed[way] = true;
    return way;
}

int habit_verdict(const habit *h) {
    if (h->given) return h->given;
    if (h->shown[HABIT_OTHER]) return h->shown[HABIT_USUAL] ? HABIT_UNKNOWN : HABIT_OTHER;
    return h->shown[HABIT_USUAL] || !h->must_be_shown ? HABIT_USUAL : HABIT_UNKNOWN;
}

bool habit_guessed_right(const habit *h) {
    int way = habit_verdict(h);
    return (!h->guessed[HABIT_USUAL] || way == HABIT_USUAL) &&
           (!h->guessed[HABIT_OTHER] || way == HABIT_OTHER);
}
