/* The join through a gateway, on made-up recordings in which the replica that was waited for is
 * known. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/analysis/summary.h"
#include "runtime/base/clock.h"
#include "testsuite/unit/mirror.h"
#include "testsuite/unit/rounds.h"

/* Last, since its fail() is a macro. */
#include <cmocka.h>

struct outcome {
	struct view *view;
	uint64_t matched, followed, arrived; /* at the gateway, beyond it, and at a replica */
	uint64_t local, raced, waited_for[REPLICAS], stalled;
	struct report *report;
	const struct report_onward *onward;
};

static union flight_value value_of(const struct outcome *outcome, const struct journey *journey,
				   const char *name)
{
	assert_int_not_equal(view_field(outcome->view, name), NOWHERE);
	return journey->fields[view_field(outcome->view, name)];
}

static uint64_t time_in(const struct outcome *outcome, const struct journey *journey,
			const char *name)
{
	assert_int_not_equal(view_row(outcome->view, name), NOWHERE);
	return journey->rows_ns[view_row(outcome->view, name)];
}

static void check_sums(const struct view *view, const struct journey *journey)
{
	uint64_t left_ns = journey->total_ns;

	for (size_t row = 0; row < view->layout->stages.count; row++) {
		if (journey->rows_ns[row] == REPORT_NO_SAMPLE)
			continue;
		assert_true(journey->rows_ns[row] <= left_ns);
		left_ns -= journey->rows_ns[row];
	}
	assert_int_equal(left_ns, 0);
}

static void check_replica(struct outcome *outcome, const struct journey *journey)
{
	int64_t drive_ns = value_of(outcome, journey, "drive").number;

	outcome->arrived++;
	assert_int_equal(value_of(outcome, journey, "far_serial").number,
			 value_of(outcome, journey, "serial").number);
	assert_int_equal(time_in(outcome, journey, "far_storing"), drive_ns);
	assert_int_equal(time_in(outcome, journey, "far_storing.drive"), drive_ns);
	assert_in_range(time_in(outcome, journey, "onward_network"), 20000, 250000);
	EACH (delay, journey->delays) {
		assert_string_equal(delay->stage, "far_storing");
		assert_in_range(delay->last_ns, delay->first_ns + delay->lost_ns,
				journey->total_ns);
		outcome->stalled += delay->lost_ns == 20 * NS_PER_MS;
	}
}

static bool check_pairing(void *context, const struct pairing *pairing)
{
	struct outcome *outcome = context;
	const struct journey *journey = view_journey(outcome->view, pairing);
	int64_t last = value_of(outcome, journey, "last").number;

	check_sums(outcome->view, journey);
	outcome->matched += pairing->partner != NULL;
	outcome->local += pairing->partner && last == -1;
	if (!pairing->onward)
		return true;
	outcome->followed++;
	assert_int_not_equal(last, -1);
	assert_int_equal(value_of(outcome, journey, "onward_serial").number,
			 value_of(outcome, journey, "serial").number);
	assert_in_range(time_in(outcome, journey, "storing"), 1900, 20000);
	assert_int_equal(time_in(outcome, journey, "storing.drive"), REPORT_NO_SAMPLE);
	outcome->raced += value_of(outcome, journey, "onward_count").number == 2;
	if (last == NTAP_UNKNOWN)
		return true;
	assert_string_equal(value_of(outcome, journey, "onward_nqn").text,
			    last ? "<south>" : "north");
	outcome->waited_for[last]++;
	if (pairing->onward->pairing.partner)
		check_replica(outcome, journey);
	return true;
}

/* Of the first so many recordings, in any order. No flight may be followed wrongly. */
static struct outcome follow(struct arena *arena, const struct mirror *mirror, size_t machines)
{
	struct error error = { 0 };
	struct summary summary;
	name_list paths = { 0 };

	round_script(arena_printf(arena, "%llu flights, depth %zu",
				  (unsigned long long)mirror->flights, mirror->depth));
	assert_true(mirror_record(arena, mirror, &paths, &error));
	paths.count = machines;
	for (size_t i = 1; i < paths.count; i++) {
		const char **other = &paths.items[random_below((int64_t)i + 1)], *moved = *other;

		*other = paths.items[i];
		paths.items[i] = moved;
	}

	struct run *run = run_open(arena, paths, false, &error);

	assert_non_null(run);

	struct outcome outcome = { .view = view_new(arena, run->leads) };

	EACH (end, run->leads)
		if (same(end->shape->name, "host"))
			assert_true(join_end(arena, end, check_pairing, &outcome, &error));
	assert_true(summarize(arena, run, &(struct query){ .most_groups = 8 }, false, &summary,
			      &error));
	outcome.report = summary.report;
	EACH (profile, summary.report->profiles)
		if (same(profile->pipeline, "host"))
			outcome.onward = profile->join->onward;
	run_close(run);
	return outcome;
}

static struct mirror any_mirror(uint64_t flights)
{
	static const size_t depths[] = { 1, 4, 64 };
	static const uint64_t times_ns[] = { 50000, 50000, 2 * NS_PER_MS };
	struct mirror mirror = usual_mirror(random_below(INT32_MAX), flights);

	mirror.depth = PICK(depths);
	mirror.drive_ns[0] = PICK(times_ns);
	mirror.drive_ns[1] = PICK(times_ns);
	mirror.split_share = 0.3;
	mirror.local_share = 0.1;
	for (size_t i = 0; i < MIRROR_MACHINES; i++) {
		mirror.offsets_ns[i] = random_below(100000 * NS_PER_SECOND) - 50000 * NS_PER_SECOND;
		mirror.drifts_ppm[i] = (double)random_below(601) - 300;
	}
	return mirror;
}

static void play_anything(struct arena *arena)
{
	struct mirror mirror = any_mirror(3000);

	mirror.rebuilds = random_below(100);

	struct outcome outcome = follow(arena, &mirror, MIRROR_MACHINES);

	assert_int_equal(outcome.matched, mirror.flights);
	assert_int_equal(outcome.followed, mirror.flights - outcome.local);
	assert_in_range(outcome.arrived, outcome.followed * 99 / 100, outcome.followed);
	assert_int_equal(outcome.report->profiles.count, 1);
	assert_int_equal(outcome.onward->followed, outcome.followed);
	assert_int_equal(outcome.onward->unfollowed, outcome.local);
	assert_int_equal(outcome.onward->unclaimed, mirror.rebuilds);
}

static void play_slow_replica(struct arena *arena)
{
	struct mirror mirror = usual_mirror(random_below(INT32_MAX), 2000);

	mirror.write_share = 1;
	mirror.stall_every = 100;
	mirror.depth = 1;

	struct outcome outcome = follow(arena, &mirror, MIRROR_MACHINES);
	const struct report_server *server = outcome.onward->servers.items[0];

	assert_int_equal(outcome.raced, 2000);
	assert_int_equal(outcome.waited_for[1], 2000);
	assert_int_equal(outcome.stalled, 20);
	assert_int_equal(outcome.onward->servers.count, 1);
	assert_string_equal(server->fields.items[0]->text, "<south>");
	assert_int_equal(server->raced, 2000);
	assert_in_range(server->lag_ns / 2000, 1350000,
			1450000); /* 1 ms, its jitter, and the stalls */
	assert_int_equal(outcome.report->findings.items[0]->lost_ns, 400 * NS_PER_MS);
}

static void play_missing_recordings(struct arena *arena)
{
	struct mirror mirror = any_mirror(2000);
	struct outcome one = follow(arena, &mirror, MIRROR_MACHINES - 1);

	assert_int_equal(one.followed, mirror.flights - one.local);
	assert_int_equal(one.arrived, one.waited_for[0]);

	struct outcome none = follow(arena, &mirror, MIRROR_MACHINES - REPLICAS);

	assert_int_equal(none.followed, one.followed);
	assert_null(none.onward->join);
}

static void play_samples(struct arena *arena)
{
	struct mirror mirror = any_mirror(8000);

	mirror.samples[0] = 10;
	mirror.samples[2] = mirror.samples[3] = 2;

	struct outcome outcome = follow(arena, &mirror, MIRROR_MACHINES);

	assert_in_range(outcome.matched, 600, 1000);
	assert_int_equal(outcome.followed, outcome.matched - outcome.local);
	assert_in_range(outcome.arrived, outcome.followed * 4 / 10, outcome.followed * 6 / 10);
}

static void play_no_gateway(struct arena *arena)
{
	struct mirror mirror = any_mirror(2000);

	mirror.is_unrelated = one_in(2);
	mirror.samples[1] = mirror.is_unrelated ? 1 : 2;

	struct outcome outcome = follow(arena, &mirror, MIRROR_MACHINES);

	assert_int_equal(outcome.followed, 0);
	assert_null(outcome.onward);
	assert_int_equal(outcome.report->profiles.count, 2);
	assert_int_equal(report_has_loss(outcome.report, "sampled_gateway"), !mirror.is_unrelated);
}

/* It has more onward flights than ntap keeps at a time. */
static void play_long_run(struct arena *arena)
{
	struct mirror mirror = any_mirror(100000);
	struct outcome outcome = follow(arena, &mirror, MIRROR_MACHINES);

	assert_int_equal(outcome.followed, mirror.flights - outcome.local);
	assert_int_equal(outcome.onward->unclaimed, 0);
}

PROPERTY(every_io_is_followed_to_the_replica_that_it_waited_for, 12, play_anything)
PROPERTY(a_slow_replica_is_named_with_its_causes, 1, play_slow_replica)
PROPERTY(replicas_need_not_be_recorded, 3, play_missing_recordings)
PROPERTY(the_host_and_the_replicas_may_sample, 3, play_samples)
PROPERTY(an_unrelated_or_sampled_client_keeps_its_own_profile, 6, play_no_gateway)
PROPERTY(a_long_run_stays_in_step, 1, play_long_run)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		RANDOM_TEST(every_io_is_followed_to_the_replica_that_it_waited_for),
		RANDOM_TEST(a_slow_replica_is_named_with_its_causes),
		RANDOM_TEST(replicas_need_not_be_recorded),
		RANDOM_TEST(the_host_and_the_replicas_may_sample),
		RANDOM_TEST(an_unrelated_or_sampled_client_keeps_its_own_profile),
		RANDOM_TEST(a_long_run_stays_in_step),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
