/* Flights that wait for others. Every time comes from an argument, so every figure is exact. */
#include <stdlib.h>

#include "testsuite/unit/rig.h"
#include "testsuite/unit/rounds.h"

static const char script[] =
	"declare kernel {\n"
	"	trace order(long id, long ns)\n"
	"	trace served(long id, long ns, long fails)\n"
	"	trace dish(long id, long tray, long from, long mixed, long to, long orders)\n"
	"	trace queue(long id, long from, long to)\n"
	"}\n"
	"probe dish = kernel.trace(\"dish\") { tray = $tray }\n"
	"pipeline dish (tray) {\n"
	"	field oven, first, orders\n"
	"	start dish at $from { first = $id; oven = $tray; orders = $orders }\n"
	"	stage mix until dish at $mixed\n"
	"	remote stage bake until dish at $to\n"
	"}\n"
	"pipeline queue (id) {\n"
	"	start kernel.trace(\"queue\") at $from { id = $id }\n"
	"	stage all until kernel.trace(\"queue\") at $to { id = $id }\n"
	"}\n"
	"pipeline order (id) {\n"
	"	field oven\n"
	"	start kernel.trace(\"order\") at $ns { id = $id }\n"
	"	wait line for queue\n"
	"	wait kitchen.* for dish { if (turn > orders) next; id = first + turn }\n"
	"	stage own until kernel.trace(\"served\") at $ns { id = $id }\n"
	"	abort kernel.trace(\"served\") at $ns { id = $id; if (!$fails) next }\n"
	"}\n"
	"profile order\n"
	"probe pipeline(\"order\").done {\n"
	"	printf(\"own %d line %d kitchen %d = %d + %d + %d oven %d\\n\", own, line, kitchen,\n"
	"	       kitchen_mix, kitchen_bake, kitchen_bake_of_others, oven)\n"
	"}\n";

enum {
	START = 1024
};

static struct rig *open_kitchen(uint64_t sample)
{
	struct load_settings options = default_load_settings();

	options.sample = sample;
	return rig_new(script, options);
}

static void dish(struct rig *rig, int64_t oven, int64_t from, int64_t mixed, int64_t to)
{
	FIRE(rig, "dish", 1, oven, START + from, START + mixed, START + to);
}

static void queue(struct rig *rig, int64_t from, int64_t to)
{
	FIRE(rig, "queue", 1, START + from, START + to);
}

/* Ends the order, and begins the next. */
static const char *serve(struct rig *rig, int64_t at)
{
	FIRE(rig, "served", 1, START + at);
	FIRE(rig, "order", 1, START);
	return rig_take_output(rig);
}

static void time_follows_what_was_waited_for_last(void **state)
{
	struct rig *rig = open_kitchen(1);

	(void)state;
	FIRE(rig, "order", 1, START);
	assert_string_equal(serve(rig, 50), "own 50 line 0 kitchen 0 = 0 + 0 + 0 oven 0\n");

	dish(rig, 7, 10, 40, 90);
	assert_string_equal(serve(rig, 100), "own 20 line 0 kitchen 80 = 30 + 50 + 0 oven 7\n");

	/* Side by side. */
	dish(rig, 7, 10, 20, 30);
	dish(rig, 8, 10, 15, 90);
	assert_string_equal(serve(rig, 100), "own 20 line 0 kitchen 80 = 5 + 75 + 0 oven 8\n");

	/* One after another, with the longest between. */
	dish(rig, 7, 0, 4, 10);
	dish(rig, 8, 20, 30, 70);
	dish(rig, 9, 80, 81, 90);
	assert_string_equal(serve(rig, 100), "own 30 line 0 kitchen 70 = 15 + 40 + 15 oven 8\n");

	/* The first keeps half of its time, and so half of each stage. */
	dish(rig, 7, 0, 8, 32);
	dish(rig, 8, 16, 17, 80);
	assert_string_equal(serve(rig, 100), "own 20 line 0 kitchen 80 = 5 + 63 + 12 oven 8\n");

	/* Begun before the order. */
	dish(rig, 7, -64, -32, 64);
	assert_string_equal(serve(rig, 100), "own 36 line 0 kitchen 64 = 16 + 48 + 0 oven 7\n");

	/* An outer wait has what the inner ones have left. */
	dish(rig, 7, 20, 25, 30);
	dish(rig, 8, 40, 45, 60);
	queue(rig, 10, 90);
	assert_string_equal(serve(rig, 100), "own 20 line 50 kitchen 30 = 10 + 15 + 5 oven 8\n");
	rig_free(rig);
}

static void one_flight_can_serve_many(void **state)
{
	struct rig *rig = open_kitchen(1);

	(void)state;
	for (int64_t id = 1; id <= 300; id++)
		FIRE(rig, "order", id, START);
	FIRE(rig, "dish", 1, 7, START + 10, START + 40, START + 90, 298);
	for (int64_t id = 1; id <= 300; id++) {
		FIRE(rig, "served", id, START + 100);
		assert_string_equal(rig_take_output(rig),
				    id < 300 ? "own 20 line 0 kitchen 80 = 30 + 50 + 0 oven 7\n"
					     : "own 100 line 0 kitchen 0 = 0 + 0 + 0 oven 0\n");
	}
	rig_free(rig);
}

static void an_aborted_flight_keeps_its_waits(void **state)
{
	struct rig *rig = open_kitchen(1);

	(void)state;
	FIRE(rig, "order", 1, START);
	queue(rig, 10, 30);
	FIRE(rig, "served", 1, START + 100, true);
	assert_string_equal(rig_take_output(rig), "own 80 line 20 kitchen 0 = 0 + 0 + 0 oven 0\n");
	rig_free(rig);
}

static void a_sample_lacks_none_of_its_waits(void **state)
{
	struct rig *rig = open_kitchen(4);
	int sampled = 0;

	(void)state;
	for (int i = 0; i < 200; i++) {
		dish(rig, 7, 10, 40, 90);

		const char *line = serve(rig, 100);

		if (!*line)
			continue;
		assert_string_equal(line, "own 20 line 0 kitchen 80 = 30 + 50 + 0 oven 7\n");
		sampled++;
	}
	assert_in_range(sampled, 15, 100);
	rig_free(rig);
}

enum {
	MOMENTS = 256,
	UNIT_NS = 1000,
	MOST_WAITS = 4, /* for which the gaps are kept apart */
};

static void wait_at_random(struct arena *arena)
{
	struct rig *rig = open_kitchen(1);

	(void)arena;
	FIRE(rig, "order", 1, START);
	for (int round = 0; round < 500; round++) {
		bool is_covered[MOMENTS] = { 0 };
		int64_t to = 0, covered = 0, own = -1;

		for (int64_t waits = 1 + random_below(MOST_WAITS); waits--;) {
			to += 1 + random_below(MOMENTS / MOST_WAITS);

			int64_t from = random_below(to);

			if (random_below(2))
				dish(rig, 7, from * UNIT_NS, from * UNIT_NS + 300, to * UNIT_NS);
			else
				queue(rig, from * UNIT_NS, to * UNIT_NS);
			for (; from < to; is_covered[from++] = true)
				covered += !is_covered[from];
		}
		own = strtoll(serve(rig, (int64_t)MOMENTS * UNIT_NS) + strlen("own"), NULL, 10);

		/* Scaling rounds each stage down. */
		assert_in_range(own - (MOMENTS - covered) * UNIT_NS, 0, 3 * MOST_WAITS);
	}
	rig_free(rig);
}

static void waits_have_the_time_that_any_of_them_covers(void **state)
{
	(void)state;
	play_rounds(1, wait_at_random);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(time_follows_what_was_waited_for_last),
		cmocka_unit_test(one_flight_can_serve_many),
		cmocka_unit_test(an_aborted_flight_keeps_its_waits),
		cmocka_unit_test(a_sample_lacks_none_of_its_waits),
		RANDOM_TEST(waits_have_the_time_that_any_of_them_covers),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
