/* Compiles BPF C with the embedded clang, from memory to memory. */
#pragma once

#include "runtime/base/error.h"
#include "runtime/base/text.h"

struct clang_file {
	const char *name;
	const char *text;
};

/*
 * files[0] is the source. The others are headers, each named as it is included; there are no more.
 * The ELF object is added to `object`, and whatever clang said to `log`.
 *
 * In the object's line information, the text of a line is its place, "FILE:LINE". That is what
 * the verifier's log shows above the instructions that came from it.
 */
bool clang_compile(const char *plugin_path, const struct clang_file *files, size_t count,
		   struct text *object, struct text *log, struct error *error);
