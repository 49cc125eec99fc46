/* The kernel's symbols, from a made-up list; the spelling of C types; and the skimming of BTF. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

/* cmocka has a macro of this name. */
#undef fail

#include "compiler/types/ctype.h"
#include "runtime/base/file.h"
#include "runtime/system/kernel/access.h"
#include "runtime/system/kernel/kallsyms.h"
#include "runtime/system/kernel/skim.h"
#include "runtime/system/kernel/types.h"

static const char list[] = "ffffffff81000010 D jiffies\n"
			   "ffffffff81000020 d count\n"
			   "ffffffff81000030 d twice\n"
			   "ffffffff81000040 d twice\n"
			   "ffffffff81000050 t reshaped.isra.0\n"
			   "0000000000000000 D hidden\n"
			   "\n"
			   "ffffffffc0000010 d count\t[oven]\n"
			   "ffffffffc0000020 t bake\t[oven]\n";

static struct arena *arena;
static const struct kallsyms *symbols;

static uint64_t address_of(const char *module, const char *name)
{
	struct error error;
	uint64_t address = 0;

	assert_true(kallsyms_address(symbols, module, name, &address, &error));
	return address;
}

static void assert_refused(const char *name, const char *cause)
{
	struct error error;
	uint64_t address;

	assert_false(kallsyms_address(symbols, "vmlinux", name, &address, &error));
	assert_string_equal(error.cause, cause);
}

static void symbol_is_sought_in_its_module_first(void **state)
{
	(void)state;
	assert_int_equal(address_of("oven", "count"), 0xffffffffc0000010);
	assert_int_equal(address_of("vmlinux", "count"), 0xffffffff81000020);
	assert_int_equal(address_of("oven", "jiffies"), 0xffffffff81000010);
	assert_int_equal(address_of("vmlinux", "bake"), 0xffffffffc0000020);
	assert_true(kallsyms_has_function(symbols, "oven", "bake"));
	assert_false(kallsyms_has_function(symbols, "oven", "count"));
	assert_string_equal(kallsyms_named(symbols, "reshaped")->name, "reshaped.isra.0");
}

static void doubtful_symbol_has_no_address(void **state)
{
	(void)state;
	assert_refused("reshaped", "this kernel has no symbol 'reshaped'");
	assert_refused("twice", "this kernel has 2 symbols named 'twice'");
	assert_refused("hidden", "the kernel hides the address of 'hidden'");
}

static const struct ctype *derived(enum ctype_kind kind, const struct ctype *target)
{
	return NEW(arena, struct ctype, kind, .count = 4, .target = target);
}

static void types_are_spelt_as_in_c(void **state)
{
	const struct ctype *file = NEW(arena, struct ctype, CTYPE_STRUCT, .name = "file");
	const struct ctype *letter = NEW(arena, struct ctype, CTYPE_INTEGER, .name = "char");
	const struct ctype *pointer = derived(CTYPE_POINTER, letter);
	const struct ctype *array = derived(CTYPE_ARRAY, letter);

	(void)state;
	assert_string_equal(ctype_text(arena, derived(CTYPE_POINTER, file)), "struct file *");
	assert_string_equal(ctype_text(arena, derived(CTYPE_POINTER, pointer)), "char **");
	assert_string_equal(ctype_text(arena, array), "char[4]");
	assert_string_equal(ctype_text(arena, derived(CTYPE_ARRAY, pointer)), "char *[4]");
	assert_string_equal(ctype_text(arena, derived(CTYPE_POINTER, array)), "char (*)[4]");
}

static void skim_agrees_with_libbpf(void **state)
{
	struct kernel_types *types = kernel_types_of_running(NULL);
	const char *path = RUNNING_BTF_DIRECTORY "/vmlinux";
	struct wanted_member members[] = { { .name = "tgid" }, { .name = "comm" }, { 0 } };
	struct wanted_member absent[] = { { .name = "tgid" }, { .name = "com" }, { 0 } };
	struct kernel_member member;
	struct kernel_type type;

	(void)state;
	if (!kernel_find_struct(types, KERNEL_PROPER, "task_struct", &type)) {
		printf("needs btf\n");
		skip();
	}
	assert_true(skim_offsets(path, "task_struct", members));
	for (int i = 0; i < 2; i++) {
		assert_true(kernel_find_member(type, members[i].name, &member));
		assert_int_equal(members[i].offset, member.bit_offset / 8);
	}
	assert_false(skim_offsets(path, "task_struct", absent));
	assert_false(skim_offsets(path, "task_struc", members));
	assert_false(skim_offsets("kallsyms", "task_struct", members));
	kernel_types_free(types);
}

static void arm64_needs_a_later_kernel(void **state)
{
	(void)state;
	assert_non_null(strstr(kernel_shortfall("arm64", "5.15.0-1034-raspi"), "5.18"));
	assert_non_null(kernel_shortfall("arm64", "5.17.15"));
	assert_non_null(kernel_shortfall("arm64", "5.4.0"));
	assert_null(kernel_shortfall("arm64", "5.18.0-rc1"));
	assert_null(kernel_shortfall("arm64", "6.1.0-37-arm64"));
	assert_null(kernel_shortfall("arm64", "10.0"));
	assert_null(kernel_shortfall("x86_64", "5.15.0-91-generic"));
	assert_non_null(strstr(kernel_shortfall("x86_64", "5.10.0-28-amd64"), "5.15"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbol_is_sought_in_its_module_first),
		cmocka_unit_test(doubtful_symbol_has_no_address),
		cmocka_unit_test(types_are_spelt_as_in_c),
		cmocka_unit_test(skim_agrees_with_libbpf),
		cmocka_unit_test(arm64_needs_a_later_kernel),
	};
	struct error error;

	arena = arena_new();
	if (file_write("kallsyms", list, strlen(list), &error))
		symbols = kallsyms_read(arena, "kallsyms", &error);

	int status = symbols ? cmocka_run_group_tests(tests, NULL, NULL) : error_report(&error);

	arena_free(arena);
	return status;
}
