/* GLib builds its mutexes on futexes, which ThreadSanitizer cannot see. The linker's --wrap sends
 * the program's calls here, where the sanitizer is told of each. */
#include <errno.h>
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

/* GLib works these out on first use, behind locks of its own that --wrap does not reach. */
__attribute__((constructor)) static void settle_first_uses(void) {
    g_get_tmp_dir();
    g_file_error_quark();
    g_assert(g_strerror(ENOENT)); /* a call whose value is unused would be dropped */
}
