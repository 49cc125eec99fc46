/* Episodes and inquests, against a model that looks at every tick of time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/report/findings.h"
#include "runtime/report/inquest.h"
#include "testsuite/unit/rounds.h"

/* Last, since its fail() is a macro. */
#include <cmocka.h>

enum {
	TICK_NS = NTAP_LEAST_DELAY_NS,
	TICKS = 200,
	MARKS = 5,
	CAUSES = 3,
	KEYS = 2,
	ROOMY_BYTES = 1 << 20,
};

static const char *const names[CAUSES] = { "first", "second", "third" };

static struct manifest_pipeline *random_shape(struct arena *arena)
{
	struct manifest_pipeline *shape = NEW(arena, struct manifest_pipeline, .name = "made_up");

	PUSH(arena, shape->fields, NEW(arena, struct manifest_field, .name = "key"));
	PUSH(arena, shape->stages, NEW(arena, struct manifest_stage, .name = "stage"));
	for (int mark = 0; mark < MARKS; mark++)
		PUSH(arena, shape->stage_of_mark, 0);
	for (int i = 0; i < CAUSES; i++) {
		struct manifest_cause *cause = NEW(arena, struct manifest_cause, names[i], names[i],
						   names[i], .marks = random_below(1 << MARKS));

		PUSH(arena, cause->by, 0);
		PUSH(arena, shape->causes, cause);
	}
	return shape;
}

static void tell(struct episodes *episodes, const char *cause, int64_t key, int64_t from,
		 int64_t to)
{
	struct episode_subject subject;

	subject_begin(&subject, cause);
	subject_add(&subject, 0, (union flight_value){ key });
	episodes_add(episodes,
		     &(struct episode){ subject.text, "seen", from * TICK_NS, to * TICK_NS });
}

static uint64_t lost_to(delay_list delays, const char *cause)
{
	EACH (delay, delays)
		if (same(delay->cause, cause))
			return delay->lost_ns;
	return 0;
}

static void blame_at_random(struct arena *arena)
{
	const struct manifest_pipeline *shape = random_shape(arena);
	struct episodes episodes = { .budget_bytes = ROOMY_BYTES };
	bool is_held[CAUSES][KEYS][TICKS] = { 0 };
	struct flight flight = { .stamps_ns = { (1 + random_below(40)) * TICK_NS } };
	uint64_t expected_ns[CAUSES] = { 0 };

	for (int64_t left = random_below(40); left; left--) {
		int64_t cause = random_below(CAUSES), key = random_below(KEYS);
		int64_t from = 1 + random_below(TICKS - 30), to = from + random_below(30);

		tell(&episodes, names[cause], key, from, to);
		for (int64_t tick = from; tick < to; tick++)
			is_held[cause][key][tick] = true;
	}
	for (uint64_t mark = 1, tick = flight.stamps_ns[0] / TICK_NS; mark < MARKS; mark++) {
		uint64_t end = mark + 1 == MARKS ? TICKS : tick + random_below(40);

		if (mark + 1 < MARKS && one_in(4))
			continue;
		flight.stamps_ns[mark] = end * TICK_NS;
		for (; tick < end; tick++) {
			size_t cause = 0;

			while (cause < CAUSES && !(is_held[cause][0][tick] &&
						   shape->causes.items[cause]->marks >> mark & 1))
				cause++;
			if (cause < CAUSES)
				expected_ns[cause] += TICK_NS;
		}
	}

	struct inquest inquest = { 0 };
	delay_list delays = inquest_hold(&inquest, shape, &flight, &episodes);

	for (size_t cause = 0; cause < CAUSES; cause++)
		assert_int_equal(lost_to(delays, names[cause]), expected_ns[cause]);
	episodes_free(&episodes);
}

static void each_moment_goes_to_the_first_cause_that_covers_it(void **state)
{
	(void)state;
	play_rounds(3000, blame_at_random);
}

static uint64_t lost_by_flight(const struct episodes *episodes, int64_t key, int64_t from,
			       int64_t to)
{
	struct arena *arena = arena_new();
	struct manifest_pipeline *shape = random_shape(arena);
	struct flight flight = { .stamps_ns = { from * TICK_NS, to * TICK_NS },
				 .fields = { { key } } };
	struct inquest inquest = { 0 };

	shape->causes.items[0]->marks = 2;

	uint64_t lost_ns = lost_to(inquest_hold(&inquest, shape, &flight, episodes), names[0]);

	arena_free(arena);
	return lost_ns / TICK_NS;
}

static void flight_that_got_through_an_episode_was_not_held_by_it(void **state)
{
	struct episodes episodes = { .budget_bytes = ROOMY_BYTES };

	(void)state;
	tell(&episodes, names[0], 0, 10, 50);
	assert_int_equal(lost_by_flight(&episodes, 0, 20, 49), 0);
	assert_int_equal(lost_by_flight(&episodes, 0, 20, 50), 30);

	/* One that was open says that nothing got through. */
	tell(&episodes, names[0], 0, 100, 0);
	tell(&episodes, names[0], 0, 0, 150);
	assert_int_equal(lost_by_flight(&episodes, 0, 120, 149), 29);
	episodes_free(&episodes);
}

static void flood_of_episodes_leaves_the_latest_and_the_open_ones(void **state)
{
	struct episodes episodes = { .budget_bytes = ROOMY_BYTES };
	const int64_t last = 100000;

	(void)state;
	tell(&episodes, names[0], -1, 1, 0);
	for (int64_t i = 1; i <= last; i++) {
		tell(&episodes, names[0], i, 10 * i, 10 * i + 5);
		assert_in_range(episodes.bytes, 1, ROOMY_BYTES);
	}
	assert_int_equal(lost_by_flight(&episodes, last - 500, 1, 10 * last), 5);
	assert_int_equal(lost_by_flight(&episodes, -1, 1, 11), 10);
	episodes_free(&episodes);
}

/* Of so many flights in a group of 1 s, beside another group of 9 s. */
static bool is_shown(uint64_t flights, uint64_t each_ns, bool has_failed)
{
	struct arena *arena = arena_new();
	const struct manifest_field field = { .name = "size" };
	struct report_profile profile = { .pipeline = "made_up" };
	struct report report = { 0 };
	struct report_delay delay = { "cause", "words", "stage", "seen", .lost_ns = each_ns };
	struct blamed_flight flight = { .total_ns = each_ns, .is_failed = has_failed };

	for (int64_t size = 0; size < 2; size++) {
		struct report_group *group = NEW(arena, struct report_group,
						 .total.sum_ns = size ? 9000000000 : 1000000000);

		PUSH(arena, group->by,
		     flight_field_report(arena, &field, (union flight_value){ size }));
		PUSH(arena, profile.groups, group);
	}
	PUSH(arena, flight.delays, &delay);
	blamed_flight_add_field(&flight, &field, (union flight_value){ 0 });
	for (; flights; flights--)
		findings_add_flight(arena, &profile.findings, &flight);
	PUSH(arena, report.profiles, &profile);
	findings_choose(arena, &report);
	arena_free(arena);
	return report.findings.count;
}

static void finding_is_shown_for_its_share_a_stall_or_a_failure(void **state)
{
	(void)state;
	assert_true(is_shown(8, 62500000, false));
	assert_false(is_shown(8, 62499999, false));
	assert_true(is_shown(10, 20000000, false));
	assert_false(is_shown(10, 19999999, false));
	assert_true(is_shown(1, 100000000, false));
	assert_false(is_shown(1, 99999999, false));
	assert_true(is_shown(1, 1000, true));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RANDOM_TEST(each_moment_goes_to_the_first_cause_that_covers_it),
		cmocka_unit_test(flight_that_got_through_an_episode_was_not_held_by_it),
		cmocka_unit_test(flood_of_episodes_leaves_the_latest_and_the_open_ones),
		cmocka_unit_test(finding_is_shown_for_its_share_a_stall_or_a_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
