#include "compiler/driver/passes.h"

#include "compiler/elaborate/elaborator.h"
#include "compiler/parse/target.h"
#include "compiler/types/release.h"
#include "runtime/base/clock.h"
#include "runtime/bundle/carried.h"

bool build_parse(struct build *build, struct error *error)
{
	struct parse_input input = { build->script,
				     build->options->inputs.arguments,
				     build->options->tapset_folders,
				     build->options->kernel,
				     build->options->architecture,
				     build->options->keeps_fields,
				     build->options->wants_detail };

	return parse_files(build->arena, &input, &build->diagnostics, &build->files, error);
}

static int open_installed_btf(const char *kernel, const char *module, struct error *error)
{
	struct arena *arena = arena_new();
	struct installed_kernel installed = installed_kernel(arena, kernel);
	int descriptor = release_open_btf(installed.root, installed.release, module, error);

	arena_free(arena);
	return descriptor;
}

/* With -a, any kernel's types will do: the loader finds the members again. */
static bool check_architecture(const char *kernel, const struct elaboration_input *input,
			       struct error *error)
{
	struct kernel_type registers;
	struct kernel_member unused;

	if (input->architecture ||
	    !kernel_find_struct(input->btf, KERNEL_PROPER, "pt_regs", &registers))
		return true;
	for (size_t i = 0; i < ARCHITECTURES; i++) {
		const struct architecture *other = &architectures[i];

		if (other != architecture_named(NULL) &&
		    kernel_find_member(registers, other->telling_register, &unused)) {
			fail(error,
			     "the kernel in '%s' is for %s, and this machine is " NATIVE_ARCH,
			     kernel, other->name);
			return with_help(error, "add '-a %s' to compile for it", other->name);
		}
	}
	return true;
}

static bool open_kernel(const char *kernel, struct supply *supply, struct elaboration_input *input,
			struct error *error)
{
	if (names_btf_folder(kernel))
		input->btf_directory = kernel;
	input->btf = kernel_types_new(
		input->btf_directory ? btf_open_in_directory : open_installed_btf, kernel, supply);
	if (kernel_has_btf(input->btf, KERNEL_PROPER, error))
		return check_architecture(kernel, input, error);
	return !error->help[0] &&
	       with_help(
		       error,
		       "-r takes an installed kernel's release, or a copy of " RUNNING_BTF_DIRECTORY);
}

static bool open_types(const struct build *build, struct elaboration_input *input,
		       struct error *error)
{
	const struct build_options *options = build->options;
	struct supply *supply = options->supply;

	if (!supply_check(supply, error))
		return false;
	if (supply_has_kernel(supply) && !options->runs_here) {
		input->btf = kernel_types_of_supply(supply);
		return kernel_has_btf(input->btf, KERNEL_PROPER, error) &&
		       check_architecture(supply_title(supply), input, error);
	}
	if (!supply_has_kernel(supply) && !names_running_kernel(options->kernel))
		return open_kernel(options->kernel, supply, input, error);
	input->btf_directory = RUNNING_BTF_DIRECTORY;
	input->btf = kernel_types_of_running(supply);

	/* A script may need no BTF at all. */
	return !supply_has_kernel(supply) || kernel_has_btf(input->btf, KERNEL_PROPER, error);
}

static struct elaboration_input input_of(const struct build *build)
{
	return (struct elaboration_input){ build->files,
					   build->options->inputs.arguments,
					   .architecture = build->options->architecture,
					   .kernel = build->options->kernel,
					   .default_program = build->options->default_program,
					   .array_entries = build->options->array_entries,
					   .wants_counters = build->options->wants_counters,
					   .keeps_fields = build->options->keeps_fields,
					   .workload = build->options->finds_programs
							       ? &build->options->workload
							       : NULL };
}

static bool elaborate_script(struct build *build, struct error *error)
{
	struct elaboration_input input = input_of(build);

	if (open_types(build, &input, error))
		build->program = elaborate(build->arena, &input, &build->diagnostics);
	kernel_types_free(input.btf);
	return build->program != NULL;
}

static bool preset(struct build *build, struct manifest *manifest, struct error *error)
{
	name_list given = build->options->inputs.arguments;

	EACH (argument, manifest->arguments) {
		if (argument->has_value || (size_t)argument->position > given.count)
			continue;
		argument->has_value = true;
		argument->value = argument->position == ARGUMENT_COUNT_POSITION
					  ? arena_printf(build->arena, "%zu", given.count)
					  : given.items[argument->position - 1];
	}
	EACH (setting, build->options->inputs.settings)
		if (!globals_preset(build->arena, manifest, setting, error))
			return false;
	return true;
}

static bool translate_program(struct build *build, struct error *error)
{
	const struct build_options *options = build->options;

	build->translation = translate(build->arena, build->program, &build->diagnostics);
	if (!build->translation)
		return false;
	if (supply_has_kernel(options->supply) && (options->presets || !options->runs_here))
		carry_types(build->arena, build->translation->manifest, options->supply);
	return !options->presets || preset(build, build->translation->manifest, error);
}

static bool compile_translation(struct build *build, struct error *error)
{
	return compile(build->arena, build->translation, &build->options->compile, &build->compiled,
		       error);
}

void announce_pass(const struct build_options *options, enum pass pass, const char *what,
		   int64_t start_ns)
{
	if (options->is_verbose)
		fprintf(stderr, "Pass %d: %s in %.1f ms\n", pass, what,
			(double)(monotonic_ns() - start_ns) / NS_PER_MS);
}

bool build_script(struct build *build, struct error *error)
{
	static const struct {
		bool (*run)(struct build *build, struct error *error);
		const char *what;
	} passes[] = {
		[PASS_PARSE] = { build_parse, "parsed the script and the tapsets" },
		[PASS_ELABORATE] = { elaborate_script, "resolved probe points and types" },
		[PASS_TRANSLATE] = { translate_program, "translated to BPF C and bytecode" },
		[PASS_COMPILE] = { compile_translation, "compiled the bundle" },
	};

	for (enum pass pass = PASS_PARSE; pass <= build->options->last_pass && pass < PASS_RUN;
	     pass++) {
		int64_t start_ns = monotonic_ns();

		if (!passes[pass].run(build, error))
			return false;
		announce_pass(build->options, pass,
			      build->compiled.was_cached ? "took the bundle from the cache"
							 : passes[pass].what,
			      start_ns);
	}
	return true;
}

bool build_inspect(struct build *build, inspector *inspect, void *context, struct error *error)
{
	if (!build_parse(build, error))
		return false;

	struct elaboration_input input = input_of(build);
	bool ok = open_types(build, &input, error);

	input.lists_points = true;
	if (ok) {
		struct elaborator *elaborator =
			new_elaborator(build->arena, &input, &build->diagnostics);

		ok = !build->diagnostics.errors && inspect(elaborator, context, error);
		close_user_files(elaborator);
	}
	kernel_types_free(input.btf);
	return ok;
}

void build_show(const struct build *build, enum pass pass, struct text *out)
{
	switch (pass) {
	case PASS_PARSE:
		ast_print(build->files.items[0], out);
		break;
	case PASS_ELABORATE:
		ir_print(build->program, out);
		break;
	case PASS_TRANSLATE:
		text_printf(out, "%s", build->translation->c);
		break;
	case PASS_COMPILE:
		text_add(out, build->compiled.bundle.bytes, build->compiled.bundle.length);
		break;
	case PASS_RUN:
		break;
	}
}
