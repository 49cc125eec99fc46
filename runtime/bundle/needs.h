/* What a bundle asks of the machine that runs it, gathered from its manifest. */
#pragma once

#include "runtime/bundle/manifest.h"

typedef LIST(const struct manifest_site *) site_list;

struct needs {
	bool privileges;    /* root, or CAP_BPF and CAP_PERFMON */
	bool runs_commands; /* with system() */
	name_list modules;  /* that it probes or reads, in any alternative */
	site_list programs; /* the first site in each */
};

struct needs needs_of(struct arena *arena, const struct manifest *manifest);

/* A hook's probe points, as the script has them. */
const char *points_of(struct arena *arena, const struct manifest_choice *list);

/* The sites of all of a probe point's alternatives, each once. */
site_list sites_of(struct arena *arena, const struct manifest *manifest,
		   const struct manifest_choice *choice);
