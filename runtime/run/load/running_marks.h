/* Finds the places of running marks, which a bundle knows only by name. */
#pragma once

#include "runtime/bundle/manifest.h"
#include "runtime/run/load/settings.h"
#include "runtime/system/user/marks.h"

struct mark_place {
	const char *path, *title; /* to open it by, and to call it by */
	bool is_library;
	const struct user_mark *mark;
	uint64_t cookie;      /* a byte for each argument: its word among the saved registers */
	int64_t sample;	      /* it fires for 1 flight in this many */
	const char *releases; /* that a declared function's file fits, in words; else NULL */
};

typedef LIST(const struct mark_place *) place_list;

/* Reads the marks of the run's programs, at its first use. */
struct mark_finder *mark_finder_new(struct arena *arena, const struct load_settings *settings);

struct programs *mark_finder_programs(struct mark_finder *finder);

/* Returns none after saying why. */
place_list mark_finder_find(struct mark_finder *finder, const struct manifest_site *site,
			    struct error *error);
