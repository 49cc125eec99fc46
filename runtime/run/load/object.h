/* A bundle's programs and maps, loaded into the kernel. */
#pragma once

#include "runtime/run/load/plan.h"
#include "runtime/run/load/sizes.h"

/* A BPF array, mapped into this process. */
struct table {
	char *bytes;
	size_t stride, count;
};

static inline void *table_at(const struct table *table, size_t index)
{
	return table->bytes + index * table->stride;
}

struct object {
	struct bpf_object *bpf;
	const struct bundle_traits *traits;
	struct ntap_config config;
	struct ntap_state *state;
	size_t global_words;

	struct arena *arena;
	const struct bundle *bundle;
	struct bpf_object *more; /* a second copy, for programs that were loaded later */
	struct bpf_object *stand_ins[NTAP_COPIES - 1]; /* more again; NULL if no site has any */
	struct table *turns;
	LIST(struct table *) tables;
	int barrier_map, barrier_value;
};

/* The object starts disarmed. */
struct object *object_load(const struct bundle *bundle, const struct plan *plan,
			   const struct load_settings *settings, struct error *error);
void object_free(struct object *object);

/* Once more, the programs of targets that have turned to kprobes. They share the same maps. */
bool object_load_more(struct object *object, const struct manifest *manifest, target_list targets,
		      struct error *error);

struct bpf_program *object_site_program(const struct object *object, size_t site, bool is_kprobe);

/* These two are for a site that has stand-ins. Copy 0 is the program itself. */
struct bpf_program *object_stand_in(const struct object *object, size_t site, size_t copy);
const u64 *object_rescues(const struct object *object, size_t site);

/* These name a map as find_map() does. */
struct bpf_map *object_map(const struct object *object, const char *name, size_t number);
struct table *object_table(struct object *object, const char *name, size_t number,
			   size_t least_stride, struct error *error);

/* Returns once every program that was running has ended. It takes some milliseconds. */
bool object_wait_for_programs(struct object *object, struct error *error);
