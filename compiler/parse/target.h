/* What a conditional can ask about the kernel that a script is compiled for. */
#pragma once

#include "runtime/base/error.h"

/* Nothing is read until it is asked for. */
struct target {
	struct arena *arena;
	const char *kernel; /* what -r was given, or NULL for the running one */
	const char *architecture;
	const char *release;
	name_list options; /* NAME=VALUE */
	bool is_recording, wants_detail;
};

/* These two return NULL if it cannot be known. An option that is not set is "". */
const char *target_release(struct target *target, struct error *error);
const char *target_option(struct target *target, const char *name, struct error *error);

/* Whether what -r was given is a copy of a kernel's BTF, and not a release. */
bool names_btf_folder(const char *kernel);
bool names_running_kernel(const char *kernel);

struct installed_kernel {
	const char *root, *release;
};

/* `kernel` is RELEASE, or ROOT/lib/modules/RELEASE for a package that was unpacked in ROOT. */
struct installed_kernel installed_kernel(struct arena *arena, const char *kernel);
