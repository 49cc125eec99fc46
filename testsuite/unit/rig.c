#include "testsuite/unit/rig.h"

#include <bpf/bpf.h>
#include <stdlib.h>

#include "compiler/driver/passes.h"
#include "runtime/system/kernel/access.h"

static void require(bool ok, const struct error *error)
{
	if (ok)
		return;
	fail_msg("%s", error->cause);
	abort(); /* cmocka does not declare that it never returns */
}

static struct bundle *build_bundle(struct rig *rig, const char *script)
{
	const char *folder = getenv("NTAP_BUILDDIR") ?: ".";
	struct arena *arena = rig->arena;
	struct error error = { 0 };
	struct build_options options = {
		.last_pass = PASS_COMPILE,
		.keeps_fields = rig->options.is_recording,
		.compile.plugin_path = arena_printf(arena, "%s/ntap-clang.so", folder),
	};
	struct build build = {
		.arena = arena,
		.options = &options,
		.diagnostics = { arena, .out = stderr },
		.script = source_from_bytes(arena, "script", script, strlen(script), &error),
	};
	struct text *bytes = &build.compiled.bundle;

	PUSH(arena, options.tapset_folders, arena_printf(arena, "%s/tapsets", folder));
	require(build.script && build_script(&build, &error), &error);

	struct bundle *bundle = bundle_from_bytes("script", bytes->bytes, bytes->length, &error);

	text_free(bytes);
	require(bundle, &error);
	return bundle;
}

static bool *all_true(struct arena *arena, size_t count)
{
	return memset(arena_alloc(arena, count), true, count);
}

/* The kernel knows none of these tracepoints, so the script's declarations are taken on trust. */
static struct plan *plan_everything(struct arena *arena, const struct manifest *manifest)
{
	struct plan *plan = NEW(
		arena, struct plan,
		.layouts = arena_alloc(arena, manifest->layouts.count * sizeof(struct ntap_layout)),
		.handler_is_enabled = all_true(arena, manifest->handlers.count),

		.unit_runs = all_true(arena, manifest->units.count));

	for (size_t i = 0; i < manifest->sites.count; i++)
		targets_add(arena, &plan->targets, manifest, (int64_t)i);
	EACH (layout, manifest->layouts) {
		assert_int_equal(layout->kind, LAYOUT_PARAMETER);
		plan->layouts[layout_index].value = layout->position;
	}
	return plan;
}

static void load(struct rig *rig)
{
	const struct manifest *manifest = rig->bundle->manifest;
	const struct plan *plan = plan_everything(rig->arena, manifest);
	struct error error = { 0 };

	rig->object = object_load(rig->bundle, plan, &rig->options, &error);
	require(rig->object, &error);
	rig->collector = collector_new(rig->object, manifest, plan, &rig->collecting, &error);
	require(rig->collector && globals_share(rig->globals, rig->object, &error) &&
			events_open(&rig->events, rig->object, &rig->output, &error),
		&error);
	rig->object->state->armed = true;
}

static ssize_t keep_output(void *printed, const char *bytes, size_t length)
{
	text_add(printed, bytes, length);
	return (ssize_t)length;
}

struct rig *rig_new(const char *script, struct load_settings options)
{
	struct error error = { 0 };

	if (!check_privileges(&error)) {
		print_message("loading BPF takes root, or CAP_BPF and CAP_PERFMON\n");
		skip();
	}

	struct arena *arena = arena_new();
	struct rig *rig = NEW(arena, struct rig, arena, .options = options);

	rig->collecting =
		(struct collector_settings){ &rig->options,
					     .flight_timeout_ns = DEFAULT_FLIGHT_TIMEOUT_NS };
	rig->bundle = build_bundle(rig, script);
	rig->output.manifest = rig->bundle->manifest;
	rig->output.symbols = symbols_new();
	rig->output.file =
		fopencookie(&rig->printed, "w", (cookie_io_functions_t){ .write = keep_output });
	rig->globals =
		globals_new(arena, rig->bundle->manifest, (struct script_inputs){ 0 }, &error);
	require(rig->globals, &error);
	rig->vm = vm_new(rig->bundle->manifest, rig->globals, &rig->output, 0);
	if (rig->bundle->manifest->sites.count)
		load(rig);
	return rig;
}

void rig_free(struct rig *rig)
{
	fclose(rig->output.file);
	text_free(&rig->output.line);
	symbols_free(rig->output.symbols);
	text_free(&rig->printed);
	events_close(&rig->events);
	collector_free(rig->collector);
	vm_free(rig->vm);
	globals_close(rig->globals);
	object_free(rig->object);
	bundle_free(rig->bundle);
	arena_free(rig->arena);
}

int rig_site(const struct rig *rig, const char *tracepoint)
{
	EACH (site, rig->bundle->manifest->sites)
		if (same(site->name, tracepoint))
			return bpf_program__fd(object_site_program(rig->object, site_index, false));
	return -1;
}

bool rig_fire(int site, const int64_t arguments[MAX_LISTED_ARGUMENTS])
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments,
		    .ctx_size_in = MAX_LISTED_ARGUMENTS * sizeof(*arguments));

	return bpf_prog_test_run_opts(site, &run) == 0;
}

void rig_run_triggers(struct rig *rig, enum trigger_kind kind)
{
	EACH (trigger, rig->bundle->manifest->triggers)
		if (trigger->kind == kind)
			vm_run(rig->vm, trigger->function);
	require(!rig->output.error.cause[0], &rig->output.error);
}

void rig_disarm(struct rig *rig)
{
	__atomic_store_n(&rig->object->state->armed, false, __ATOMIC_SEQ_CST);
}

void rig_drain(struct rig *rig)
{
	struct error error = { 0 };
	uint32_t bank;

	require(retire_bank(rig->object, &bank, &error), &error);
	drain_bank(rig->object, bank, rig->collector, rig->globals, rig->output.symbols);
}

struct report *rig_report(struct rig *rig, struct arena *arena)
{
	struct report *report = arena_alloc(arena, sizeof(*report));

	collector_report(rig->collector, SPAN_PERIOD, arena, 0, report);
	return report;
}

const char *rig_take_output(struct rig *rig)
{
	while (events_print_some(&rig->events))
		continue;
	fflush(rig->output.file);
	return text_finish(&rig->printed, rig->arena);
}

int64_t rig_global(const struct rig *rig, const char *name)
{
	EACH (global, rig->bundle->manifest->globals)
		if (same(global->name, name))
			return (int64_t)rig->globals->each[global_index].words[0];
	fail_msg("the script has no global '%s', or nothing reads it", name);
	return 0;
}

uint64_t rig_faults(const struct rig *rig, enum fault_kind kind)
{
	uint64_t count = 0;

	EACH (place, rig->bundle->manifest->places)
		if (place->fault == kind)
			count += rig->object->state->faults[place_index];
	return count;
}
