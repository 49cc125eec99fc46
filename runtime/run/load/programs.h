/* Finds the files of the builds that a script was compiled for, and tells which go unseen. */
#pragma once

#include "runtime/run/load/targets.h"
#include "runtime/system/user/versions.h"

struct programs *programs_new(struct arena *arena, const struct load_settings *settings);
struct user_processes *programs_processes(struct programs *programs);

/* Whether the site's program is here, in a build that the manifest has. */
bool programs_check(struct programs *programs, const struct manifest *manifest,
		    const struct manifest_site *site, struct error *error);

/*
 * Opens the targets' files, so that an upgrade cannot come between checking one and attaching to
 * it, and warns of those that will not be probed. They stay open until programs_release().
 */
struct programs *programs_hold(struct arena *arena, const struct manifest *manifest,
			       target_list targets, const struct load_settings *settings);
void programs_release(struct programs *programs);

/* Paths to the held files that are of the site's build. */
name_list programs_paths(struct programs *programs, const struct manifest_site *site);

/* Likewise, whether they are held or not. */
name_list programs_routes(struct programs *programs, const struct manifest_site *site);

/* A sentence for each file that is not probed, those that came since the start too. */
name_list programs_unseen(const struct programs *programs, struct arena *arena);
