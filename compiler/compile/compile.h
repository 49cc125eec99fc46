/* Pass 4: BPF C and a manifest to a bundle. */
#pragma once

#include "compiler/translate/translate.h"

struct compile_options {
	const char *plugin_path;
	bool uses_cache;
	bool is_verbose;
};

struct compiled {
	struct text bundle;
	const char *cache_path; /* NULL if it is not in the cache */
	bool was_cached;
};

bool compile(struct arena *arena, const struct translation *translation,
	     const struct compile_options *options, struct compiled *compiled, struct error *error);
