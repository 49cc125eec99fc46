/* The join, on made-up recordings whose true pairs are known. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/analysis/run.h"
#include "runtime/base/clock.h"
#include "testsuite/unit/rounds.h"
#include "testsuite/unit/traffic.h"

/* Last, since its fail() is a macro. */
#include <cmocka.h>

struct outcome {
	struct view *view;
	size_t serial, other_serial;
	uint64_t pairs, right, overlapped;
	uint64_t fates[FATES]; /* of what the hosts sampled */
};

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

static bool check_pairing(void *context, const struct pairing *pairing)
{
	struct outcome *outcome = context;
	const struct journey *journey = view_journey(outcome->view, pairing);

	assert_string_equal(pairing->end->shape->name, "host");
	check_sums(outcome->view, journey);
	outcome->fates[pairing->fate] += pairing->flight->flags & FLIGHT_SAMPLED;
	if (!pairing->partner)
		return true;
	assert_int_equal(journey->fields[outcome->serial].number,
			 journey->fields[outcome->other_serial].number);
	outcome->right += journey->is_sampled && !partner_would_skew(pairing);
	outcome->overlapped += journey->is_overlapped;
	if (journey->is_overlapped)
		assert_int_equal(journey->rows_ns[outcome->view->network], 0);
	return true;
}

/* No pair may be wrong, whatever the traffic. The files come in any order. */
static struct outcome join(struct arena *arena, const struct traffic *traffic)
{
	struct error error = { 0 };
	struct truth truth;

	round_script(arena_printf(
		arena, "%llu flights, depth %zu, identities %d, network %llu ns, jitter %g",
		(unsigned long long)traffic->flights, traffic->depth, traffic->identities,
		(unsigned long long)traffic->leg_ns[LEG_NETWORK], traffic->jitter));
	assert_true(traffic_record(arena, traffic, "", &truth, &error));
	for (size_t i = 1; i < truth.paths.count; i++) {
		const char **other = &truth.paths.items[random_below((int64_t)i + 1)],
			   *moved = *other;

		*other = truth.paths.items[i];
		truth.paths.items[i] = moved;
	}

	struct run *run = run_open(arena, truth.paths, false, &error);

	assert_non_null(run);

	struct outcome outcome = { view_new(arena, run->leads), .pairs = truth.pairs };

	outcome.serial = view_field(outcome.view, "serial");
	outcome.other_serial = view_field(outcome.view, "other_serial");
	EACH (end, run->leads)
		assert_true(join_end(arena, end, check_pairing, &outcome, &error));
	run_close(run);
	return outcome;
}

static struct outcome join_nearly_all(struct arena *arena, const struct traffic *traffic)
{
	struct outcome outcome = join(arena, traffic);

	assert_true(outcome.pairs > 0);
	assert_in_range(outcome.right, outcome.pairs - outcome.pairs / 100, outcome.pairs);
	return outcome;
}

static struct traffic any_traffic(uint64_t flights)
{
	static const size_t depths[] = { 1, 1, 4, 32 };
	static const uint64_t times_ns[] = { 5000, 20000, 300000, 10 * NS_PER_MS };
	static const double jitters[] = { 0.01, 0.1, 0.5 };
	struct traffic traffic = usual_traffic(random_below(INT32_MAX), flights);

	traffic.depth = PICK(depths);
	traffic.identities = random_below(SAME_ID + 1);
	traffic.leg_ns[LEG_NETWORK] = PICK(times_ns);
	traffic.leg_ns[LEG_DEVICE] = 2 * PICK(times_ns);
	traffic.jitter = PICK(jitters);
	traffic.write_share = one_in(3) ? 0.3 : 0;
	for (size_t i = 0; i < 2 * (size_t)MOST_MACHINES; i++) {
		struct machine *machine = &(i % 2 ? traffic.hosts : traffic.targets)[i / 2];

		machine->offset_ns = random_below(100000 * NS_PER_SECOND) - 50000 * NS_PER_SECOND;
		machine->drift_ppm = (double)random_below(601) - 300;
	}
	return traffic;
}

static void play_clocks(struct arena *arena)
{
	struct traffic traffic = any_traffic(5000);

	if (traffic.identities != SAME_ID && one_in(2))
		traffic.flights = 300 * traffic.depth;
	join_nearly_all(arena, &traffic);
}

static void play_losses(struct arena *arena)
{
	struct traffic traffic = any_traffic(8000);

	traffic.hosts[0].loss = (double)random_below(10) / 100;
	traffic.targets[0].loss = (double)random_below(10) / 100;
	traffic.hosts[0].blackout_every = one_in(2) ? 3100 : 0;
	traffic.targets[0].blackout_every = one_in(2) ? 2700 : 0;
	join_nearly_all(arena, &traffic);
}

static void play_partial_overlap(struct arena *arena)
{
	struct traffic traffic = any_traffic(8000);
	struct machine *late = one_in(2) ? traffic.hosts : traffic.targets;
	struct machine *early = one_in(2) ? traffic.hosts : traffic.targets;

	late->from = (double)(1 + random_below(40)) / 100;
	early->to = (double)(60 + random_below(40)) / 100;

	struct outcome outcome = join_nearly_all(arena, &traffic);

	assert_in_range(outcome.fates[FATE_NO_PARTNER] + outcome.fates[FATE_AMBIGUOUS], 0,
			outcome.pairs / 100 + 2 * traffic.depth);
}

static void play_no_overlap(struct arena *arena)
{
	struct traffic traffic = any_traffic(one_in(2) ? 400 : 3000);
	bool is_host_first = one_in(2);

	(is_host_first ? traffic.hosts : traffic.targets)->to = 0.4;
	(is_host_first ? traffic.targets : traffic.hosts)->from = 0.6;
	assert_int_equal(join(arena, &traffic).fates[FATE_MATCHED], 0);
}

static bool count_matched(void *matched, const struct pairing *pairing)
{
	*(uint64_t *)matched += pairing->fate == FATE_MATCHED;
	return true;
}

static uint64_t matched_between(struct arena *arena, const char *host, const char *target)
{
	struct error error = { 0 };
	struct run *run =
		run_open(arena, (name_list){ (const char *[]){ host, target }, 2 }, false, &error);
	uint64_t matched = 0;

	assert_non_null(run);
	EACH (end, run->leads)
		assert_true(join_end(arena, end, count_matched, &matched, &error));
	run_close(run);
	return matched;
}

/* Both have the same blocks in the same order, and by the wall clocks no two files overlap. */
static void run_twice(struct arena *arena, struct traffic traffic)
{
	struct error error = { 0 };
	struct truth truth;

	traffic.identities = RANDOM_BLOCKS;
	traffic.hosts[0].offset_ns = 0;
	traffic.targets[0].offset_ns = 36000 * NS_PER_SECOND;
	traffic.timing_seed = 2 * traffic.seed + 1;
	assert_true(traffic_record(arena, &traffic, "first_", &truth, &error));
	traffic.timing_seed++;
	assert_true(traffic_record(arena, &traffic, "second_", &truth, &error));
	assert_int_equal(matched_between(arena, "first_host0.ntr", "second_target0.ntr"), 0);
	assert_in_range(matched_between(arena, "first_host0.ntr", "first_target0.ntr"),
			truth.pairs - truth.pairs / 100, truth.pairs);
}

static void play_replay(struct arena *arena)
{
	static const uint64_t lengths[] = { 400, 1500, 4000 };
	struct traffic traffic = any_traffic(PICK(lengths));

	traffic.depth = 1;
	if (one_in(2)) {
		traffic.pace_ns = 20 * (traffic.leg_ns[LEG_NETWORK] + traffic.leg_ns[LEG_DEVICE]);
	} else if (one_in(3)) {
		traffic.pause_every = 7;
		traffic.pause_ns = 30 * NS_PER_MS;
	}
	run_twice(arena, traffic);
}

/* The tags keep their order, and the pauses are a pattern that both runs share. */
static void play_deep_replay(struct arena *arena)
{
	struct traffic traffic = usual_traffic(random_below(INT32_MAX), 2000);

	traffic.depth = 4;
	traffic.leg_ns[LEG_NETWORK] = NS_PER_MS;
	traffic.jitter = 0.01;
	traffic.write_share = 0.3;
	traffic.pause_every = 7;
	traffic.pause_ns = 3 * NS_PER_MS;
	run_twice(arena, traffic);
}

/* A dozen even flights prove nothing by their times, and need not where the wall clocks agree. */
static void play_few_flights(struct arena *arena)
{
	struct traffic traffic = usual_traffic(random_below(INT32_MAX), 12);

	traffic.targets[0].offset_ns = 0;
	assert_int_equal(join(arena, &traffic).right, 12);
}

static void play_pauses(struct arena *arena)
{
	struct traffic traffic = any_traffic(8000);

	traffic.pause_every = 1000 + random_below(2000);
	traffic.pause_ns = (1 + random_below(30)) * NS_PER_SECOND;
	traffic.slow_every = 1700;
	traffic.slow_ns = (1 + random_below(2000)) * NS_PER_MS;
	traffic.slow_leg = random_below(LEGS);
	traffic.hosts[0].loss = traffic.targets[0].loss = one_in(2) ? 0.02 : 0;
	join_nearly_all(arena, &traffic);
}

/* The bounds then loosen by about one flight, so that a wrong guess can slip onto the truth. */
static void play_early_stall(struct arena *arena)
{
	struct traffic traffic = usual_traffic(random_below(INT32_MAX), 3000);

	traffic.identities = SAME_ID;
	traffic.slow_every = 3000;
	traffic.slow_ns = (20 + random_below(300)) * NS_PER_MS;
	traffic.slow_leg = random_below(LEGS);
	join_nearly_all(arena, &traffic);
}

static void play_many_machines(struct arena *arena)
{
	struct traffic traffic = any_traffic(12000);

	traffic.host_count = 1 + random_below(3);
	traffic.target_count = 1 + random_below(3);
	traffic.hosts[0].from = one_in(2) ? 0.3 : 0;
	join_nearly_all(arena, &traffic);
}

/* Clones: one name, and the same queues, command ids and blocks, but each its own clock. */
static void play_clones(struct arena *arena)
{
	static const char *const boots[] = { "first", "second", "third" };
	struct traffic traffic = any_traffic(12000);

	traffic.host_count = 2 + random_below(2);
	for (size_t i = 0; i < ARRAY_SIZE(boots); i++) {
		traffic.hosts[i].name = "localhost";
		traffic.hosts[i].boot_id = boots[i];
	}
	traffic.targets[0].name = "localhost";
	join_nearly_all(arena, &traffic);
}

/* Not even the controller differs, so a flight may have another host's for a second candidate. */
static void play_alike_hosts(struct arena *arena)
{
	struct traffic traffic = any_traffic(3000);

	traffic.host_count = 2;
	traffic.are_hosts_alike = true;
	if (traffic.identities <= FEW_BLOCKS)
		join_nearly_all(arena, &traffic);
	else
		join(arena, &traffic);
}

/* The target has hundreds of flights for each of the quiet host's, so its window moves often. */
static void play_quiet_host(struct arena *arena)
{
	struct traffic traffic = any_traffic(300000);

	traffic.identities = one_in(2) ? RANDOM_BLOCKS : SAME_BLOCK;
	traffic.host_count = 2;
	traffic.hosts[0].depth = 1;
	traffic.hosts[1].depth = 128;
	traffic.hosts[1].to = 1e-9;
	join_nearly_all(arena, &traffic);
}

static void play_samples(struct arena *arena)
{
	static const int64_t samples[] = { 1, 2, 3, 8 };
	struct traffic traffic = any_traffic(20000);

	traffic.identities = one_in(2) ? RANDOM_BLOCKS : SAME_BLOCK;
	traffic.depth = 32;
	traffic.hosts[0].sample = PICK(samples);
	traffic.targets[0].sample = PICK(samples);

	struct outcome outcome = join_nearly_all(arena, &traffic);

	assert_int_equal(outcome.fates[FATE_NO_PARTNER], 0);
}

static void play_overlapped(struct arena *arena)
{
	struct traffic traffic = any_traffic(4000);

	traffic.overlap_share = 0.05;
	traffic.jitter = 0.1;
	assert_in_range(join_nearly_all(arena, &traffic).overlapped, 140, 260);
}

/* Long enough for the window to move, and for drift to pass many flights. */
static void play_long_run(struct arena *arena)
{
	struct traffic traffic = any_traffic(400000);

	traffic.identities = SAME_BLOCK;
	traffic.targets[0].from = one_in(2) ? 0.4 : 0;
	traffic.hosts[0].loss = 0.01;
	join_nearly_all(arena, &traffic);
}

static void play_clockwork(struct arena *arena)
{
	struct traffic traffic = any_traffic(3000);

	traffic.identities = one_in(2) ? SAME_BLOCK : SAME_ID;
	traffic.jitter = traffic.write_share = 0;
	assert_int_equal(join(arena, &traffic).fates[FATE_AMBIGUOUS], 3000);

	/* On one machine there is no offset to find. */
	traffic.hosts[0] = traffic.targets[0] = (struct machine){ .boot_id = "one" };
	assert_int_equal(join(arena, &traffic).right, 3000);
}

PROPERTY(any_offset_and_drift_are_found, 30, play_clocks)
PROPERTY(losses_make_no_wrong_pair, 20, play_losses)
PROPERTY(recordings_may_overlap_in_part, 15, play_partial_overlap)
PROPERTY(recordings_that_do_not_overlap_have_no_pair, 12, play_no_overlap)
PROPERTY(another_run_of_the_same_job_has_no_pair, 40, play_replay)
PROPERTY(nor_has_another_run_with_several_in_the_air, 10, play_deep_replay)
PROPERTY(a_few_flights_join_if_the_wall_clocks_agree, 10, play_few_flights)
PROPERTY(pauses_and_stalls_do_not_lose_the_offset, 15, play_pauses)
PROPERTY(an_early_stall_misleads_no_fit, 20, play_early_stall)
PROPERTY(many_hosts_and_targets_find_each_other, 8, play_many_machines)
PROPERTY(clones_of_one_host_are_told_apart, 8, play_clones)
PROPERTY(hosts_of_one_identity_make_no_wrong_pair, 4, play_alike_hosts)
PROPERTY(a_quiet_host_is_found_among_a_busy_ones_flights, 1, play_quiet_host)
PROPERTY(different_samples_join_what_both_have, 8, play_samples)
PROPERTY(overlapped_flights_are_counted_and_add_up, 5, play_overlapped)
PROPERTY(a_long_run_stays_in_step, 2, play_long_run)
PROPERTY(traffic_without_a_pattern_is_ambiguous, 3, play_clockwork)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		RANDOM_TEST(any_offset_and_drift_are_found),
		RANDOM_TEST(losses_make_no_wrong_pair),
		RANDOM_TEST(recordings_may_overlap_in_part),
		RANDOM_TEST(recordings_that_do_not_overlap_have_no_pair),
		RANDOM_TEST(another_run_of_the_same_job_has_no_pair),
		RANDOM_TEST(nor_has_another_run_with_several_in_the_air),
		RANDOM_TEST(a_few_flights_join_if_the_wall_clocks_agree),
		RANDOM_TEST(pauses_and_stalls_do_not_lose_the_offset),
		RANDOM_TEST(an_early_stall_misleads_no_fit),
		RANDOM_TEST(many_hosts_and_targets_find_each_other),
		RANDOM_TEST(clones_of_one_host_are_told_apart),
		RANDOM_TEST(hosts_of_one_identity_make_no_wrong_pair),
		RANDOM_TEST(a_quiet_host_is_found_among_a_busy_ones_flights),
		RANDOM_TEST(different_samples_join_what_both_have),
		RANDOM_TEST(overlapped_flights_are_counted_and_add_up),
		RANDOM_TEST(a_long_run_stays_in_step),
		RANDOM_TEST(traffic_without_a_pattern_is_ambiguous),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
