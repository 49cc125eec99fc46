#include "runtime/run/load/object.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/run/load/counters.h"
#include "runtime/run/load/refusal.h"
#include "runtime/run/load/tailor.h"
#include "runtime/run/load/uprobe_link.h"
#include "runtime/system/kernel/namespace.h"

#define CAST_MAP ".rodata.cast"

enum {
	VERIFIER_LOG_BYTES = (16 << 20) - 1
};

struct bpf_map *object_map(const struct object *object, const char *name, size_t number)
{
	return find_map(object->bpf, name, number);
}

static struct bpf_program *find_program(const struct bpf_object *bpf, size_t site, bool is_kprobe)
{
	char name[64];

	snprintf(name, sizeof(name), "site_%zu%s", site, is_kprobe ? "_kprobe" : "");
	return bpf_object__find_program_by_name(bpf, name);
}

struct bpf_program *object_site_program(const struct object *object, size_t site, bool is_kprobe)
{
	struct bpf_program *program = find_program(object->bpf, site, is_kprobe);

	return object->more && !bpf_program__autoload(program)
		       ? find_program(object->more, site, is_kprobe)
		       : program;
}

struct bpf_program *object_stand_in(const struct object *object, size_t site, size_t copy)
{
	return find_program(object->stand_ins[copy - 1], site, false);
}

const u64 *object_rescues(const struct object *object, size_t site)
{
	const union ntap_turns *turns = table_at(object->turns, NTAP_NOTED_STACKS + site);

	return &turns->rescued;
}

static size_t mapped_bytes(const struct table *table)
{
	return table->stride * table->count;
}

struct table *object_table(struct object *object, const char *name, size_t number,
			   size_t least_stride, struct error *error)
{
	const struct bpf_map *map = object_map(object, name, number);

	if (!map || bpf_map__value_size(map) < least_stride) {
		fail(error, "the bundle is corrupt: its map '%s' does not match its manifest",
		     name);
		return NULL;
	}

	struct table *table =
		NEW(object->arena, struct table, .stride = (bpf_map__value_size(map) + 7) & ~7U,
		    .count = bpf_map__max_entries(map));

	table->bytes = mmap(NULL, mapped_bytes(table), PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_map__fd(map), 0);
	if (table->bytes == MAP_FAILED) {
		fail(error, "cannot map '%s' into memory: %s", name, strerror(errno));
		return NULL;
	}
	PUSH(object->arena, object->tables, table);
	return table;
}

static void describe_machine(struct ntap_config *config, const struct load_settings *settings)
{
	int cpus = libbpf_num_possible_cpus();
	struct pid_namespace namespace = own_pid_namespace();

	config->cpus = cpus > 0 ? cpus : sysconf(_SC_NPROCESSORS_CONF);
	config->page_bytes = getpagesize();
	config->target_pid = settings->workload.pid;
	config->sample = settings->is_recording ? 1 : settings->sample;
	config->recorded_sample = settings->is_recording ? settings->sample : 0;
	config->slower_than_ns = settings->slower_than_ns;
	config->unix_offset_ns = clock_ns(CLOCK_REALTIME) - monotonic_ns();
	config->pid_namespace_device = namespace.device;
	config->pid_namespace_inode = namespace.inode;
}

static struct bpf_program *identify_program(const struct object *object)
{
	return object->config.follows_family && object->config.pid_namespace_inode
		       ? bpf_object__find_program_by_name(object->bpf, "ntap_identify")
		       : NULL;
}

/* The object's struct ntap_config goes on, past the runtime's, with its layouts, and up to format 4
 * with a flag for each handler. */
static bool write_config(struct object *object, const struct manifest *manifest,
			 const struct plan *plan)
{
	struct bpf_map *map = object_map(object, ".rodata.config", NO_NUMBER);
	const struct bundle_traits *traits = object->traits;
	size_t layouts_at = traits->config_bytes;
	size_t enabled_at = layouts_at + traits->layout_room * sizeof(*plan->layouts);
	size_t size = (enabled_at + traits->handler_room + 7) & ~7UL;
	char *bytes = arena_alloc(object->arena, size);
	size_t handlers = traits->handler_room ? manifest->handlers.count : 0;

	if (!map || manifest->layouts.count > traits->layout_room ||
	    handlers > traits->handler_room)
		return false;
	memcpy(bytes, &object->config, layouts_at);
	memcpy(bytes + layouts_at, plan->layouts, manifest->layouts.count * sizeof(*plan->layouts));
	memcpy(bytes + enabled_at, plan->handler_is_enabled, handlers);
	return bpf_map__set_initial_value(map, bytes, size) == 0;
}

/* Tells one copy of the bundle which it is, and which sites have several. */
static bool write_cast(struct object *object, struct bpf_object *bpf,
		       const struct manifest *manifest, target_list targets, size_t copy,
		       struct error *error)
{
	struct bpf_map *map = find_map(bpf, CAST_MAP, NO_NUMBER);
	size_t size = sizeof(struct ntap_cast) + manifest->handlers.count;
	struct ntap_cast *cast = arena_alloc(object->arena, size + manifest->sites.count);

	cast->copy = copy;
	EACH (target, targets)
		EACH (site, target->sites)
			cast->has_stand_ins[site] = true;
	return (map && bpf_map__set_initial_value(map, cast, size) == 0) ||
	       fail(error, "the bundle is corrupt: its programs cannot have stand-ins");
}

static bool select_programs(struct bpf_object *bpf, target_list targets, struct error *error)
{
	EACH (target, targets) {
		EACH (site, target->sites) {
			struct bpf_program *program = find_program(bpf, site, target->uses_kprobe);

			if (!program)
				return fail(error,
					    "the bundle is corrupt: it has no program for %s",
					    target->first->name);
			bpf_program__set_autoload(program, !target->lack);
			if (target->uses_uprobe_link)
				uprobe_link_prepare(program);
		}
	}
	return true;
}

static bool has_only_plain_maps(const struct bpf_object *bpf)
{
	struct bpf_map *map;

	bpf_object__for_each_map (map, bpf)
		if (bpf_map__pin_path(map) || bpf_map__type(map) == BPF_MAP_TYPE_STRUCT_OPS)
			return false;
	return true;
}

/* With none of its programs selected. */
static struct bpf_object *open_bundle(const struct object *object, char *log, struct error *error)
{
	LIBBPF_OPTS(bpf_object_open_opts, how, .object_name = "ntap", .kernel_log_buf = log,
		    .kernel_log_size = VERIFIER_LOG_BYTES);
	struct bpf_object *bpf =
		bpf_object__open_mem(object->bundle->bytes, object->bundle->size, &how);
	struct bpf_program *program;

	if (!bpf) {
		fail(error, "the bundle is corrupt: its BPF object cannot be opened");
		return NULL;
	}
	if (!has_only_plain_maps(bpf)) {
		fail(error, "the bundle is corrupt: it has a map that would outlive the run");
		bpf_object__close(bpf);
		return NULL;
	}
	bpf_object__for_each_program (program, bpf)
		bpf_program__set_autoload(program, false);
	return bpf;
}

/* The kernel's interpreter keeps the distance of a call in 16 bits, and does not check that it
 * fits. */
static bool check_interpretable(const struct bpf_object *bpf, const struct manifest *manifest,
				struct error *error)
{
	struct bpf_program *program;

	bpf_object__for_each_program (program, bpf) {
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);

		if (bpf_program__autoload(program) &&
		    bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size) == 0 &&
		    info.xlated_prog_len > INT16_MAX * sizeof(struct bpf_insn)) {
			fail(error,
			     "%s: a handler has %zu instructions, and this kernel's BPF interpreter "
			     "can run %d",
			     manifest->script, info.xlated_prog_len / sizeof(struct bpf_insn),
			     INT16_MAX);
			return with_help(error, "move some of its work to a timer");
		}
	}
	return true;
}

static bool load_selected(struct bpf_object *bpf, const struct manifest *manifest, const char *log,
			  struct error *error)
{
	if (bpf_object__load(bpf) == 0)
		return !IS_ARM || check_interpretable(bpf, manifest, error);
	refusal_explain(manifest, errno, log, error);
	return false;
}

static bool configure(struct object *object, const struct manifest *manifest,
		      const struct plan *plan, const struct load_settings *settings,
		      struct error *error)
{
	describe_machine(&object->config, settings);
	object->config.has_direct_reads = plan->direct_reads.cast_id != 0;
	size_maps(object->bpf, &object->config, manifest, plan->unit_runs, settings);
	if (identify_program(object))
		bpf_program__set_autoload(identify_program(object), true);
	if (!write_config(object, manifest, plan))
		return fail(error, "the bundle is corrupt: it has no room for its settings");
	return select_programs(object->bpf, plan->targets, error);
}

static bool map_state(struct object *object, const struct plan *plan, struct error *error)
{
	struct table *state =
		object_table(object, ".bss", NO_NUMBER, sizeof(struct ntap_state), error);
	LIBBPF_OPTS(bpf_test_run_opts, once);

	if (!state)
		return false;
	object->state = table_at(state, 0);
	object->global_words = (state->stride - sizeof(struct ntap_state)) / 8;
	object->state->runtime_tgid = getpid();
	object->state->presampled = plan->presampled_pipelines;
	if (object_map(object, "ntap_perf_counters", NO_NUMBER))
		counters_offer(bpf_map__fd(object_map(object, "ntap_perf_counters", NO_NUMBER)),
			       object->config.cpus);
	if (identify_program(object) &&
	    bpf_prog_test_run_opts(bpf_program__fd(identify_program(object)), &once))
		return fail(error, "cannot learn this process's number outside its namespace: %s",
			    strerror(errno));
	return true;
}

/* A stand-in has a cast of its own. */
static bool share_maps(const struct object *object, struct bpf_object *bpf, bool is_stand_in,
		       struct error *error)
{
	const struct bpf_map *own = is_stand_in ? find_map(bpf, CAST_MAP, NO_NUMBER) : NULL;
	struct bpf_map *map, *original = NULL;

	bpf_object__for_each_map (map, bpf) {
		original = bpf_object__next_map(object->bpf, original);
		if (map != own && bpf_map__fd(original) >= 0 &&
		    bpf_map__reuse_fd(map, bpf_map__fd(original)))
			return fail(error, "cannot share the script's tables: %s", strerror(errno));
	}
	return true;
}

/* An object loads only once, so the bundle is opened anew. */
static bool load_again(struct object *object, struct bpf_object **bpf,
		       const struct manifest *manifest, target_list targets, size_t copy,
		       struct error *error)
{
	char *log = xcalloc(1, VERIFIER_LOG_BYTES);

	*bpf = open_bundle(object, log, error);

	bool ok = *bpf && share_maps(object, *bpf, copy > 0, error) &&
		  (!copy || write_cast(object, *bpf, manifest, targets, copy, error)) &&
		  select_programs(*bpf, targets, error) &&
		  load_selected(*bpf, manifest, log, error);

	free(log);
	return ok;
}

/* Lists in `copied` the targets that get them. Programs with no map of turns cannot have any. */
static bool expect_stand_ins(struct object *object, const struct manifest *manifest,
			     target_list targets, target_list *copied, struct error *error)
{
	struct bpf_map *turns = object_map(object, "ntap_turns", NO_NUMBER);

	EACH (target, targets) {
		target->has_stand_ins &= turns != NULL;
		if (!target->lack && target_copies(target) > 1)
			PUSH(object->arena, *copied, target);
	}
	if (!copied->count)
		return true;
	bpf_map__set_max_entries(turns, NTAP_NOTED_STACKS + manifest->sites.count);
	return write_cast(object, object->bpf, manifest, *copied, 0, error);
}

static bool load_stand_ins(struct object *object, const struct manifest *manifest,
			   target_list targets, struct error *error)
{
	if (!targets.count)
		return true;
	for (size_t copy = 1; copy < NTAP_COPIES; copy++)
		if (!load_again(object, &object->stand_ins[copy - 1], manifest, targets, copy,
				error))
			return false;
	object->turns =
		object_table(object, "ntap_turns", NO_NUMBER, sizeof(union ntap_turns), error);
	return object->turns != NULL;
}

struct object *object_load(const struct bundle *bundle, const struct plan *plan,
			   const struct load_settings *settings, struct error *error)
{
	struct arena *arena = arena_new();
	struct object *object = NEW(arena, struct object, .traits = &bundle->manifest->traits,
				    .config = plan->config, .arena = arena, .bundle = bundle,
				    .barrier_map = -1, .barrier_value = -1);
	target_list copied = { 0 };
	char *log = xcalloc(1, VERIFIER_LOG_BYTES); /* untouched unless a load fails */

	refusal_listen(settings->verbosity > 1);
	tailor_to(bundle->manifest, plan);
	object->bpf = open_bundle(object, log, error);

	bool ok = object->bpf && configure(object, bundle->manifest, plan, settings, error) &&
		  expect_stand_ins(object, bundle->manifest, plan->targets, &copied, error) &&
		  load_selected(object->bpf, bundle->manifest, log, error) &&
		  load_stand_ins(object, bundle->manifest, copied, error) &&
		  map_state(object, plan, error);

	free(log);
	if (ok)
		return object;
	object_free(object);
	return NULL;
}

bool object_load_more(struct object *object, const struct manifest *manifest, target_list targets,
		      struct error *error)
{
	return load_again(object, &object->more, manifest, targets, 0, error);
}

/* The kernel ends an update of a map of maps only after a grace period for BPF programs. */
bool object_wait_for_programs(struct object *object, struct error *error)
{
	uint32_t key = 0;

	if (object->barrier_map < 0) {
		object->barrier_value = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 4, 1, NULL);

		LIBBPF_OPTS(bpf_map_create_opts, how, .inner_map_fd = object->barrier_value);

		object->barrier_map =
			bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, "ntap_barrier", 4, 4, 1, &how);
	}
	return bpf_map_update_elem(object->barrier_map, &key, &object->barrier_value, BPF_ANY) ==
		       0 ||
	       fail(error, "cannot wait for running probes: %s", strerror(errno));
}

void object_free(struct object *object)
{
	if (!object)
		return;
	EACH (table, object->tables)
		munmap(table->bytes, mapped_bytes(table));
	if (object->barrier_map >= 0)
		close(object->barrier_map);
	if (object->barrier_value >= 0)
		close(object->barrier_value);
	for (size_t i = 0; i < ARRAY_SIZE(object->stand_ins); i++)
		bpf_object__close(object->stand_ins[i]);
	bpf_object__close(object->more);
	bpf_object__close(object->bpf);
	arena_free(object->arena);
}
