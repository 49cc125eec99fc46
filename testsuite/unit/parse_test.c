/* What pass 1 tells the later passes, and -p1 does not show. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail /* ntap has its own */

#include "compiler/parse/parse.h"

static int set_up(void **state)
{
	*state = arena_new();
	return 0;
}

static int tear_down(void **state)
{
	arena_free(*state);
	return 0;
}

static const struct source *source_of(struct arena *arena, const char *text)
{
	return source_from_bytes(arena, "t.ntp", text, strlen(text), &(struct error){ 0 });
}

static void only_arguments_that_shape_the_script_are_bound(void **state)
{
	const char *given[] = { "begin", "5", "x > 1", "a", "b" };
	struct diagnostics diagnostics = { *state, .out = stderr };
	struct parse_input input = {
		source_of(*state, "probe $1, timer.s($2) { if ($3) f(@4, @5 \"c\", $2, $3) }"
				  "%( $# > 9 && $2 == 1 %? %)"),
		.arguments = { given, ARRAY_SIZE(given) },
	};
	const int64_t bound[] = { 1, 3, 5, 0 };
	ast_file_list files = { 0 };

	assert_true(parse_files(*state, &input, &diagnostics, &files, &(struct error){ 0 }));
	assert_int_equal(files.items[0]->bound_arguments.count, ARRAY_SIZE(bound));
	assert_memory_equal(files.items[0]->bound_arguments.items, bound, sizeof(bound));
}

static void span_stays_in_the_body_or_takes_in_the_use(void **state)
{
	struct diagnostics diagnostics = { *state, .out = stderr };
	const struct ast_file *file = parse_source(
		*state, source_of(*state, "@define m(a) %( f(@a) %) probe begin { @m(x) + 1 }"),
		&diagnostics);
	const struct ast_node *sum = file->items.items[0]->probe.body->children.items[0];
	const struct ast_node *call = sum->children.items[0];

	assert_string_equal(span_text(*state, sum->span), "@m(x) + 1");
	assert_null(sum->span.trail);
	assert_string_equal(span_text(*state, call->span), "f(@a)");
	assert_string_equal(span_text(*state, call->span.trail->use), "@m(x)");
	assert_null(call->children.items[0]->span.trail);
}

static void error_that_was_only_counted_is_told_later(void **state)
{
	struct span span = { source_of(*state, "a b"), 2, 3, NULL };
	struct trail alias = { "alias", "io", { span.source, 0, 1, NULL }, NULL };
	struct diagnostics diagnostics = { *state, .errors = 1, .is_quiet = true, .trail = &alias };
	char *told;
	size_t size;

	report_error(&diagnostics, span, "unheard");
	add_help(&diagnostics, "unheard");
	assert_int_equal(diagnostics.errors, 2);

	diagnostics.out = open_memstream(&told, &size);
	report_warning(&diagnostics, span, "dropped");
	add_help(&diagnostics, "dropped");
	report_error(&diagnostics, span, "heard");
	fclose(diagnostics.out);
	assert_string_equal(told, "t.ntp:1:3: error: heard\n"
				  "    1 | a b\n"
				  "      |   ^\n"
				  "      = note: through alias 'io', used at t.ntp:1:1\n");
	free(told);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_arguments_that_shape_the_script_are_bound),
		cmocka_unit_test(span_stays_in_the_body_or_takes_in_the_use),
		cmocka_unit_test(error_that_was_only_counted_is_told_later),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
