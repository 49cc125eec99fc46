/* Pages about made-up runs that no real one could match for size or malice, and their heat maps. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/base/clock.h"
#include "runtime/base/utf8.h"
#include "runtime/views/html/html.h"
#include "testsuite/unit/made_up_run.h"
#include "testsuite/unit/traffic.h"

/* Last, since its fail() is a macro. */
#include <cmocka.h>

static const char hostile[] = "</style><script>alert('\"&')</script>\n\033[2J\xff";

static struct arena *arena;
static LIST(struct run *) open_runs;

static int set_up(void **state)
{
	(void)state;
	arena = arena_new();
	open_runs.count = 0;
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	EACH (run, open_runs)
		run_close(run);
	arena_free(arena);
	return 0;
}

static struct compared_run read_run(name_list paths, const struct query *query)
{
	struct error error = { 0 };
	struct compared_run read = { paths.items[0], .run = run_open(arena, paths, false, &error) };

	assert_string_equal(error.cause, "");
	PUSH(arena, open_runs, read.run);
	assert_true(summarize(arena, read.run, query, true, &read.summary, &error));
	return read;
}

static void assert_is_visible_utf8(const char *page)
{
	for (struct character next; *page; page += next.length) {
		next = utf8_first(page);
		assert_true(next.code >= ' ' || next.code == '\n');
	}
}

/* Taking an item back must leave no element open, and no name may have become one. */
static void assert_is_well_formed(const char *page)
{
	name_list open = { 0 };

	for (const char *tag = strstr(page, "<html"); tag; tag = strchr(tag + 1, '<')) {
		bool is_closing = tag[1] == '/';
		const char *name = tag + 1 + is_closing;

		name = arena_strndup(arena, name, strcspn(name, " >"));
		assert_string_not_equal(name, "script");
		if (is_closing)
			assert_string_equal(open.count ? open.items[--open.count] : "", name);
		else if (!same(name, "meta") && !same(name, "path"))
			PUSH(arena, open, name);
	}
	assert_int_equal(open.count, 0);
}

/* A report of one run, or a comparison of several. Every page must pass these checks. */
static const char *page_of(const struct compared_run *runs, size_t count, const struct query *query)
{
	struct comparison comparison = { .base_name = runs->name };
	char *bytes;
	size_t size;
	FILE *out = open_memstream(&bytes, &size);

	for (size_t i = 1; i < count; i++)
		PUSH(arena, comparison.contrasts, contrast_runs(arena, runs, &runs[i], 0));
	if (count == 1)
		html_print_report(out, runs->run, query, &runs->summary);
	else
		html_print_comparison(out, runs, query, &comparison);
	assert_int_equal(fclose(out), 0);

	const char *page = arena_strdup(arena, bytes);

	free(bytes);
	assert_int_equal(strlen(page), size);
	assert_in_range(size, 1, HTML_MOST_BYTES);
	assert_is_visible_utf8(page);
	assert_is_well_formed(page);
	return page;
}

static size_t occurrences(const char *page, const char *text)
{
	size_t count = 0;

	for (; (page = strstr(page, text)); page++)
		count++;
	return count;
}

static name_list record(struct made_up_run *run, const char *path, size_t flights)
{
	struct error error = { 0 };
	name_list paths = { 0 };

	assert_true(run_record(run, path, 1, flights, &error));
	run_free(run);
	PUSH(arena, paths, path);
	return paths;
}

static void any_recording_makes_a_sound_page(void **state)
{
	const struct query query = { .most_groups = 128, .wants_heat = true };

	(void)state;
	for (unsigned int seed = 0; seed < 12; seed++) {
		const char *path = arena_printf(arena, "%u.ntr", seed);
		struct compared_run runs[2];

		runs[0] = runs[1] =
			read_run(record(run_of_anything(seed), path, seed * seed * 8), &query);
		assert_non_null(
			strstr(page_of(runs, 1, &query), seed ? "<mark>" : "Nothing was measured"));
		page_of(runs, 2, &query);
	}
}

static const char *lengthened(const char *name, const char *filling, size_t times)
{
	struct text text = { 0 };

	text_printf(&text, "%s", name);
	while (times--)
		text_printf(&text, "%s", filling);
	return text_finish(&text, arena);
}

/* The most stages and parts that a pipeline can have, with the filling after every name. */
static struct made_up_run *largest_run(const char *filling, size_t times)
{
	struct made_up_run *run = NULL;

	for (unsigned int seed = 0; !run; seed++) {
		run = run_of_anything(seed);

		const struct manifest_pipeline *shape = run->recording.manifest->pipelines.items[0];

		if (shape->stages.count < NTAP_MAX_MARKS - 1 ||
		    shape->fields.count < NTAP_MAX_FIELDS - 4) {
			run_free(run);
			run = NULL;
		}
	}
	EACH (shape, run->recording.manifest->pipelines) {
		shape->name = lengthened(shape->name, filling, times);
		shape->parts.count = 0;
		EACH (stage, shape->stages) {
			stage->name = lengthened(stage->name, filling, times);
			stage->meaning = lengthened("", filling, 10 * times);
			PUSH(run->arena, shape->parts,
			     NEW(run->arena, struct manifest_part, stage->name, stage->meaning,
				 stage_index, .marks = 2LL << stage_index));
		}
	}
	run->recording.machine = run->recording.kernel = lengthened("", filling, times);
	for (size_t i = 0; i < 500; i++)
		PUSH(run->arena, run->recording.hooks, run->recording.machine);
	return run;
}

static void the_largest_runs_fit_and_say_what_was_left_out(void **state)
{
	static const struct {
		const char *filling;
		size_t times;
	} names[] = { { "w", 200 }, { hostile, 4 } };
	struct query query = { .has_by = true, .most_groups = 150, .wants_heat = true };

	(void)state;
	PUSH(arena, query.by, "field3");
	PUSH(arena, query.by, "field4");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct made_up_run *run = largest_run(names[i].filling, names[i].times);
		struct compared_run runs[8];

		runs[0] = read_run(record(run, arena_printf(arena, "%zu.ntr", i), 2000), &query);
		for (size_t nth = 1; nth < ARRAY_SIZE(runs); nth++)
			runs[nth] = runs[0];

		const char *pages[] = { page_of(runs, 1, &query),
					page_of(runs, ARRAY_SIZE(runs), &query) };

		assert_non_null(strstr(pages[0], "<h3>Each stage</h3>"));
		assert_non_null(strstr(pages[0], " groups in detail; --where"));
		assert_non_null(strstr(pages[1], "<h3>The stages, by time added</h3>"));
		assert_non_null(strstr(pages[1], " groups; --format text"));
		for (size_t page = 0; page < ARRAY_SIZE(pages); page++) {
			assert_non_null(strstr(pages[page], " of 500 hooks"));
			assert_non_null(strstr(pages[page], "was cut short"));
		}
	}
}

static name_list record_traffic(struct traffic traffic)
{
	struct error error = { 0 };
	struct truth truth;

	assert_true(traffic_record(arena, &traffic, "", &truth, &error));
	return truth.paths;
}

static void every_group_is_shown_or_counted_as_left_out(void **state)
{
	struct query query = { .has_by = true, .most_groups = 1000, .wants_heat = true };

	(void)state;
	PUSH(arena, query.by, "serial");

	struct compared_run run = read_run(record_traffic(usual_traffic(1, 1000)), &query);
	const char *page = page_of(&run, 1, &query);
	size_t shown = occurrences(page, "<details class='group'");

	assert_in_range(shown, 50, 999);
	assert_non_null(strstr(
		page, arena_printf(arena, ">%zu</data> of 1,000 groups in detail", 1000 - shown)));
}

static uint64_t sum_from(const struct heat *heat, struct series *const *rows, uint64_t least_ns)
{
	uint64_t sum = 0;

	for (size_t row = 0; row < HEAT_ROWS; row++)
		for (size_t column = 0;
		     heat_row_floor_ns(row + 1) > (double)least_ns && column < HEAT_COLUMNS;
		     column++)
			sum += heat_at(heat, rows[row], column);
	return sum;
}

static void flights_kept_for_being_slow_shade_nothing(void **state)
{
	const struct query query = { .most_groups = 128, .wants_heat = true };
	struct traffic traffic = usual_traffic(1, 20000);

	(void)state;
	traffic.slow_every = 200;
	traffic.slow_ns = 20 * NS_PER_MS;
	traffic.slow_leg = LEG_DEVICE;
	traffic.hosts[0].sample = traffic.targets[0].sample = 10;
	traffic.hosts[0].slower_than_ns = traffic.targets[0].slower_than_ns = 10 * NS_PER_MS;

	struct compared_run run = read_run(record_traffic(traffic), &query);
	const struct batched_group *batched = run.summary.groupings.items[0]->groups.items[0];
	const struct heat *heat = batched->heat;
	uint64_t shaded_slow = sum_from(heat, heat->counted_by_total, 10 * NS_PER_MS);

	assert_int_equal(sum_from(heat, heat->counted_by_total, 0), batched->group->total.count);
	assert_in_range(shaded_slow, 1, 25);
	assert_int_equal(sum_from(heat, heat->apart_by_total, 0), 100 - shaded_slow);
	assert_non_null(strstr(page_of(&run, 1, &query), "kept only for being slow"));
}

static void other_formats_gather_no_heat(void **state)
{
	const struct query query = { .most_groups = 128 };

	(void)state;
	assert_null(read_run(record_traffic(usual_traffic(1, 100)), &query)
			    .summary.groupings.items[0]
			    ->groups.items[0]
			    ->heat);
}

/* They spread outward from the middle, so the time grows at both sides. */
static void a_million_flights_keep_their_columns_in_fixed_memory(void **state)
{
	const uint64_t count = 1 << 20, gap_ns = 1 << 12, first_ns = 1ULL << 40;
	struct source source = { .recording = &(struct recording){ .start_ns = 5 } };
	struct pairing pairing = { .end = &(struct end){ .source = &source } };
	struct heat *heat = heat_new(arena, 1);

	(void)state;
	for (uint64_t i = 0; i < count; i++) {
		uint64_t nth = i % 2 ? count / 2 - 1 - i / 2 : count / 2 + i / 2;
		uint64_t total_ns = nth < count / 4 ? 1024 : 2048;
		struct journey journey = { &pairing, 5 + first_ns + nth * gap_ns,
					   .total_ns = total_ns, .rows_ns = &total_ns };

		heat_add(heat, &journey, true);
	}
	assert_int_equal(heat->all.count, 4); /* the flights, one stage and two rows */
	assert_int_equal(heat_columns(heat), HEAT_COLUMNS);
	assert_int_equal(heat_column_start_ns(heat, 0), first_ns);
	for (size_t column = 0; column < HEAT_COLUMNS; column++) {
		size_t octave = column < HEAT_COLUMNS / 4 ? 10 : 11;

		assert_int_equal(
			heat_at(heat, heat->counted_by_total[octave * HEAT_ROWS_AN_OCTAVE], column),
			count / HEAT_COLUMNS);
		assert_int_equal(heat_at(heat, heat->stage_sums_ns.items[0], column),
				 count / HEAT_COLUMNS << octave);
	}
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(any_recording_makes_a_sound_page),
		TEST(the_largest_runs_fit_and_say_what_was_left_out),
		TEST(every_group_is_shown_or_counted_as_left_out),
		TEST(flights_kept_for_being_slow_shade_nothing),
		TEST(other_formats_gather_no_heat),
		TEST(a_million_flights_keep_their_columns_in_fixed_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
