/* All that ntap-clang.so offers. Only a process that is about to end should open it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct clang_file;

#define CLANG_PLUGIN_ENTRY "ntap_clang_compile"

/* A source with this line gets the short round of passes in optimiser.h, and any other -O2. */
#define PLAIN_SOURCE_LINE "\n#define NTAP_IS_PLAIN\n"

/* Some errors of the back end have no place, so one follows these words among the diagnostics. */
#define LONGEST_FUNCTION_NOTE "note: the middle of the longest function is at "

/*
 * Writes the object to a descriptor and diagnostics to standard error. It frees nothing, and may
 * abort.
 */
typedef bool clang_plugin_entry(const struct clang_file *files, size_t count, int object_fd);

__attribute__((visibility("default"))) clang_plugin_entry ntap_clang_compile;

#ifdef __cplusplus
}
#endif
