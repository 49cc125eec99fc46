/* Reports with known answers, in their three forms. */
#include <fcntl.h>
#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <wchar.h>

#include <cmocka.h>
#include <jansson.h>

#include "runtime/base/text.h"
#include "runtime/report/group.h"
#include "runtime/report/tail.h"
#include "runtime/report/units.h"
#include "runtime/views/print/print.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define assert_has(text, part) assert_part(text, part, true, __LINE__)
#define assert_lacks(text, part) assert_part(text, part, false, __LINE__)

#define US 1000ULL
#define MS (1000 * US)
#define SECOND (1000 * MS)

enum {
	MIX,
	GLAZE,
	BAKE,
	STAGES
};

/* Each test starts with a report of two seconds, whose one profile has seen nothing. */
static struct arena *arena;
static struct report *report;
static struct report_profile *oven;

static void assert_part(const char *text, const char *part, bool wanted, int line)
{
	if ((strstr(text, part) != NULL) != wanted)
		fail_msg("line %d: '%s' is %s:\n%s", line, part, wanted ? "not in" : "in", text);
}

static struct report_profile *add_profile(const char *pipeline)
{
	struct report_profile *profile =
		NEW(arena, struct report_profile, .pipeline = pipeline, .flights_word = "tarts",
		    .rate_word = "tarts/s", .has_bytes = true, .counts_failures = true, .sample = 1,
		    .active_ns = 2 * SECOND);

	PUSH(arena, profile->stages, NEW(arena, struct report_stage, .name = "mix", .meaning = ""));
	PUSH(arena, profile->stages,
	     NEW(arena, struct report_stage, .name = "glaze", .meaning = ""));
	PUSH(arena, profile->stages,
	     NEW(arena, struct report_stage, .name = "bake", .meaning = "Waiting for heat.",
		 .is_remote = true));
	PUSH(arena, report->profiles, profile);
	return profile;
}

static int set_up(void **state __attribute__((unused)))
{
	arena = arena_new();
	report = NEW(arena, struct report, .start_unix_ns = 1700000000123456789,
		     .duration_ns = 2 * SECOND);
	oven = add_profile("oven");
	return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
	arena_free(arena);
	return 0;
}

static struct report_field *number(const char *name, enum field_unit unit, int64_t value)
{
	return NEW(arena, struct report_field, .name = name, .unit = unit, .is_known = true,
		   .number = value);
}

static struct report_field *word(const char *name, const char *text)
{
	return NEW(arena, struct report_field, .name = name, .is_known = text != NULL,
		   .text = text);
}

static struct report_group *add_group(struct report_profile *profile, struct report_field *by)
{
	struct report_group *group = arena_alloc(arena, sizeof(*group));

	group->stages = arena_alloc(arena, STAGES * sizeof(*group->stages));
	if (by)
		PUSH(arena, group->by, by);
	PUSH(arena, profile->groups, group);
	return group;
}

/* A glaze of 0 is skipped. */
static void fly(struct report_group *group, int count, uint64_t mix_ns, uint64_t glaze_ns,
		uint64_t bake_ns)
{
	while (count--) {
		histogram_add(&group->stages[MIX], mix_ns);
		if (glaze_ns)
			histogram_add(&group->stages[GLAZE], glaze_ns);
		histogram_add(&group->stages[BAKE], bake_ns);
		histogram_add(&group->total, mix_ns + glaze_ns + bake_ns);
		group->bytes += 4096;
		oven->counts.started++;
		oven->counts.completed++;
	}
}

static struct report_group *add_plain_group(void)
{
	struct report_group *group = add_group(oven, number("size", UNIT_BYTES, 4096));

	fly(group, 1000, 1 * MS, 0, 3 * MS);
	return group;
}

static void add_stuck(uint64_t age_ns, struct report_field *field)
{
	struct report_stage *bake = oven->stages.items[BAKE];
	struct report_stuck *stuck =
		NEW(arena, struct report_stuck, .age_ns = age_ns, .stage = bake->name,
		    .in_stage_ns = age_ns / 2, .last_stage = oven->stages.items[MIX]->name);

	PUSH(arena, stuck->fields, word("shelf", "top"));
	PUSH(arena, stuck->fields, field);
	PUSH(arena, oven->stuck, stuck);
	if (!bake->waiting++)
		bake->oldest_ns = age_ns;
	oven->stuck_count++;
	oven->counts.started++;
	oven->counts.in_flight++;
}

static struct report_field *named(int64_t status, const char *name)
{
	struct report_field *field = number("status", UNIT_HEX, status);

	field->meaning = name;
	return field;
}

/* Of the flights that the group has. `why` may be NULL. */
static void fail_some(struct report_group *group, uint64_t count, struct report_field *why)
{
	group->failed += count;
	group->bytes -= count * 4096;
	if (why)
		report_add_failures(arena, oven, why, count);
}

static char *printed(struct report_style style)
{
	char *bytes;
	size_t length;
	FILE *out = open_memstream(&bytes, &length);

	report_print(out, report, style);
	fclose(out);

	char *copy = arena_strdup(arena, bytes);

	free(bytes);
	return copy;
}

static char *as(enum report_format format)
{
	return printed((struct report_style){ .format = format, .is_full = true });
}

static json_t *parsed_json(void)
{
	json_error_t error;
	json_t *json = json_loads(as(REPORT_JSON), JSON_REJECT_DUPLICATES, &error);

	if (!json)
		fail_msg("%s", error.text);
	return json;
}

static json_t *element(const json_t *object, const char *key, size_t index)
{
	return json_array_get(json_object_get(object, key), index);
}

typedef LIST(name_list) table;

static const char *read_cell(const char **csv)
{
	struct text cell = { 0 };
	bool in_quotes = false;

	for (; in_quotes || !strchr(",\n", **csv); ++*csv) {
		assert_true(**csv);
		if (**csv != '"')
			text_add(&cell, *csv, 1);
		else if (in_quotes && (*csv)[1] == '"')
			text_add(&cell, ++*csv, 1);
		else
			in_quotes = !in_quotes;
	}
	return text_finish(&cell, arena);
}

/* Fails unless the table is rectangular. */
static table parsed_csv(void)
{
	table rows = { 0 };

	for (const char *csv = as(REPORT_CSV); *csv;) {
		name_list cells = { 0 };

		do
			PUSH(arena, cells, read_cell(&csv));
		while (*csv++ == ',');
		PUSH(arena, rows, cells);
		assert_int_equal(cells.count, rows.items[0].count);
	}
	return rows;
}

static const char *cell(table rows, size_t row, const char *column)
{
	assert_in_range(row, 1, rows.count - 1);
	EACH (name, rows.items[0])
		if (same(name, column))
			return rows.items[row].items[name_index];
	fail_msg("no column '%s'", column);
	return "";
}

static const char *warnings(void)
{
	name_list all = report_warnings(arena, report);
	struct text text = { 0 };

	EACH (warning, all)
		text_printf(&text, "%s\n", warning);
	return text_finish(&text, arena);
}

TEST(times_have_three_significant_digits)
{
	assert_string_equal(units_time(arena, 0), "0 ns");
	assert_string_equal(units_time(arena, 999), "999 ns");
	assert_string_equal(units_time(arena, 1000), "1.00 us");
	assert_string_equal(units_time(arena, 9996), "10.0 us");
	assert_string_equal(units_time(arena, 99960), "100 us");
	assert_string_equal(units_time(arena, 999499), "999 us");
	assert_string_equal(units_time(arena, 999500), "1.00 ms");
	assert_string_equal(units_time(arena, 20140 * US), "20.1 ms");
	assert_string_equal(units_time(arena, 3600 * SECOND), "3600 s");
	assert_int_equal(strlen(units_time(arena, UINT64_MAX)), UNITS_TIME_COLUMNS);
}

TEST(small_amounts_are_not_rounded_to_nothing)
{
	assert_string_equal(units_amount(arena, 0.00031249), "0.000312");
	assert_string_equal(units_amount(arena, 58536.6), "58,537");
	assert_string_equal(units_bandwidth(arena, 512), "512 B/s");
	assert_string_equal(units_bandwidth(arena, 2500.0 * 1024 * 1024), "2,500 MiB/s");
	assert_string_equal(units_percent(arena, 1, 1000000), "<0.1%");
	assert_string_equal(units_percent(arena, 999999, 1000000), ">99.9%");
}

TEST(different_values_read_differently)
{
	assert_string_equal(units_field(arena, number("n", UNIT_BYTES, 4096)), "n=4K");
	assert_string_equal(units_field(arena, number("n", UNIT_BYTES, 4097)), "n=4097");
	assert_string_equal(units_field(arena, number("n", UNIT_BYTES, 1 << 20)), "n=1M");
	assert_string_equal(units_field(arena, number("n", UNIT_BYTES, 1536 << 10)), "n=1536K");
	assert_string_equal(units_field(arena, number("n", UNIT_BYTES, 0)), "n=0");
	assert_string_equal(units_field(arena, number("n", UNIT_HEX, 0x4002)), "n=0x4002");
	assert_string_equal(units_field(arena, named(0x4002, "burnt")), "status=burnt(0x4002)");
	assert_string_equal(units_field(arena, named(2, "a b")), "status=\"a b\"(0x2)");
	assert_string_equal(units_field(arena, word("n", NULL)), "n=?");
	assert_string_equal(units_field(arena, word("n", "?")), "n=\"?\"");
	assert_string_equal(units_field(arena, word("n", "")), "n=\"\"");
	assert_string_equal(units_field(arena, word("n", "a b=\"\\")), "n=\"a b=\\\"\\\\\"");
}

TEST(text_of_a_known_run)
{
	add_plain_group();
	assert_string_equal(
		strchr(as(REPORT_TEXT), '\n') + 1,
		"1,000 tarts started in 2.00 s: 1,000 completed (0 failed), 0 incomplete, 0 dropped, 0 in flight.\n"
		"\n"
		"size=4K: 1,000 tarts, 500 tarts/s, 1.95 MiB/s, mean queue depth 2.00\n"
		"\n"
		"  stage      mean      p50      p99    p99.9      max   share\n"
		"  mix     1.00 ms  1.00 ms  1.00 ms  1.00 ms  1.00 ms   25.0% #####\n"
		"  bake    3.00 ms  3.00 ms  3.00 ms  3.00 ms  3.00 ms   75.0% ###############\n"
		"  total   4.00 ms  4.00 ms  4.00 ms  4.00 ms  4.00 ms\n"
		"\n"
		"         1ms                10ms\n"
		"  mix     @                   |\n"
		"  bake    |        @          |\n"
		"  total   |           @       |\n"
		"\n"
		"  Most time is in bake (75.0%): Waiting for heat.\n");
}

TEST(a_stage_that_some_flights_had_says_how_many)
{
	fly(add_plain_group(), 250, 1 * MS, 8 * MS, 3 * MS);
	assert_has(as(REPORT_TEXT), "  glaze*  8.00 ms ");
	assert_has(as(REPORT_TEXT), "* glaze: its times are over the 250 of 1,250 tarts (20.0%)");
	assert_has(as(REPORT_TEXT), "Most time is in bake (53.6%)");
}

TEST(one_slow_flight_among_many_is_visible)
{
	struct report_group *group = add_group(oven, NULL);

	fly(group, 100000, 1 * MS, 0, 1 * MS);
	fly(group, 1, 100 * MS, 0, 1 * MS);
	assert_has(as(REPORT_TEXT), "  mix     @                   |                   .  ");
}

TEST(the_heading_says_what_counts_and_rates_cover)
{
	add_plain_group();
	oven->active_ns = 500 * MS;
	oven->sample = 10;
	oven->counts.unsampled = 9000;
	oven->counts.carried_in = 7;
	oven->counts.clamped = 2;
	oven->counts.untimed = 3;
	assert_has(as(REPORT_TEXT), "2.00 s, 7 carried in:");
	assert_has(as(REPORT_TEXT), "Among them: 2 clamped, 3 untimed.");
	assert_has(as(REPORT_TEXT), "over the 500 ms in which tarts were active");
	assert_has(as(REPORT_TEXT), "1-in-10 sample, not scaled up (9,000 passed over)");
	assert_has(as(REPORT_TEXT), " 2,000 tarts/s,");
}

TEST(stuck_flights_show_when_none_completed)
{
	add_stuck(12 * SECOND, number("id", UNIT_NONE, 1));
	add_stuck(4 * SECOND, number("id", UNIT_NONE, 2));
	assert_has(as(REPORT_TEXT), "In flight: 2 tarts\n"
				    "  2 waiting in bake, the oldest 12.0 s old\n"
				    "\n"
				    "Stuck: 2 tarts in flight for 1.00 s or more\n"
				    "       age  waiting in      for  last finished\n"
				    "    12.0 s  bake         6.00 s  mix            id=1\n"
				    "    4.00 s  bake         2.00 s  mix            id=2\n"
				    "  All 2 have shelf=top\n");
	assert_has(as(REPORT_JSON),
		   "\"waiting\":[{\"stage\":\"bake\",\"count\":2,\"oldest_ns\":12000000000}]");
	assert_has(
		as(REPORT_JSON),
		"\"stuck\":[{\"fields\":{\"shelf\":\"top\",\"id\":1},\"age_ns\":12000000000,"
		"\"stage\":\"bake\",\"in_stage_ns\":6000000000,\"last_stage\":\"mix\",\"causes\":[]},");
	assert_string_equal(cell(parsed_csv(), 1, "waiting"), "bake=2");
	assert_string_equal(cell(parsed_csv(), 1, "count"), "");
}

TEST(json_of_a_known_run)
{
	struct report_group *group = add_group(oven, number("status", UNIT_HEX, 16));

	fly(group, 3, 10, 0, 30);
	fly(group, 1, 22, 0, 30);
	oven->counts = (struct report_counts){ .started = 14,
					       .completed = 4,
					       .missed_mark = 1,
					       .restarted = 2,
					       .timed_out = 3,
					       .dropped = 4 };

	const char *json = as(REPORT_JSON);

	assert_string_equal(strchr(json, '\n'), "\n");
	assert_has(json,
		   "{\"format\":1,\"interval\":0,\"start_unix_ns\":1700000000123456789,"
		   "\"duration_ns\":2000000000,\"findings\":[],"
		   "\"profiles\":[{\"pipeline\":\"oven\",\"sample\":1,"
		   "\"started\":14,\"completed\":4,\"filtered\":0,\"incomplete\":6,\"dropped\":4,"
		   "\"in_flight\":0,");
	assert_has(
		json,
		"{\"by\":{\"status\":16},\"other\":false,\"bytes\":16384,\"per_second\":2.000000,"
		"\"bytes_per_second\":8192.000000,");
	assert_has(
		json,
		"\"total\":{\"count\":4,\"sum_ns\":172,\"min_ns\":40,\"mean_ns\":43,\"max_ns\":52,"
		"\"p50_ns\":40,\"p90_ns\":52,\"p99_ns\":52,\"p999_ns\":52,"
		"\"buckets\":[[40,3],[52,1]]}");
	assert_has(json,
		   "{\"name\":\"glaze\",\"remote\":false,\"count\":0,\"sum_ns\":0,\"min_ns\":null,"
		   "\"mean_ns\":null,\"max_ns\":null,\"p50_ns\":null,\"p90_ns\":null,"
		   "\"p99_ns\":null,\"p999_ns\":null,\"buckets\":[]}");
}

TEST(integers_keep_all_64_bits)
{
	fly(add_group(oven, number("n", UNIT_NONE, INT64_MIN)), 1, UINT64_MAX - 1, 0, 1);
	assert_has(as(REPORT_JSON), "\"n\":-9223372036854775808}");
	assert_has(as(REPORT_JSON), "\"sum_ns\":18446744073709551615,");
	assert_string_equal(cell(parsed_csv(), 1, "max_ns"), "18446744073709551614");
}

TEST(unknown_is_never_zero)
{
	fly(add_group(oven, word("cook", NULL)), 1, 0, 0, 0);
	oven->active_ns = 0;
	oven->has_bytes = false;
	assert_has(as(REPORT_TEXT), "cook=?: 1 tart, rate unknown\n");
	assert_lacks(as(REPORT_TEXT), "%");
	assert_has(as(REPORT_JSON), "{\"by\":{\"cook\":null},\"other\":false,\"per_second\":null,"
				    "\"bytes_per_second\":null,\"mean_depth\":null,");
	assert_string_equal(cell(parsed_csv(), 1, "by"), "cook=");
	assert_string_equal(cell(parsed_csv(), 1, "bytes"), "");
	assert_string_equal(cell(parsed_csv(), 1, "mean_depth"), "");
}

/* Every number, boolean and null of the object must be in the column of its name. */
static void assert_row_agrees(table rows, size_t row, json_t *object)
{
	const char *key;
	json_t *value;

	assert_non_null(object);
	json_object_foreach(object, key, value)
	{
		bool is_profiles = same(key, "failed") && json_object_get(object, "groups");
		const char *column = is_profiles ? "profile_failed" : key;

		if (json_is_integer(value) && !same(key, "format"))
			assert_string_equal(cell(rows, row, column),
					    arena_printf(arena, "%lld", json_integer_value(value)));
		else if (json_is_real(value))
			assert_true(strtod(cell(rows, row, column), NULL) ==
				    json_real_value(value));
		else if (json_is_boolean(value))
			assert_string_equal(cell(rows, row, column),
					    json_is_true(value) ? "true" : "false");
		else if (json_is_null(value) && !same(key, "tail"))
			assert_string_equal(cell(rows, row, column), "");
	}
}

static uint64_t random_ns(void)
{
	return (uint64_t)lrand48() >> lrand48() % 24;
}

TEST(csv_agrees_with_json)
{
	static const char *const stages[] = { "mix", "glaze", "bake", "total" };
	struct report_group *groups[] = {
		add_plain_group(),
		add_group(add_profile("grill"), word("cook", "ann")),
	};

	srand48(4);
	for (int i = 0; i < 500; i++) {
		uint64_t ns = random_ns();

		fly(groups[1], 1, ns, i % 3 ? 0 : ns / 3, random_ns());
	}
	groups[1]->failed = 7;
	add_profile("idle")->counts =
		(struct report_counts){ 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 };

	table rows = parsed_csv();
	json_t *json = parsed_json();
	size_t row = 1;

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		json_t *profile = element(json, "profiles", i),
		       *group = element(profile, "groups", 0);

		for (size_t stage = 0; stage <= STAGES; stage++, row++) {
			assert_string_equal(cell(rows, row, "stage"), stages[stage]);
			assert_string_equal(cell(rows, row, "by"), i ? "cook=ann" : "size=4096");
			assert_row_agrees(rows, row, json);
			assert_row_agrees(rows, row, profile);
			assert_row_agrees(rows, row, group);
			assert_row_agrees(rows, row,
					  stage < STAGES ? element(group, "stages", stage)
							 : json_object_get(group, "total"));
		}
	}
	assert_string_equal(cell(rows, row, "pipeline"), "idle");
	assert_row_agrees(rows, row, element(json, "profiles", 2));
	assert_int_equal(rows.count, row + 1);
	json_decref(json);
}

TEST(later_intervals_fit_the_first_csv_header)
{
	report->interval = 1;

	table first = parsed_csv();

	report->interval = 2;
	add_plain_group();
	PUSH(arena, report->losses, NEW(arena, struct report_loss, "missed_hits", 5, "Lost."));

	table second = parsed_csv();

	assert_int_equal(second.count, STAGES + 1);
	assert_int_equal(second.items[0].count, first.items[0].count);
	PUSH(arena, first, second.items[0]);
	assert_string_equal(cell(first, 2, "interval"), "2");
	assert_string_equal(cell(first, 2, "losses"), "missed_hits=5");
}

TEST(hostile_text_stays_text)
{
	fly(add_group(oven, word("comm", "=a,\"b\"\n\033[2J\xff\u200f\u00e9\U0001f600")), 1, 1, 0,
	    1);
	oven->pipeline = "@oven";
	assert_has(printed((struct report_style){ .unicode = true, .is_full = true }),
		   "comm=\"=a,\\\"b\\\"\\x0a\\x1b[2J\\xff\\xe2\\x80\\x8f\u00e9\U0001f600\":");
	assert_string_equal(
		cell(parsed_csv(), 1, "by"),
		"comm=\"=a,\\\"b\\\"\\x0a\\x1b[2J\\xff\\xe2\\x80\\x8f\u00e9\U0001f600\"");
	assert_string_equal(cell(parsed_csv(), 1, "pipeline"), "'@oven");

	json_t *json = parsed_json();
	json_t *by = json_object_get(element(element(json, "profiles", 0), "groups", 0), "by");

	assert_string_equal(json_string_value(json_object_get(by, "comm")),
			    "=a,\"b\"\n\033[2J\\xff\u200f\u00e9\U0001f600");
	json_decref(json);
}

static const char *random_text(const char *const *pieces, size_t choices, long most)
{
	struct text text = { 0 };

	for (long left = 1 + lrand48() % most; left--;)
		text_printf(&text, "%s", pieces[(size_t)lrand48() % choices]);
	return text_finish(&text, arena);
}

static const char *random_name(void)
{
	return random_text((const char *const[]){ "w", "_" }, 2, 64);
}

static const char *random_bytes(void)
{
	static const char *const pieces[] = {
		"a",
		"wwwwwwww",
		" ",
		"\t",
		"\r\n",
		"\033[31m",
		"\"",
		",",
		"\\",
		"%s",
		"\x7f",
		"\xc2\x9b",
		"\u754c",
		"\u0301",
		"\U0001f600",
		"\xe2\x80",
		"\xc0\xaf",
		"\xed\xa0\x80",
		"\xf4\x90\x80\x80",
	};

	return random_text(pieces, ARRAY_SIZE(pieces), 120);
}

static void fill_with_hostile_text(void)
{
	report->profiles.count = report->losses.count = 0;
	oven = add_profile(random_name());
	oven->flights_word = random_bytes();
	oven->rate_word = random_bytes();
	oven->active_ns = 1 + random_ns();
	EACH (stage, oven->stages) {
		stage->name = random_name();
		stage->meaning = random_bytes();
	}

	struct report_group *group = add_group(oven, word(random_name(), random_bytes()));

	fly(group, 2, 0, 0, random_ns());
	fly(group, 1, random_ns(), 1, 1ULL << lrand48() % 62);
	add_stuck(INT64_MAX, word("a", random_bytes()));
	add_stuck(SECOND, word("a", random_bytes()));
	oven->counts.dropped = INT64_MAX;
	oven->counts.overdue = oven->counts.found = oven->counts.revived = 1;
	fail_some(group, 2, named(5, random_bytes()));
	PUSH(arena, report->losses, NEW(arena, struct report_loss, "lost", 1, random_bytes()));
}

/* The C library is the judge of width, and refuses control characters and broken UTF-8. */
static void assert_fits_a_terminal(char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		wchar_t wide[1000];
		size_t length = mbstowcs(wide, line, ARRAY_SIZE(wide));

		assert_in_range(length, 0, ARRAY_SIZE(wide) - 1);
		assert_in_range(wcswidth(wide, length), 0, 100);
		assert_false(length && wide[length - 1] == L' ');
	}
}

TEST(any_names_fit_100_columns_and_parse)
{
	srand48(5);
	for (int round = 0; round < 100; round++) {
		fill_with_hostile_text();
		assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
		assert_fits_a_terminal(
			printed((struct report_style){ .unicode = true, .is_full = true }));
		assert_non_null(setlocale(LC_CTYPE, "C"));
		assert_fits_a_terminal(as(REPORT_TEXT));
		assert_int_equal(parsed_csv().count, 1 + STAGES + 1);
		json_decref(parsed_json());
	}
}

TEST(long_values_are_wrapped_not_cut)
{
	fly(add_group(oven, word("path", arena_printf(arena, "%0220d", 1))), 1, 1, 0, 1);
	fly(add_group(oven, word("path", arena_printf(arena, "%0220d", 2))), 1, 1, 0, 1);
	assert_has(as(REPORT_TEXT), "001: 1 tart,");
	assert_has(as(REPORT_TEXT), "002: 1 tart,");
}

TEST(colour_needs_a_terminal_and_blocks_need_utf8)
{
	FILE *terminal = fdopen(posix_openpt(O_RDWR | O_NOCTTY), "w"), *file = tmpfile();

	if (!terminal || !file)
		abort();
	unsetenv("NO_COLOR");
	setenv("TERM", "xterm", 1);
	assert_true(report_style_for(terminal, REPORT_TEXT).colour);
	assert_false(report_style_for(file, REPORT_TEXT).colour);
	setenv("NO_COLOR", "1", 1);
	assert_false(report_style_for(terminal, REPORT_TEXT).colour);
	setenv("LC_ALL", "en_GB.utf8", 1);
	assert_true(report_style_for(file, REPORT_TEXT).unicode);
	setenv("LC_ALL", "C", 1);
	assert_false(report_style_for(file, REPORT_TEXT).unicode);
	fclose(terminal);
	fclose(file);

	add_plain_group();
	assert_has(printed((struct report_style){ .colour = true, .is_full = true }),
		   "Most time is in\033[1;33m bake\033[0m");
	assert_has(printed((struct report_style){ .unicode = true, .is_full = true }),
		   "25.0% █████\n");
}

TEST(each_loss_is_told_with_its_mend)
{
	add_plain_group();
	assert_string_equal(warnings(), "");
	fly(add_group(oven, NULL), 5, 1, 0, 1);
	oven->groups.items[1]->is_other = true;
	oven->counts.dropped = 2;
	oven->counts.missed_mark = 3;
	oven->counts.restarted = 4;
	oven->counts.timed_out = 6;
	PUSH(arena, report->losses,
	     NEW(arena, struct report_loss, "missed_hits", 7, "7 got away."));
	assert_has(warnings(), "oven: 2 tarts found no room");
	assert_has(warnings(), "--max-flights N (default 65536)");
	assert_has(warnings(), "oven: 3 tarts missed a required mark");
	assert_has(warnings(), "oven: 4 tarts started again");
	assert_has(warnings(), "oven: 6 tarts timed out");
	assert_has(warnings(), "--timeout SECONDS (default 300)");
	assert_has(warnings(), "oven: 5 tarts went into the group 'other'");
	assert_has(warnings(), "--max-groups N (default 128)");
	assert_has(as(REPORT_TEXT), "\nwarning: 7 got away.\n");
	assert_has(as(REPORT_TEXT), "These may be short: the kernel skipped probes.");
	assert_has(
		as(REPORT_JSON),
		"\"losses\":[{\"kind\":\"missed_hits\",\"count\":7,\"message\":\"7 got away.\"}]");
	assert_has(as(REPORT_JSON), ",\"7 got away.\"]}\n");
}

TEST(clamped_and_untimed_warn_above_one_percent)
{
	add_plain_group();
	oven->counts.clamped = oven->counts.untimed = 10;
	assert_string_equal(warnings(), "");
	oven->counts.clamped = oven->counts.untimed = 11;
	assert_has(warnings(), "11 tarts had a mark out of order");
	assert_has(warnings(), "11 tarts had no start time");
}

static bool is_skewed(uint64_t sample, uint64_t started, uint64_t seen)
{
	oven->sample = sample;
	oven->counts = (struct report_counts){ .started = started, .unsampled = seen - started };
	return strstr(warnings(), "far from 1 in");
}

TEST(only_a_skew_beyond_chance_is_warned_of)
{
	assert_true(is_skewed(100, 6250, 100000));
	assert_true(is_skewed(100, 500, 100000));
	assert_true(is_skewed(2, 100, 100));
	assert_false(is_skewed(100, 3, 100));
	assert_false(is_skewed(1000, 1, 10));
	assert_false(is_skewed(100, 1050000, 100000000));

	srand48(6);
	for (uint64_t seen = 1; seen < 2000; seen++) {
		uint64_t started = 0;

		for (uint64_t i = 0; i < seen; i++)
			started += lrand48() % 16 == 0;
		assert_false(is_skewed(16, started, seen));
	}
}

TEST(an_empty_run_says_why_but_an_idle_interval_does_not)
{
	add_profile("oven");
	assert_int_equal(report_warnings(arena, report).count, 1);
	assert_has(warnings(), "oven: no tarts were seen. Run the workload while ntap runs");

	report->profiles.count = 1;
	oven->sample = 1000;
	oven->counts.unsampled = 40;
	assert_has(warnings(), "40 tarts came by, and --sample 1000 passed over all");
	assert_lacks(warnings(), "were seen");

	oven->sample = 1;
	oven->counts = (struct report_counts){ .started = 9, .completed = 9, .filtered = 9 };
	assert_has(warnings(), "9 tarts completed, and all were filtered out. Check the profile's "
			       "filter and the -G values.");

	report->interval = 1;
	assert_string_equal(warnings(), "");
	oven->counts = (struct report_counts){ 0 };
	assert_string_equal(warnings(), "");
}

enum {
	HEAT = STAGES, /* a part of BAKE */
	ROWS
};

static struct report_group *add_group_with_tail(void)
{
	struct report_group *group = group_new(arena, ROWS);

	PUSH(arena, oven->parts,
	     NEW(arena, struct report_part, "heat", "Getting hot.", .stage = BAKE));
	PUSH(arena, oven->groups, group);
	setenv("TZ", "UTC", 1);
	tzset();
	return group;
}

/* Baking takes 1 ms besides the heating. */
static void fly_in_full(struct report_group *group, int count, uint64_t mix_ns, uint64_t heat_ns)
{
	uint64_t rows_ns[ROWS] = { mix_ns, REPORT_NO_SAMPLE, heat_ns + MS, heat_ns };
	uint64_t total_ns = mix_ns + rows_ns[BAKE];

	while (count--) {
		group_add(group, ROWS, total_ns, rows_ns);
		oven->counts.completed = ++oven->counts.started;
		if (!group_would_rank(group, total_ns))
			continue;

		struct report_flight *flight =
			NEW(arena, struct report_flight, report->start_unix_ns + count * MS,
			    total_ns, .rows_ns = arena_copy(arena, rows_ns, sizeof(rows_ns)));

		PUSH(arena, flight->fields, number("id", UNIT_NONE, count));
		PUSH(arena, flight->fields, word("shelf", "top"));
		group_rank(arena, group, flight);
	}
}

TEST(a_part_stands_under_its_stage_and_is_no_stage)
{
	fly_in_full(add_group_with_tail(), 10, 1 * MS, 2 * MS);
	assert_has(
		as(REPORT_TEXT),
		"  bake     3.00 ms  3.00 ms  3.00 ms  3.00 ms  3.00 ms   75.0% ###############\n"
		"    heat   2.00 ms  2.00 ms  2.00 ms  2.00 ms  2.00 ms   50.0% ##########\n");
	assert_has(as(REPORT_TEXT), "Most of that is in heat (66.7%): Getting hot.\n");
	assert_has(as(REPORT_JSON),
		   "\"parts\":[{\"name\":\"heat\",\"count\":10,\"sum_ns\":20000000,");

	table rows = parsed_csv();

	assert_string_equal(cell(rows, 1 + BAKE, "part"), "");
	assert_string_equal(cell(rows, 1 + HEAT, "stage"), "");
	assert_string_equal(cell(rows, 1 + HEAT, "part"), "bake.heat");
	assert_string_equal(cell(rows, 1 + HEAT, "mean_ns"), "2000000");
}

TEST(outliers_are_blamed_apart_from_the_slowest_percent)
{
	struct report_group *group = add_group_with_tail();

	fly_in_full(group, 98000, 1 * MS, 2 * MS);
	fly_in_full(group, 1980, 3 * MS, 2 * MS);
	fly_in_full(group, 20, 1 * MS, 22 * MS);
	assert_has(as(REPORT_TEXT),
		   "  tail      median  slowest 1%  outliers       #1       #2       #3       #4\n"
		   "  mix      1.00 ms     2.96 ms   1.00 ms  1.00 ms  1.00 ms  1.00 ms  1.00 ms\n"
		   "  bake     3.00 ms     3.40 ms   23.0 ms  23.0 ms  23.0 ms  23.0 ms  23.0 ms\n"
		   "    heat   2.00 ms     2.40 ms   22.0 ms  22.0 ms  22.0 ms  22.0 ms  22.0 ms\n"
		   "  total    4.00 ms     6.36 ms   24.0 ms  24.0 ms  24.0 ms  24.0 ms  24.0 ms\n"
		   "  #1 began 2023-11-14 22:13:20.142456 id=19\n");
	assert_has(
		as(REPORT_TEXT),
		"  All 4 have shelf=top\n\n"
		"  Against the median, the slowest 1% lose most time in mix (+1.96 ms);\n"
		"    20 outliers took 23.1 ms or more, losing most in bake (+20.0 ms, mostly in heat).\n");
	assert_has(as(REPORT_JSON),
		   "\"outliers\":{\"count\":20,\"from_ns\":23068672,\"total_ns\":24000000,"
		   "\"stage\":\"bake\",\"part\":\"heat\",\"added_ns\":20000000,");
	assert_has(as(REPORT_JSON), "\"most_time\":{\"stage\":\"bake\",\"part\":\"heat\"}");
	assert_string_equal(cell(parsed_csv(), 1 + MIX, "slowest_percent_ns"), "2960000");
	assert_string_equal(cell(parsed_csv(), 1 + GLAZE, "slowest_percent_ns"), "");
	assert_string_equal(cell(parsed_csv(), 1 + ROWS, "outliers_stage"), "bake");
}

TEST(neither_a_freak_nor_hiccups_hide_the_outliers)
{
	struct report_group *group = add_group_with_tail();

	fly_in_full(group, 99000, 0, 0);
	fly_in_full(group, 50, 2 * MS, 0);
	fly_in_full(group, 20, 0, 50 * MS);
	fly_in_full(group, 1, 0, 2 * SECOND);
	assert_int_equal(tail_of(arena, oven, group).outliers->count, 21);
}

TEST(a_tail_with_no_gap_has_outliers_from_ten_times_the_p99)
{
	struct report_group *group = add_group_with_tail();

	fly_in_full(group, 10000, 0, 0);
	for (uint64_t ms = 1; ms < 9; ms++)
		fly_in_full(group, 1, ms * MS, 0);
	assert_null(tail_of(arena, oven, group).outliers);
	for (uint64_t ms = 11; ms < 16; ms++)
		fly_in_full(group, 1, ms * MS, 0);
	assert_int_equal(tail_of(arena, oven, group).outliers->count, 5);
}

TEST(no_tail_is_made_up)
{
	struct report_group *group = add_group_with_tail();

	fly_in_full(group, 99, 1 * MS, 2 * MS);
	assert_has(as(REPORT_TEXT),
		   "Too few tarts for a tail (it takes 100); the slowest began 2023-");
	assert_has(as(REPORT_JSON), "\"slowest_percent\":null,\"outliers\":null,");
	fly_in_full(group, 1, 1 * MS, 2 * MS);
	assert_has(as(REPORT_TEXT), "  The slowest 1% take about as long as the median.\n");
}

TEST(slow_flights_outside_the_sample_skew_nothing)
{
	struct report_group *group = add_group_with_tail();

	oven->slower_than_ns = 10 * MS;
	for (int i = 0; i < 20; i++)
		group_add_slow(group, ROWS,
			       (uint64_t[]){ 21 * MS, REPORT_NO_SAMPLE, 3 * MS, 2 * MS });
	assert_has(as(REPORT_TEXT), "20 tarts took 10.0 ms or more.\n");
	fly_in_full(group, 10, 1 * MS, 2 * MS);
	assert_has(as(REPORT_TEXT), "20 tarts took 10.0 ms or more, losing most in mix");
	assert_string_equal(cell(parsed_csv(), 1 + ROWS, "max_ns"), "4000000");
	assert_string_equal(cell(parsed_csv(), 1 + ROWS, "slow_ns"), "24000000");
}

TEST(a_join_accounts_for_what_did_not_match)
{
	add_plain_group();
	oven->join = NEW(arena, struct report_join, "shop", .matched = 1000, .overlapped = 11);
	PUSH(arena, oven->join->unmatched,
	     NEW(arena, struct report_unmatched, "ambiguous", 3, "had twins", false));
	PUSH(arena, oven->join->unmatched,
	     NEW(arena, struct report_unmatched, "lost", 0, "were lost", false));
	PUSH(arena, oven->join->unmatched,
	     NEW(arena, struct report_unmatched, "outside", 1, "came too late", true));
	assert_has(as(REPORT_TEXT),
		   "Joined with shop: 1,000 tarts matched, 11 of them overlapped.\n"
		   "  3 tarts of oven had twins.\n"
		   "  1 tart of shop came too late.\n"
		   "  The totals keep those of oven, with their remote time in unjoined.\n");
	assert_has(as(REPORT_JSON),
		   "\"join\":{\"pipeline\":\"shop\",\"matched\":1000,\"overlapped\":11,"
		   "\"unmatched\":[{\"kind\":\"ambiguous\",");
	assert_string_equal(cell(parsed_csv(), 1, "unmatched"), "ambiguous=3");
	assert_string_equal(cell(parsed_csv(), 1, "unmatched_other_end"), "outside=1");
	assert_has(warnings(), "11 tarts took longer at the other end");
	oven->join->matched = oven->join->overlapped = 0;
	assert_has(warnings(), "no tarts matched those of shop");
}

TEST(a_partial_recording_is_flagged_in_every_form)
{
	add_plain_group();
	PUSH(arena, report->recordings,
	     NEW(arena, struct report_recording, "a.ntr", "hob", .damage = "it is cut short"));
	assert_has(as(REPORT_TEXT), "From a.ntr (recorded on hob) (partial)\n");
	assert_has(warnings(), "a.ntr is partial: it is cut short.");
	assert_has(as(REPORT_JSON), "\"partial\":true,\"damage\":\"it is cut short\"");
	assert_string_equal(cell(parsed_csv(), 1, "partial"), "true");
}

TEST(a_disk_that_fails_every_read_has_no_rate)
{
	fail_some(add_plain_group(), 1000, named(5, "burnt"));
	assert_has(
		as(REPORT_TEXT),
		"1,000 completed (1,000 failed), 0 incomplete, 0 dropped, 0 in flight.\n\n"
		"1,000 of 1,000 tarts failed (100%). Failures count in the times below, but in no rate.\n"
		"  1,000 with status=burnt(0x5)\n\n"
		"size=4K: 1,000 tarts, 1,000 failed (100%), 0 tarts/s, 0 B/s, mean queue depth 2.00\n");
	assert_has(as(REPORT_JSON),
		   "\"bytes\":0,\"per_second\":0.000000,\"bytes_per_second\":0.000000,"
		   "\"mean_depth\":2.000000,\"failed\":1000,");
}

TEST(failures_are_counted_by_group_and_by_reason)
{
	struct report_group *first = add_plain_group(),
			    *second = add_group(oven, named(5, "burnt"));

	fly(second, 30, 1 * MS, 0, 1 * MS);
	fail_some(second, 30, named(5, "burnt"));
	fail_some(first, 200, named(9, NULL));
	fail_some(first, 4, NULL);
	assert_has(as(REPORT_TEXT),
		   "  200 with status=0x9\n  30 with status=burnt(0x5)\n  4 more\n");
	assert_has(as(REPORT_TEXT), "size=4K: 1,000 tarts, 204 failed (20.4%), 398 tarts/s,");
	assert_has(as(REPORT_TEXT), "status=burnt(0x5): 30 tarts, 30 failed");
	assert_has(as(REPORT_JSON),
		   "\"failed\":234,\"failures\":["
		   "{\"field\":\"status\",\"value\":9,\"name\":null,\"count\":200},"
		   "{\"field\":\"status\",\"value\":5,\"name\":\"burnt\",\"count\":30}]");
	assert_has(as(REPORT_JSON), "{\"by\":{\"status\":5},\"names\":{\"status\":\"burnt\"},");

	table rows = parsed_csv();
	size_t last = rows.count - 1;

	assert_string_equal(cell(rows, 1, "per_second"), "398.000000");
	assert_string_equal(cell(rows, 1, "failed"), "204");
	assert_string_equal(cell(rows, last, "failed"), "30");
	assert_string_equal(cell(rows, last, "profile_failed"), "234");
	assert_string_equal(cell(rows, last, "failures"), "0x9=200 burnt(0x5)=30");
	assert_string_equal(cell(rows, last, "by"), "status=5");
	assert_string_equal(cell(rows, last, "by_names"), "status=burnt");
}

TEST(failures_that_were_not_counted_are_unknown)
{
	fly_in_full(add_group_with_tail(), 1, 1 * MS, 2 * MS);
	oven->counts_failures = false;
	assert_has(as(REPORT_TEXT), "1 completed (failures not counted),");
	assert_has(as(REPORT_JSON), "\"failed\":null,\"failures\":null,");
	assert_has(as(REPORT_JSON), "\"failed\":null,\"total\":");
	assert_has(as(REPORT_JSON), "\"failed\":null,\"fields\":");
	assert_string_equal(cell(parsed_csv(), 1, "failed"), "");
	assert_string_equal(cell(parsed_csv(), 1, "profile_failed"), "");
}

TEST(a_slow_flight_that_failed_is_marked)
{
	struct report_group *group = add_group_with_tail();

	fly_in_full(group, 1, 9 * MS, 2 * MS);
	group->slowest.items[0]->is_failed = true;
	assert_has(as(REPORT_TEXT), "22:13:20.123456, and failed.\n");
	fly_in_full(group, 99, 1 * MS, 2 * MS);
	assert_has(as(REPORT_TEXT), "22:13:20.123456 (failed) id=0\n");
	assert_has(as(REPORT_JSON), "\"failed\":true,\"fields\":{\"id\":0,");
	assert_has(as(REPORT_JSON), "\"failed\":false,\"fields\":{\"id\":98,");
}

TEST(an_overdue_flight_stays_stuck_and_stands_above_the_groups)
{
	add_plain_group();
	add_stuck(400 * SECOND, number("id", UNIT_NONE, 1));
	oven->counts.in_flight = 0;
	oven->counts.timed_out = oven->counts.overdue = 1;

	const char *text = as(REPORT_TEXT);

	assert_has(text, "0 in flight and 1 overdue (1 stuck).\n");
	assert_has(text,
		   "In flight or overdue: 1 tart\n"
		   "  1 waiting in bake, the oldest 400 s old\n"
		   "  1 tart outlasted --timeout with no end yet (overdue).\n\nStuck: 1 tart");
	assert_true(strstr(text, "Stuck:") < strstr(text, "size=4K"));
	assert_string_equal(warnings(),
			    "oven: 1 tart outlasted --timeout with no end yet (overdue).\n");
	assert_has(as(REPORT_JSON), "\"overdue\":1,\"revived\":0,\"found\":0,");
}

TEST(a_revived_flight_is_not_called_unmeasured)
{
	add_plain_group();
	oven->counts.timed_out = 5;
	oven->counts.carried_in = oven->counts.revived = 2;
	assert_has(as(REPORT_TEXT), "Among them: 5 timed out, 2 ended after timing out (revived).");
	assert_has(warnings(), "oven: 3 tarts timed out and went unmeasured");
	oven->counts.timed_out = 2;
	assert_string_equal(warnings(), "");
}

TEST(nothing_is_called_idle_while_any_pipeline_waits)
{
	report->profiles.count = 0;
	add_profile("shop");
	oven = add_profile("oven");
	add_stuck(2 * SECOND, number("id", UNIT_NONE, 1));
	oven->counts = (struct report_counts){ .in_flight = 1, .carried_in = 1, .found = 1 };
	*add_profile("oven") = *oven;
	assert_string_equal(warnings(),
			    "shop: no tarts were seen, while oven is waiting for 1 tart.\n");

	const char *text = as(REPORT_TEXT);

	assert_ptr_equal(strstr(text,
				"oven: 1 tart stuck; the oldest waits in bake, and is at least "
				"2.00 s old.\n\n== shop"),
			 text);
	assert_has(text, "1 waiting in bake, the oldest at least 2.00 s old");
	assert_has(text, "1 tart had no start that ntap saw (found), and may be older than shown.");
}

TEST(a_hang_from_before_the_run_that_has_ended_is_no_idle_run)
{
	PUSH(arena, report->losses, NEW(arena, struct report_loss, "early_flights", 1, "It hung."));
	assert_string_equal(warnings(), "oven: no tarts started while ntap ran.\nIt hung.\n");
}

TEST(an_old_bundles_kernel_addresses_are_not_shown)
{
	struct report_group *group = add_group_with_tail();
	struct report_field *key = number("request", UNIT_HEX, (int64_t)0xffff888012345000);
	struct report_field *error = number("error", UNIT_HEX, -5);

	fly_in_full(group, 100, 1 * MS, 2 * MS);
	PUSH(arena, group->slowest.items[0]->fields, key);
	add_stuck(3 * SECOND, key);
	add_stuck(2 * SECOND, error);
	assert_has(as(REPORT_TEXT), "request=0xffff888012345000"); /* a new one was asked for it */
	key->may_be_key = error->may_be_key = true;
	assert_lacks(as(REPORT_TEXT), "request");
	assert_lacks(as(REPORT_JSON), "request");
	assert_has(as(REPORT_JSON), "\"error\":-5");
}

enum {
	SHOP = GLAZE,
	NETWORK,
	UNJOINED,
	JOINED_ROWS
};

/* A matched flight spends 2 ms in the shop and 18 on the network. */
static struct report_group *add_joined_group(int matched)
{
	struct report_group *group = group_new(arena, JOINED_ROWS);

	oven->join = NEW(arena, struct report_join, "shop", .matched = matched);
	*oven->stages.items[SHOP] = (struct report_stage){ "sell", "", .is_other_end = true };
	*oven->stages.items[NETWORK] = (struct report_stage){ "network", "", .is_remote = true };
	PUSH(arena, oven->stages,
	     NEW(arena, struct report_stage, "unjoined", "", .is_remote = true));
	PUSH(arena, oven->groups, group);
	while (matched--)
		group_add(group, JOINED_ROWS, 21 * MS,
			  (uint64_t[]){ 1 * MS, 2 * MS, 18 * MS, REPORT_NO_SAMPLE });
	return group;
}

static uint64_t *unjoined_rows(uint64_t mix_ns, uint64_t remote_ns)
{
	uint64_t rows_ns[] = { mix_ns, REPORT_NO_SAMPLE, REPORT_NO_SAMPLE, remote_ns };

	return arena_copy(arena, rows_ns, sizeof(rows_ns));
}

TEST(what_a_join_could_not_split_is_unknown_and_qualifies_the_verdict)
{
	struct report_group *group = add_joined_group(99);

	assert_lacks(as(REPORT_TEXT), "no partner");
	group_add(group, JOINED_ROWS, 3001 * MS, unjoined_rows(1 * MS, 3000 * MS));
	assert_has(as(REPORT_TEXT), "Most time is in unjoined (59.1%).\n"
				    "  59.1% of the time is that of 1 tart with no partner, and");
	assert_has(as(REPORT_TEXT), "most is in network (90.0%).\n");
	assert_has(as(REPORT_TEXT), "  sell       2.00 ms           -         -\n");
	assert_int_equal(tail_of(arena, oven, group).outliers->blame.stage_ns, 2980 * MS);
}

TEST(slow_flights_show_no_time_for_stages_that_they_lack)
{
	struct report_group *group = add_joined_group(10);

	oven->slower_than_ns = 30 * MS;
	group_add_slow(group, JOINED_ROWS, unjoined_rows(11 * MS, 25 * MS));
	assert_string_equal(cell(parsed_csv(), 1 + SHOP, "slow_ns"), "");
	assert_string_equal(cell(parsed_csv(), 1 + NETWORK, "slow_ns"), "");
	assert_string_equal(cell(parsed_csv(), 1 + UNJOINED, "slow_ns"), "25000000");
	assert_string_equal(cell(parsed_csv(), 1, "slow_stage"), "mix");
}

TEST(a_stage_that_all_had_for_no_time_is_zero)
{
	struct report_group *group = add_group_with_tail();

	fly_in_full(group, 100, 0, 2 * MS);
	assert_string_equal(cell(parsed_csv(), 1 + MIX, "slowest_percent_ns"), "0");
}

static char *on_screen(void)
{
	return printed((struct report_style){ 0 });
}

static size_t lines_in(const char *text)
{
	size_t lines = 0;

	for (; *text; text++)
		lines += *text == '\n';
	return lines;
}

static struct report_finding *add_finding(const char *words, uint64_t lost_ns, const char *evidence)
{
	struct report_finding *finding =
		NEW(arena, struct report_finding, oven, "draught", words, "Shut the door.", "bake",
		    40, lost_ns, .worst_ns = lost_ns / 10);

	PUSH(arena, finding->evidence, NEW(arena, struct report_evidence, evidence, 40, lost_ns));
	PUSH(arena, report->findings, finding);
	return finding;
}

static delay_list delayed_by(const char *evidence)
{
	delay_list delays = { 0 };

	PUSH(arena, delays,
	     NEW(arena, struct report_delay, "draught", "a draught", "bake", evidence,
		 .lost_ns = 7 * MS));
	return delays;
}

TEST(one_screen_of_a_known_run)
{
	add_plain_group();
	oven->stages.items[BAKE]->advice = "Turn it up.";
	add_finding("a draught", 1 * SECOND, "the back door");
	assert_string_equal(
		on_screen(),
		"1. 40 tarts lost 1.00 s, 25.0% of all time, to a draught.\n"
		"   They waited in bake; the worst lost 100 ms.\n"
		"   Evidence: the back door\n"
		"   What to try: Shut the door.\n"
		"Normal or unexplained: 75.0% of the time of oven (3.00 s).\n"
		"\n"
		"oven: 1,000 tarts started in 2.00 s, 1,000 completed.\n"
		"\n"
		"size=4K: 1,000 tarts, 500 tarts/s, 1.95 MiB/s, mean queue depth 2.00\n"
		"  stage      mean      p50      p99    p99.9      max   share\n"
		"  mix     1.00 ms  1.00 ms  1.00 ms  1.00 ms  1.00 ms   25.0% #####\n"
		"  bake    3.00 ms  3.00 ms  3.00 ms  3.00 ms  3.00 ms   75.0% ###############\n"
		"  total   4.00 ms  4.00 ms  4.00 ms  4.00 ms  4.00 ms\n"
		"  Most time is in bake (75.0%): Waiting for heat.\n"
		"  If that is too long: Turn it up.\n"
		"\n"
		"--full adds the histograms and the slowest in detail.\n");
	assert_has(as(REPORT_JSON),
		   "\"findings\":[{\"cause\":\"draught\",\"count\":40,"
		   "\"lost_ns\":1000000000,\"stage\":\"bake\",\"evidence\":\"the back door\",");
	assert_has(as(REPORT_JSON), "\"share\":0.250000,");
	assert_string_equal(cell(parsed_csv(), 1, "unexplained_ns"), "3000000000");
	assert_string_equal(cell(parsed_csv(), 1, "findings_evidence"),
			    "draught=\"the back door\"");
}

TEST(having_no_findings_is_news_only_if_causes_were_looked_for)
{
	add_plain_group();
	assert_lacks(on_screen(), "findings");
	PUSH(arena, oven->causes, "draught");
	assert_has(on_screen(),
		   "No findings, so all time is unexplained. ntap looked for draught.");
}

TEST(slow_and_stuck_flights_carry_their_causes)
{
	struct report_group *group = add_group_with_tail();

	fly_in_full(group, 100, 1 * MS, 9 * MS);
	group->slowest.items[0]->delays = delayed_by("the window");
	add_stuck(2 * SECOND, number("id", UNIT_NONE, 1));
	oven->stuck.items[0]->delays = delayed_by("the door");
	for (int is_full = false; is_full <= true; is_full++) {
		const char *text = printed((struct report_style){ .is_full = is_full });

		assert_has(text, "lost 7.00 ms in bake to a draught: the window\n");
		assert_has(text, "lost 7.00 ms in bake to a draught: the door\n");
	}
	assert_has(as(REPORT_JSON), "\"causes\":[{\"cause\":\"draught\",\"lost_ns\":7000000,");
	assert_string_equal(cell(parsed_csv(), 1, "slowest_flight_causes"), "draught=7000000");
	assert_string_equal(cell(parsed_csv(), 1, "oldest_stuck_causes"), "draught=7000000");
}

TEST(the_screen_has_the_groups_with_most_time_and_counts_the_rest)
{
	for (int id = 1; id <= 100; id++)
		fly(add_group(oven, number("id", UNIT_NONE, id)), id, 1 * MS, 0, 1 * MS);

	const char *text = on_screen();

	assert_true(strstr(text, "id=100:") && strstr(text, "id=100:") < strstr(text, "id=95:"));
	assert_has(text, "--full adds 94 groups (the largest has 1.9% of the time of oven).\n");
}

TEST(an_incident_at_both_ends_loses_no_warning_and_no_hang)
{
	for (int end = 0; end < 2; end++) {
		oven = end ? add_profile("grill") : oven;
		for (int id = 0; id < 30; id++)
			fail_some(add_plain_group(), 1, named(5, "burnt"));
		for (int id = 0; id < REPORT_MAX_STUCK; id++)
			add_stuck(9 * SECOND, number("id", UNIT_NONE, id));
		for (int id = 0; id < 3; id++)
			add_finding("a draught", SECOND, "the door");
		oven->counts.dropped = oven->counts.missed_mark = oven->counts.restarted = 1;
	}

	const char *text = on_screen();
	name_list all = report_warnings(arena, report);

	assert_in_range(lines_in(text), 1, REPORT_SCREEN_LINES);
	assert_int_equal(all.count, 6);
	EACH (warning, all)
		assert_has(text, arena_strndup(arena, warning, 60));
	assert_has(text, "oven: 8 tarts stuck");
	assert_has(text, "grill: 8 tarts stuck");
	assert_has(text, "grill: 30 of 30,000 tarts failed");
	assert_has(text, "6. grill: 40 tarts lost");
	assert_has(text, "Most time is in bake");
}

TEST(any_report_fits_one_screen)
{
	srand48(6);
	assert_non_null(setlocale(LC_CTYPE, "C"));
	for (int round = 0; round < 60; round++) {
		report->findings.count = report->recordings.count = 0;
		report->interval = round % 3;
		fill_with_hostile_text();
		oven->stages.items[BAKE]->advice = random_bytes();
		oven->stuck.items[0]->delays = delayed_by(random_bytes());
		for (long more = lrand48() % (round + 1); more--;) {
			struct report_profile *copy = add_profile(random_name());

			*copy = *oven;
			copy->pipeline = random_name();
			add_finding(random_bytes(), random_ns(), random_bytes())->advice =
				random_bytes();
			PUSH(arena, report->recordings,
			     NEW(arena, struct report_recording, random_bytes(), .machine = "hob"));
		}
		assert_in_range(lines_in(on_screen()), 1, REPORT_SCREEN_LINES);
		assert_has(on_screen(), "warning:");
		assert_fits_a_terminal(on_screen());
		json_decref(parsed_json());
	}
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(times_have_three_significant_digits),
		CASE(small_amounts_are_not_rounded_to_nothing),
		CASE(different_values_read_differently),
		CASE(text_of_a_known_run),
		CASE(a_stage_that_some_flights_had_says_how_many),
		CASE(one_slow_flight_among_many_is_visible),
		CASE(the_heading_says_what_counts_and_rates_cover),
		CASE(stuck_flights_show_when_none_completed),
		CASE(json_of_a_known_run),
		CASE(integers_keep_all_64_bits),
		CASE(unknown_is_never_zero),
		CASE(csv_agrees_with_json),
		CASE(later_intervals_fit_the_first_csv_header),
		CASE(hostile_text_stays_text),
		CASE(any_names_fit_100_columns_and_parse),
		CASE(long_values_are_wrapped_not_cut),
		CASE(colour_needs_a_terminal_and_blocks_need_utf8),
		CASE(each_loss_is_told_with_its_mend),
		CASE(clamped_and_untimed_warn_above_one_percent),
		CASE(only_a_skew_beyond_chance_is_warned_of),
		CASE(an_empty_run_says_why_but_an_idle_interval_does_not),
		CASE(a_part_stands_under_its_stage_and_is_no_stage),
		CASE(outliers_are_blamed_apart_from_the_slowest_percent),
		CASE(neither_a_freak_nor_hiccups_hide_the_outliers),
		CASE(a_tail_with_no_gap_has_outliers_from_ten_times_the_p99),
		CASE(no_tail_is_made_up),
		CASE(slow_flights_outside_the_sample_skew_nothing),
		CASE(a_join_accounts_for_what_did_not_match),
		CASE(a_partial_recording_is_flagged_in_every_form),
		CASE(a_disk_that_fails_every_read_has_no_rate),
		CASE(failures_are_counted_by_group_and_by_reason),
		CASE(failures_that_were_not_counted_are_unknown),
		CASE(a_slow_flight_that_failed_is_marked),
		CASE(an_overdue_flight_stays_stuck_and_stands_above_the_groups),
		CASE(a_revived_flight_is_not_called_unmeasured),
		CASE(nothing_is_called_idle_while_any_pipeline_waits),
		CASE(a_hang_from_before_the_run_that_has_ended_is_no_idle_run),
		CASE(an_old_bundles_kernel_addresses_are_not_shown),
		CASE(what_a_join_could_not_split_is_unknown_and_qualifies_the_verdict),
		CASE(slow_flights_show_no_time_for_stages_that_they_lack),
		CASE(a_stage_that_all_had_for_no_time_is_zero),
		CASE(one_screen_of_a_known_run),
		CASE(having_no_findings_is_news_only_if_causes_were_looked_for),
		CASE(slow_and_stuck_flights_carry_their_causes),
		CASE(the_screen_has_the_groups_with_most_time_and_counts_the_rest),
		CASE(an_incident_at_both_ends_loses_no_warning_and_no_hang),
		CASE(any_report_fits_one_screen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
