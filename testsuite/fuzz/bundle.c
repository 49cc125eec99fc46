/*
 * libFuzzer's way into bundles: the reader, the manifest's check, --info, and the VM. Every input
 * is a real file, so `ntaprun` repeats a failure. Most mutations are of one value of the manifest,
 * which then gets an object and a seal of its own, so that they get past the checksum and JSON's
 * syntax.
 */
#include <elf.h>
#include <jansson.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/bundle/seal.h"
#include "runtime/cli/commands.h"
#include "runtime/run/vm/machine.h"
#include "runtime/run/vm/summary.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

enum {
	MOST_STEPS = 5000,
	MOST_TRIGGERS = 8,
};

static FILE *nowhere;

/* With no capabilities, bytecode that would read the kernel gets an error instead. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	(void)argc;
	(void)argv;
	if (syscall(SYS_capset, &header, none) != 0)
		abort();
	nowhere = fopen("/dev/null", "we");
	return 0;
}

/* The least object that has a manifest. */
static void wrap(const char *json, struct text *out)
{
	static const char names[24] = "\0" MANIFEST_SECTION;
	size_t json_at = sizeof(Elf64_Ehdr) + sizeof(names), length = strlen(json);
	const Elf64_Shdr sections[] = {
		{ 0 },
		{ .sh_type = SHT_STRTAB,
		  .sh_offset = sizeof(Elf64_Ehdr),
		  .sh_size = sizeof(names) },
		{ .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = json_at, .sh_size = length },
	};
	const Elf64_Ehdr header = { .e_ident = ELFMAG "\2\1\1", /* 64 bits, little-endian */
				    .e_version = EV_CURRENT,
				    .e_shoff = json_at + (length + 7) / 8 * 8,
				    .e_shentsize = sizeof(Elf64_Shdr),
				    .e_shnum = ARRAY_SIZE(sections),
				    .e_shstrndx = 1 };

	text_add(out, &header, sizeof(header));
	text_add(out, names, sizeof(names));
	text_add(out, json, length);
	text_repeat(out, 0, header.e_shoff - out->length);
	text_add(out, sections, sizeof(sections));
	seal_add(out);
}

static json_int_t another_number(json_int_t number, unsigned int *seed)
{
	static const json_int_t edges[] = { -1,	     255,	256,	   8192,     65535,
					    1 << 20, INT32_MAX, INT64_MIN, INT64_MAX };

	switch (rand_r(seed) % 4) {
	case 0:
		return edges[rand_r(seed) % ARRAY_SIZE(edges)];
	case 1:
		return (json_int_t)((uint64_t)number + rand_r(seed) % 5 - 2);
	default:
		return rand_r(seed) % (OP_COUNT + 2);
	}
}

static void mutate_string(json_t *string)
{
	char bytes[2 * NTAP_STRING_BYTES];

	snprintf(bytes, sizeof(bytes), "%s", json_string_value(string));
	bytes[LLVMFuzzerMutate((uint8_t *)bytes, strlen(bytes), sizeof(bytes) - 1)] = '\0';
	json_string_set(string, bytes); /* which does nothing unless they are UTF-8 */
}

/* Bytecode is a list of numbers, and keeps its sense only if whole instructions come and go. */
static void mutate_length(json_t *list, unsigned int *seed)
{
	size_t size = json_array_size(list);
	size_t step = json_is_integer(json_array_get(list, 0)) && size % INSTRUCTION_WORDS == 0
			      ? INSTRUCTION_WORDS
			      : 1;
	size_t from = rand_r(seed) % size / step * step, to = rand_r(seed) % size / step * step;
	int how = rand_r(seed) % 3;

	for (size_t i = 0; i < step; i++) {
		if (how == 0)
			json_array_remove(list, from);
		else if (how == 1)
			json_array_set_new(list, to + i,
					   json_deep_copy(json_array_get(list, from + i)));
		else
			json_array_append_new(list, json_deep_copy(json_array_get(list, from + i)));
	}
}

/* What is 0 or false has no key, and so no value to change. */
static void add_key(json_t *object, unsigned int *seed)
{
	static const char *const flags[] = { "is_statistic", "is_shown",    "wraps",
					     "is_banked",    "is_settable", "has_value" };
	static const char *const numbers[] = { "width",
					       "word",
					       "global",
					       "function",
					       "handler",
					       "low",
					       "number_parameters",
					       "number_locals",
					       "string_locals" };

	if (rand_r(seed) % 2)
		json_object_set_new(object, flags[rand_r(seed) % ARRAY_SIZE(flags)], json_true());
	else
		json_object_set_new(object, numbers[rand_r(seed) % ARRAY_SIZE(numbers)],
				    json_integer(another_number(0, seed)));
}

static void mutate(json_t *json, unsigned int *seed);

static void mutate_member(json_t *object, unsigned int *seed)
{
	void *member = json_object_iter(object);

	for (size_t skip = rand_r(seed) % json_object_size(object); skip; skip--)
		member = json_object_iter_next(object, member);
	if (rand_r(seed) % 16)
		mutate(json_object_get(object, "code") ?: json_object_iter_value(member), seed);
	else
		json_object_del(object, json_object_iter_key(member));
}

static void mutate(json_t *json, unsigned int *seed)
{
	bool goes_in = rand_r(seed) % 8;

	if (json_is_integer(json))
		json_integer_set(json, another_number(json_integer_value(json), seed));
	else if (json_is_string(json))
		mutate_string(json);
	else if (json_array_size(json) && goes_in)
		mutate(json_array_get(json, rand_r(seed) % json_array_size(json)), seed);
	else if (json_array_size(json))
		mutate_length(json, seed);
	else if (json_object_size(json) && goes_in)
		mutate_member(json, seed);
	else if (json_is_object(json))
		add_key(json, seed);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned int seed)
{
	static const char opening[] = "{\"format\":";
	const char *start = memmem(bytes, size, opening, strlen(opening));
	json_t *manifest = start && rand_r(&seed) % 16
				   ? json_loadb(start, (const char *)bytes + size - start,
						JSON_DISABLE_EOF_CHECK, NULL)
				   : NULL;
	struct text out = { 0 };

	if (!manifest)
		return LLVMFuzzerMutate(bytes, size, room);
	do
		mutate(rand_r(&seed) % 2 ? manifest : json_object_get(manifest, "functions"),
		       &seed);
	while (rand_r(&seed) % 2);

	char *json = json_dumps(manifest, JSON_COMPACT);

	wrap(json, &out);
	size = out.length < room ? out.length : room;
	memcpy(bytes, out.bytes, size);
	text_free(&out);
	free(json);
	json_decref(manifest);
	return size;
}

static void run_handlers(const struct manifest *manifest, struct globals *globals)
{
	struct output output = { nowhere, manifest, .symbols = symbols_new() };
	struct vm *vm = vm_new(manifest, globals, &output, 0);

	/* No made-up text may reach a shell. */
	EACH (format, manifest->formats)
		if (format->channel == CHANNEL_COMMAND)
			format->channel = CHANNEL_OUTPUT;
	vm->most_steps = MOST_STEPS;
	EACH (trigger, manifest->triggers)
		if (trigger_index < MOST_TRIGGERS)
			vm_run(vm, trigger->function);
	summary_print(globals, &output);
	vm_free(vm);
	symbols_free(output.symbols);
	text_free(&output.line);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct session_settings options = { .output_path = "/dev/null",
					    .format = size % 16 < 8 ? REPORT_TEXT : REPORT_JSON,
					    .is_full = size % 16 < 4 };
	struct error error = { 0 };
	struct bundle *bundle = bundle_from_bytes("input", (const char *)bytes, size, &error);

	if (bundle ? !show_bundle(bundle, &options, &error) : !error.cause[0])
		abort();

	struct globals *globals =
		bundle ? globals_new(bundle->arena, bundle->manifest, options.inputs, &error)
		       : NULL;

	if (globals)
		run_handlers(bundle->manifest, globals);
	globals_close(globals);
	bundle_free(bundle);
	return 0;
}
