/* A run: the recordings that were made together, with their ends aligned. */
#pragma once

#include "runtime/analysis/view.h"

struct run {
	LIST(struct source *) sources;
	end_list leads; /* all but the inner and onward ends; if any saw flights, only those that
			   did */
	bool is_joined;
	name_list folded; /* words for each stage that folding.h has folded */
};

/* Only with `joins_within_files` are two pipelines of one file joined. */
struct run *run_open(struct arena *arena, name_list paths, bool joins_within_files,
		     struct error *error);

/* So that its ends can be joined again. */
void run_forget_fates(const struct run *run);

/* Takes NULL too. What was made from the run shares its names, and must go first. */
void run_close(struct run *run);

/* One for each pipeline's name among the leads, and another if some are joined and some not. */
view_list run_views(struct arena *arena, const struct run *run);
