/* What the user may choose about how a bundle is loaded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/system/kernel/supply.h"
#include "runtime/system/user/ring_file.h"
#include "runtime/system/user/workload.h"

enum attach_mode {
	ATTACH_AUTO,
	ATTACH_FENTRY,
	ATTACH_KPROBE,
};

/* Of tracing the programs that ntap finds; see ways.h. */
enum way {
	WAY_AUTO,
	WAY_UPROBE,
	WAY_RING,
};

struct load_settings {
	struct workload workload;
	enum attach_mode attach;
	enum way way;
	bool is_unattended; /* so no program gets breakpoints merely by its declared layouts */
	ring_file_list ring_files; /* that the workload has */
	struct supply *supply;	   /* of --btf; or NULL */
	int64_t sample, max_flights, max_groups, max_stacks;
	int verbosity;

	/* All flights are measured, and `sample` picks those to send; see profile/stream.h. */
	bool is_recording;
	int64_t slower_than_ns; /* 0 for none */
};

/* A 32-bit kernel has about 240 MiB of addresses for all maps. */
static inline struct load_settings default_load_settings(void)
{
	bool is_small = sizeof(void *) == 4;

	return (struct load_settings){ .sample = 1,
				       .max_flights = is_small ? 8192 : 65536,
				       .max_groups = is_small ? 32 : 128,
				       .max_stacks = 16384 };
}
