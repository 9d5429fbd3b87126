#include "fuzz.h"

#include "base/random.h"
#include <sys/mman.h>
#include <unistd.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);

const char *fuzz_file(const uint8_t *bytes, size_t length) {
    static int file;
    static char path[32];
    if (!file) file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, length, 0) != (ssize_t)length) abort();
    g_snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

static void list_parents(cJSON *node, GPtrArray *parents) {
    for (cJSON *child = node->child; child; child = child->next) {
        g_ptr_array_add(parents, node);
        if (cJSON_IsObject(child) || cJSON_GetArraySize(child) < 9) list_parents(child, parents);
    }
}

static cJSON *pick_child(const cJSON *parent, rng *draws) {
    return cJSON_GetArrayItem(parent, (int)(random_uniform(draws) * cJSON_GetArraySize(parent)));
}

static void change_a_value(cJSON *root, rng *draws) {
    static const char *const VALUES[] = {
        "0",     "1",    "-1",   "2",     "0.5",  "0.001",  "1e-300", "59", "400", "1e4",     "1e9",
        "1e300", "null", "true", "false", "\"\"", "\"1s\"", "\"é\"",  "[]", "{}",  "[[0, 0]]"};
    g_autoptr(GPtrArray) parents = g_ptr_array_new();
    list_parents(root, parents);
    if (!parents->len) return;
    cJSON *parent = parents->pdata[random_bits(draws) % parents->len];
    cJSON *old = cJSON_DetachItemViaPointer(parent, pick_child(parent, draws));
    const cJSON *other = pick_child(parents->pdata[random_bits(draws) % parents->len], draws);
    uint64_t choice = random_bits(draws) % (G_N_ELEMENTS(VALUES) + 6);
    cJSON *value = choice < G_N_ELEMENTS(VALUES) ? cJSON_Parse(VALUES[choice])
                   : choice % 2                  ? cJSON_Duplicate(other, true)
                                                 : NULL;
    if (value && old->string) json_set(parent, old->string, value);
    if (value && !old->string) cJSON_AddItemToArray(parent, value);
    cJSON_Delete(old);
}

/* Changed bytes are seldom JSON still, so most changes to JSON are made to its tree. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed) {
    g_autofree char *before = g_strndup((const char *)bytes, length);
    g_autoptr(cJSON) root = before && seed % 4 ? json_parse(before, "", NULL) : NULL;
    if (!root || !cJSON_IsObject(root)) return LLVMFuzzerMutate(bytes, length, room);
    change_a_value(root, &(rng){seed});
    char *text = cJSON_PrintUnformatted(root);
    if (strlen(text) < room) length = g_strlcpy((char *)bytes, text, room);
    cJSON_free(text);
    return length;
}
