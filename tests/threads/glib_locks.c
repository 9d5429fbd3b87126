/* GLib builds its mutexes on futexes, which ThreadSanitizer cannot see. The linker's --wrap sends
 * the program's calls here, where the sanitizer is told of each. */
#include <glib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer and --wrap fix these names */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
void __real_g_mutex_lock(GMutex *mutex);
void __real_g_mutex_unlock(GMutex *mutex);
void __wrap_g_mutex_lock(GMutex *mutex);
void __wrap_g_mutex_unlock(GMutex *mutex);

void __wrap_g_mutex_lock(GMutex *mutex) {
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex) {
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}
/* NOLINTEND(bugprone-reserved-identifier) */
