/* Who waited behind whom, on made-up devices whose queues are known. Host 0 is the quiet one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/analysis/summary.h"
#include "runtime/base/clock.h"
#include "runtime/report/neighbours.h"
#include "testsuite/unit/rounds.h"
#include "testsuite/unit/traffic.h"

/* Last, since its fail() is a macro. */
#include <cmocka.h>

struct account {
	struct truth truth;
	const struct report *report;
	const struct report_resource *device; /* or NULL */
};

static struct run *last_run;

/* A neighbour at depth 32 comes and goes, on a device that serves one flight at a time. */
static struct traffic crowded_traffic(void)
{
	static const double jitters[] = { 0.05, 0.2, 1 };
	struct traffic traffic = usual_traffic(random_below(INT32_MAX), 12000);

	traffic.host_count = 2;
	traffic.channels = 1;
	traffic.jitter = PICK(jitters);
	traffic.declares_sharing = traffic.keeps_visits = true;
	traffic.hosts[0].offset_ns = random_below(1000 * NS_PER_SECOND);
	traffic.hosts[1].offset_ns = -random_below(1000 * NS_PER_SECOND);
	traffic.hosts[1].depth = 32;
	traffic.hosts[1].burst_ns = 40 * NS_PER_MS;
	return traffic;
}

/* `withheld` has a bit for each host whose recording is not given. */
static struct account ask(struct arena *arena, const struct traffic *traffic, unsigned int withheld,
			  struct query query)
{
	struct error error = { 0 };
	struct account account = { 0 };
	struct summary summary;
	name_list paths = { 0 };

	assert_true(traffic_record(arena, traffic, "", &account.truth, &error));
	EACH (path, account.truth.paths)
		if (!(withheld >> path_index & 1))
			PUSH(arena, paths, path);
	run_close(last_run);
	last_run = run_open(arena, paths, false, &error);
	assert_non_null(last_run);
	query.wants_neighbours = true;
	query.most_groups = 8;
	assert_true(summarize(arena, last_run, &query, false, &summary, &error));
	account.report = summary.report;
	assert_in_range(summary.report->resources.count, 0, 1);
	EACH (resource, summary.report->resources)
		account.device = resource;
	return account;
}

static struct account account_of(struct arena *arena, const struct traffic *traffic)
{
	return ask(arena, traffic, 0, (struct query){ 0 });
}

static const struct report_host *host_named(const struct account *account, const char *name)
{
	assert_non_null(account->device);
	EACH (host, account->device->hosts)
		if (same(host->name, name))
			return host;
	fail_msg("there is no host '%s'", name);
	abort();
}

static struct report_neighbour behind(const struct account *account, const char *name,
				      const char *other)
{
	EACH (neighbour, host_named(account, name)->neighbours)
		if (same(neighbour->host->name, other))
			return *neighbour;
	return (struct report_neighbour){ 0 };
}

static void expect_slowed(const struct account *account, const char *name, const char *by)
{
	const struct report_host *host = host_named(account, name);

	assert_int_equal(host->harm, HARM_SLOWED);
	assert_string_equal(chief_neighbour(host)->host->name, by);
}

static void expect_none_slowed(const struct account *account)
{
	assert_non_null(account->device);
	EACH (host, account->device->hosts)
		assert_int_not_equal(host->harm, HARM_SLOWED);
}

static void expect_words(struct arena *arena, const struct account *account, const char *words)
{
	name_list sentences = neighbours_sentences(arena, account->report, 2);

	assert_true(sentences.count > 0);
	if (!strstr(sentences.items[0], words))
		fail_msg("'%s' is not in: %s", words, sentences.items[0]);
}

static uint64_t queued_ns_of(const struct truth *truth, size_t host)
{
	uint64_t sum_ns = 0;

	EACH (visit, truth->visits)
		sum_ns += visit->host == host ? visit->queued_ns : 0;
	return sum_ns;
}

/* The definition, followed to the letter for each moment at which one leaves. */
struct model {
	uint64_t count, stay_ns, ahead[MOST_MACHINES], behind_ns[MOST_MACHINES];
};

static bool is_ahead(const struct visit *other, const struct visit *own)
{
	return other->from_ns < own->from_ns && other->to_ns > own->from_ns;
}

static struct model model_of(const struct truth *truth, size_t host)
{
	struct model model = { 0 };

	EACH (own, truth->visits) {
		if (own->host != host)
			continue;
		model.count++;
		model.stay_ns += own->to_ns - own->from_ns;
		EACH (other, truth->visits) {
			uint64_t since_ns = own->from_ns;

			if (!is_ahead(other, own))
				continue;
			model.ahead[other->host]++;
			EACH (third, truth->visits)
				if (is_ahead(third, own) && third->to_ns < other->to_ns &&
				    third->to_ns > since_ns)
					since_ns = third->to_ns;
			if (other->to_ns <= own->to_ns)
				model.behind_ns[other->host] += other->to_ns - since_ns;
		}
	}
	return model;
}

/* Two flights may come or go in the same nanosecond, and the model does not say which is first. */
static void expect_near(double value, double wanted, double part)
{
	if (value < wanted * (1 - part) || value > wanted * (1 + part))
		fail_msg("%g is not within %g of %g", value, part, wanted);
}

static void play_model(struct arena *arena)
{
	static const char *const names[] = { "host0", "host1", "host2" };
	struct traffic traffic = crowded_traffic();

	traffic.flights = 1500;
	traffic.host_count = 3;
	traffic.channels = random_below(4);
	traffic.write_share = 0.3;
	traffic.hosts[1].depth = 6;
	traffic.hosts[1].burst_ns = 5 * NS_PER_MS;
	traffic.hosts[2].depth = 2;
	traffic.hosts[2].device_ns = 200000;

	struct account account = account_of(arena, &traffic);

	for (size_t i = 0; i < 3; i++) {
		struct model model = model_of(&account.truth, i);

		assert_int_equal(host_named(&account, names[i])->count, model.count);
		assert_int_equal(host_named(&account, names[i])->stay_ns, model.stay_ns);
		for (size_t j = 0; j < 3; j++) {
			struct report_neighbour found = behind(&account, names[i], names[j]);

			expect_near(found.ahead * (double)model.count, (double)model.ahead[j],
				    0.01);
			expect_near((double)found.behind_ns, (double)model.behind_ns[j], 0.01);
		}
	}
}

static void play_noisy_neighbour(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();
	struct account account = account_of(arena, &traffic);
	struct report_neighbour noisy = behind(&account, "host0", "host1");

	expect_slowed(&account, "host0", "host1");
	expect_words(arena, &account, "host0 was slowed down by host1 on nqn=");
	assert_int_not_equal(host_named(&account, "host1")->harm, HARM_SLOWED);
	assert_int_equal(behind(&account, "host0", "host0").behind_ns, 0);
	expect_near((double)noisy.behind_ns, (double)queued_ns_of(&account.truth, 0), 0.001);
	expect_near((double)noisy.lost_ns, (double)noisy.behind_ns, 0.1);
}

/* The one with most flights ahead is not the one that takes the device's time. */
static void play_large_flights(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();

	traffic.host_count = 3;
	traffic.hosts[1].depth = 4;
	traffic.hosts[1].device_ns = 1000;
	traffic.hosts[2].device_ns = 2 * NS_PER_MS;
	traffic.hosts[2].burst_ns = 40 * NS_PER_MS;

	struct account account = account_of(arena, &traffic);

	expect_slowed(&account, "host0", "host2");
	assert_true(behind(&account, "host0", "host1").ahead >
		    behind(&account, "host0", "host2").ahead);
}

static void play_parallel_device(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();

	traffic.channels = 0;
	traffic.leg_ns[LEG_DEVICE] = NS_PER_MS;

	struct account account = account_of(arena, &traffic);
	const struct report_host *quiet = host_named(&account, "host0");

	assert_true(behind(&account, "host0", "host1").behind_ns > quiet->stay_ns / 4);
	assert_int_equal(quiet->harm, HARM_NONE);
	expect_none_slowed(&account);
	expect_words(arena, &account, "none was slowed down");
}

static void play_any_idle_device(struct arena *arena)
{
	static const uint64_t lengths[] = { 600, 3000, 12000 };
	struct traffic traffic = crowded_traffic();

	traffic.flights = PICK(lengths);
	traffic.host_count = 2 + random_below(3);
	traffic.channels = 0;
	traffic.jitter = one_in(2) ? 3 : traffic.jitter;
	traffic.write_share = 0.3;
	traffic.declares_sharing = one_in(2);
	traffic.targets[0].sample = one_in(3) ? 4 : 1;
	for (size_t i = 0; i < traffic.host_count; i++) {
		traffic.hosts[i].depth = 1 << random_below(5);
		traffic.hosts[i].device_ns = 20000 << random_below(5);
		traffic.hosts[i].burst_ns = i ? random_below(3) * NS_PER_MS : 0;
	}

	struct account account = account_of(arena, &traffic);

	if (account.device)
		expect_none_slowed(&account);
}

/* Most flights are in the network, until the device stops and they all gather there. */
static void play_stalls(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();

	traffic.flights = 30000;
	traffic.channels = 0;
	traffic.leg_ns[LEG_NETWORK] = 400000;
	traffic.hosts[0].depth = 4;
	traffic.hosts[1].burst_ns = 0;
	traffic.stall_every_ns = 30 * NS_PER_MS;
	traffic.stall_ns = 10 * NS_PER_MS;

	struct account account = account_of(arena, &traffic);

	expect_none_slowed(&account);
}

/* With no quiet moment, one device that is full looks like another that is merely slow. */
static void play_steady_crowd(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();

	traffic.hosts[0].depth = 16;
	traffic.hosts[1].burst_ns = 0;
	traffic.targets[0].from = 0.2;

	struct account account = account_of(arena, &traffic);

	assert_int_equal(host_named(&account, "host0")->harm, HARM_UNKNOWN);
	expect_near(behind(&account, "host0", "host1").ahead, 32, 0.05);
	expect_words(arena, &account, "cannot show whether");
}

/* The light host is more often there while it waits for the heavy one, but is not to blame. */
static void play_own_queue(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();

	traffic.hosts[1].burst_ns = 3 * NS_PER_MS;

	struct account account = account_of(arena, &traffic);

	assert_int_not_equal(host_named(&account, "host1")->harm, HARM_SLOWED);
	assert_true(behind(&account, "host1", "host1").behind_ns >
		    10 * behind(&account, "host1", "host0").behind_ns);
}

static void play_unrecorded_neighbour(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();
	struct account account = ask(arena, &traffic, 1 << 1, (struct query){ 0 });

	expect_slowed(&account, "host0", "controller=2");
	assert_null(host_named(&account, "controller=2")->path);

	traffic.declares_sharing = false;
	account = ask(arena, &traffic, 1 << 1, (struct query){ 0 });
	expect_slowed(&account, "host0", "unrecorded hosts");
	expect_words(arena, &account, "on target0:");
}

static void play_target_alone(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();
	struct query query = { true, .by = { (const char *[]){ "controller" }, 1 } };
	struct account account = ask(arena, &traffic, 3, query);

	expect_slowed(&account, "controller=1", "controller=2");
	assert_null(ask(arena, &traffic, 3, (struct query){ 0 }).device);
}

static void play_clones(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();

	traffic.are_hosts_alike = true;
	traffic.hosts[0].name = traffic.hosts[1].name = "localhost";
	traffic.hosts[0].boot_id = "first";
	traffic.hosts[1].boot_id = "second";

	struct query query = { true, .by = { (const char *[]){ "machine" }, 1 } };
	struct account account = ask(arena, &traffic, 0, query);

	expect_slowed(&account, "localhost (host0.ntr)", "localhost (host1.ntr)");
	assert_int_equal(account.report->profiles.items[0]->groups.count, 2);
}

/* What the host left out of its recording is still its own. */
static void play_sampled_host(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();

	traffic.hosts[1].sample = 8;

	struct account account = account_of(arena, &traffic);

	assert_int_equal(account.device->hosts.count, 2);
	expect_slowed(&account, "host0", "host1");

	/* Where nothing says whose they are, nobody is blamed for them. */
	traffic.declares_sharing = false;
	account = ask(arena, &traffic, 1 << 0, (struct query){ 0 });
	assert_null(account.device);
}

static void play_sampled_target(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();

	traffic.flights = 40000;
	traffic.hosts[0].depth = 4;

	struct account account = account_of(arena, &traffic);
	struct report_neighbour all = behind(&account, "host0", "host1");
	double share = (double)all.behind_ns / (double)host_named(&account, "host0")->stay_ns;

	traffic.hosts[0].sample = traffic.hosts[1].sample = traffic.targets[0].sample = 4;
	traffic.targets[0].slower_than_ns = NS_PER_MS;
	account = account_of(arena, &traffic);
	expect_slowed(&account, "host0", "host1");
	expect_words(arena, &account, "found about");
	expect_near(behind(&account, "host0", "host1").ahead, all.ahead, 0.15);
	assert_true((double)behind(&account, "host0", "host1").behind_ns <
		    1.1 * share * (double)host_named(&account, "host0")->stay_ns);

	/* A sample has moments that only seem quiet, so it acquits nobody. */
	traffic.hosts[1].burst_ns = 0;
	traffic.hosts[1].depth = 8;
	account = account_of(arena, &traffic);
	assert_int_equal(host_named(&account, "host0")->harm, HARM_UNKNOWN);
}

/* The neighbour is silent for the first 40 ms. */
static void play_window(struct arena *arena)
{
	struct traffic traffic = crowded_traffic();
	struct account account = ask(arena, &traffic, 0, (struct query){ .to = "35ms" });

	assert_null(account.device);
	account = ask(arena, &traffic, 0, (struct query){ .from = "45ms", .to = "75ms" });
	expect_near(behind(&account, "host0", "host1").ahead, 31, 0.05);
}

#define PROPERTY_OF_RUNS(name, rounds, play)                                                       \
	static void name##_round(struct arena *arena)                                              \
	{                                                                                          \
		last_run = NULL;                                                                   \
		play(arena);                                                                       \
		run_close(last_run);                                                               \
	}                                                                                          \
	static void name(void **state)                                                             \
	{                                                                                          \
		(void)state;                                                                       \
		play_rounds(rounds, name##_round);                                                 \
	}

PROPERTY_OF_RUNS(the_figures_follow_their_definition, 5, play_model)
PROPERTY_OF_RUNS(a_noisy_neighbour_is_blamed_for_the_time_in_the_queue, 4, play_noisy_neighbour)
PROPERTY_OF_RUNS(blame_goes_by_time_and_not_by_count, 3, play_large_flights)
PROPERTY_OF_RUNS(overlap_on_a_parallel_device_is_no_harm, 4, play_parallel_device)
PROPERTY_OF_RUNS(no_idle_device_has_a_noisy_neighbour, 20, play_any_idle_device)
PROPERTY_OF_RUNS(a_crowd_that_a_stall_gathers_is_not_blamed, 3, play_stalls)
PROPERTY_OF_RUNS(a_steady_crowd_gets_no_verdict, 3, play_steady_crowd)
PROPERTY_OF_RUNS(a_hosts_own_queue_is_its_own_fault, 3, play_own_queue)
PROPERTY_OF_RUNS(a_neighbour_need_not_be_recorded, 2, play_unrecorded_neighbour)
PROPERTY_OF_RUNS(the_target_alone_can_tell, 2, play_target_alone)
PROPERTY_OF_RUNS(clones_have_accounts_of_their_own, 2, play_clones)
PROPERTY_OF_RUNS(a_host_answers_for_what_it_did_not_sample, 2, play_sampled_host)
PROPERTY_OF_RUNS(a_sample_gives_estimates_and_no_acquittal, 2, play_sampled_target)
PROPERTY_OF_RUNS(a_window_has_only_its_own_time, 2, play_window)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		RANDOM_TEST(the_figures_follow_their_definition),
		RANDOM_TEST(a_noisy_neighbour_is_blamed_for_the_time_in_the_queue),
		RANDOM_TEST(blame_goes_by_time_and_not_by_count),
		RANDOM_TEST(overlap_on_a_parallel_device_is_no_harm),
		RANDOM_TEST(no_idle_device_has_a_noisy_neighbour),
		RANDOM_TEST(a_crowd_that_a_stall_gathers_is_not_blamed),
		RANDOM_TEST(a_steady_crowd_gets_no_verdict),
		RANDOM_TEST(a_hosts_own_queue_is_its_own_fault),
		RANDOM_TEST(a_neighbour_need_not_be_recorded),
		RANDOM_TEST(the_target_alone_can_tell),
		RANDOM_TEST(clones_have_accounts_of_their_own),
		RANDOM_TEST(a_host_answers_for_what_it_did_not_sample),
		RANDOM_TEST(a_sample_gives_estimates_and_no_acquittal),
		RANDOM_TEST(a_window_has_only_its_own_time),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
