#include "base/parallel.h"

#include <glib.h>
#include <stdatomic.h>

typedef struct {
    void (*task)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} task_list;

static void *work(void *data) {
    task_list *list = data;
    for (size_t i; (i = atomic_fetch_add(&list->next, 1)) < list->count;) {
        list->task(list->context, i);
    }
    return NULL;
}

void parallel_for(size_t count, unsigned jobs, void (*task)(void *context, size_t index),
                  void *context) {
    task_list list = {.task = task, .context = context, .count = count};
    size_t wanted = jobs ? jobs : g_get_num_processors();
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (size_t i = 1; i < MIN(wanted, count); i++) {
        g_ptr_array_add(threads, g_thread_new("worker", work, &list));
    }
    work(&list);
    for (guint i = 0; i < threads->len; i++) g_thread_join(threads->pdata[i]);
}
