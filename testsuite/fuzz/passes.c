/*
 * libFuzzer's way into passes 1 to 3. The tapsets and the kernel's types are read once, which makes
 * a try some hundred times quicker. It runs in a folder that has the sample programs.
 */
#include <stdlib.h>

#include "compiler/elaborate/elaborate.h"
#include "compiler/translate/translate.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Not static, or the compiler would drop the arena's only pointer and it would look leaked. */
struct {
	struct arena *arena;
	ast_file_list files; /* after an empty script */
	struct kernel_types *btf;
	FILE *nowhere;
} lasting;

static void prepare(void)
{
	struct arena *arena = lasting.arena = arena_new();
	struct diagnostics diagnostics = { arena, .out = stderr };
	struct error error = { 0 };
	struct parse_input input = { .script = source_from_bytes(arena, "empty", "", 0, &error) };

	PUSH(arena, input.tapset_folders, getenv("NTAP_TAPSET") ?: "tapsets");
	if (!parse_files(arena, &input, &diagnostics, &lasting.files, &error))
		exit(error_report(&error));
	lasting.btf = kernel_types_of_running(NULL);
	lasting.nowhere = fopen("/dev/null", "we");
}

/* What the compiler writes, the runtime must accept. */
static void check_manifest(struct arena *arena, const struct manifest *manifest)
{
	struct error error = { 0 };
	struct text json = { 0 };

	manifest_encode(manifest, &json);
	if (!manifest_decode(arena, json.bytes, json.length, &error))
		abort();
	text_free(&json);
}

static void compile(struct arena *arena, const struct source *script)
{
	static const char *arguments[] = { "./oven", "4", "$id > 1" };
	struct parse_input parsing = { script, .arguments = { arguments, ARRAY_SIZE(arguments) } };
	struct elaboration_input input = { .arguments = parsing.arguments,
					   .default_program = "./tree",
					   .btf = lasting.btf };
	struct diagnostics diagnostics = { arena, .out = lasting.nowhere };
	struct error error = { 0 };
	struct text shown = { 0 };

	if (!parse_files(arena, &parsing, &diagnostics, &input.files, &error))
		return;
	ast_print(input.files.items[0], &shown);
	for (size_t i = 1; i < lasting.files.count; i++)
		PUSH(arena, input.files, lasting.files.items[i]);

	struct ir_program *program = elaborate(arena, &input, &diagnostics);

	if (program)
		ir_print(program, &shown);
	text_free(&shown);

	const struct translation *translation =
		program ? translate(arena, program, &diagnostics) : NULL;

	if (translation)
		check_manifest(arena, translation->manifest);
	else if (!diagnostics.errors) /* a refusal must give its reason */
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct arena *arena = arena_new();
	struct error error = { 0 };
	const struct source *script =
		source_from_bytes(arena, "script", (const char *)bytes, size, &error);

	if (!lasting.btf)
		prepare();
	if (script)
		compile(arena, script);
	arena_free(arena);
	return 0;
}
