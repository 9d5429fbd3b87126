#include "result/expect_windows.h"

#include "result/result.h"

static void add_extreme(cJSON *figure, const char *name, window_extreme extreme) {
    cJSON *object = cJSON_AddObjectToObject(figure, name);
    result_add(object, "value", extreme.value);
    result_add(object, "start_s", extreme.start_s);
    result_add(object, "end_s", extreme.end_s);
}

void expect_add_windows(cJSON *figures, const windows *w, size_t owner) {
    cJSON *all = windows_of(w, owner, 0) ? cJSON_AddObjectToObject(figures, "windows") : NULL;
    const window_extremes *each;
    for (size_t i = 0; (each = windows_of(w, owner, i)); i++) {
        cJSON *window = cJSON_AddObjectToObject(all, expect_window_name(each->window).text);
        for (size_t k = 0; k < WINDOW_FIGURES; k++) {
            cJSON *figure = cJSON_AddObjectToObject(window, EXPECT_WINDOW_FIGURES[k]);
            add_extreme(figure, "min", each->least[k]);
            add_extreme(figure, "max", each->most[k]);
        }
    }
}
