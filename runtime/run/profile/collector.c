#include "runtime/run/profile/collector.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/base/clock.h"
#include "runtime/run/profile/groups.h"
#include "runtime/run/profile/survey.h"

/* Of one span. */
struct account {
	uint64_t counted[NTAP_COUNTERS], timed_out, carried_in;
};

struct pipeline {
	bool runs, has_profile;
	struct flight_table flights;
	struct account accounts[SPANS];
	struct survey *survey;
	uint64_t in_flight; /* at the last report, but for those that were only found */
	uint64_t withdrawn; /* flights that no later start has made up for yet */
};

struct collector {
	struct object *object;
	const struct manifest *manifest;
	const struct collector_settings *settings;
	struct table *counters;
	struct ring_buffer *doorbell; /* NULL if the bundle has none */
	struct pipeline pipelines[NTAP_MAX_PIPELINES];
	struct groups *profiles[NTAP_MAX_PROFILES]; /* NULL for one that does not run */
};

static bool open_tables(struct collector *collector, const struct plan *plan, struct error *error)
{
	const struct manifest *manifest = collector->manifest;
	struct object *object = collector->object;

	if (!manifest->pipelines.count)
		return true;
	collector->counters = object_table(object, "ntap_counters", NO_NUMBER,
					   sizeof(struct ntap_counters), error);
	if (!collector->counters)
		return false;
	EACH (shape, manifest->pipelines) {
		struct pipeline *pipeline = &collector->pipelines[shape_index];

		pipeline->runs = plan->unit_runs[shape->unit];
		if (!pipeline->runs)
			continue;
		if (!flight_table_open(&pipeline->flights, object, shape, shape_index, error))
			return false;
		pipeline->survey =
			survey_new(&pipeline->flights, plan, &collector->settings->load->workload);
	}
	EACH (profile, manifest->profiles) {
		if (!collector->pipelines[profile->pipeline].runs)
			continue;
		collector->pipelines[profile->pipeline].has_profile = true;
		collector->profiles[profile_index] =
			groups_new(object, manifest, profile_index, collector->settings, error);
		if (!collector->profiles[profile_index])
			return false;
	}
	return true;
}

static int ignore_ring(void *context, void *data, size_t size)
{
	(void)context, (void)data, (void)size;
	return 0;
}

static bool open_doorbell(struct collector *collector, struct error *error)
{
	const struct bpf_map *map = object_map(collector->object, "ntap_doorbell", NO_NUMBER);

	if (map)
		collector->doorbell = ring_buffer__new(bpf_map__fd(map), ignore_ring, NULL, NULL);
	return !map || collector->doorbell ||
	       fail(error, "cannot listen to the probes: %s", strerror(errno));
}

struct collector *collector_new(struct object *object, const struct manifest *manifest,
				const struct plan *plan, const struct collector_settings *settings,
				struct error *error)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));

	collector->object = object;
	collector->manifest = manifest;
	collector->settings = settings;
	if (open_tables(collector, plan, error) && open_doorbell(collector, error))
		return collector;
	collector_free(collector);
	return NULL;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	for (size_t i = 0; i < NTAP_MAX_PROFILES; i++)
		groups_free(collector->profiles[i]);
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		survey_free(collector->pipelines[i].survey);
	ring_buffer__free(collector->doorbell);
	free(collector);
}

int collector_descriptor(const struct collector *collector)
{
	return collector && collector->doorbell ? ring_buffer__epoll_fd(collector->doorbell) : -1;
}

bool collector_wants_drain(struct collector *collector)
{
	return collector && collector->doorbell && ring_buffer__consume(collector->doorbell) > 0;
}

void collector_survey(struct collector *collector, struct vm *vm)
{
	for (size_t i = 0; collector && i < NTAP_MAX_PIPELINES; i++) {
		struct pipeline *pipeline = &collector->pipelines[i];
		uint64_t gone = survey_take(pipeline->survey, vm);

		for (size_t span = 0; span < SPANS; span++)
			pipeline->accounts[span].counted[NTAP_MISSED_MARK] += gone;
	}
}

struct process_test {
	bool (*is_over)(void *context, uint64_t process);
	void *context;
	int64_t word;
};

static bool is_of_ended_process(void *context, const u64 *slot)
{
	const struct process_test *test = context;

	return test->is_over(test->context, slot[test->word]);
}

void collector_drop_processes(struct collector *collector,
			      bool (*is_over)(void *context, uint64_t process), void *context)
{
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++) {
		struct pipeline *pipeline = &collector->pipelines[i];
		const struct manifest_pipeline *shape = pipeline->flights.shape;

		if (!shape || !shape->is_per_process)
			continue;

		uint64_t gone = flight_table_drop(
			&pipeline->flights, is_of_ended_process,
			&(struct process_test){ is_over, context, shape->stamps_word - 1 });

		for (size_t span = 0; span < SPANS; span++)
			pipeline->accounts[span].counted[NTAP_MISSED_MARK] += gone;
	}
}

/*
 * A flight that is withdrawn will start again, so one start goes uncounted for it. Which one does
 * not matter, and this way no count ever falls.
 */
static void make_up_for_withdrawn(struct pipeline *pipeline, uint64_t *counted)
{
	uint64_t owed = pipeline->withdrawn + counted[NTAP_WITHDRAWN];
	uint64_t paid = owed < counted[NTAP_STARTED] ? owed : counted[NTAP_STARTED];

	counted[NTAP_STARTED] -= paid;
	pipeline->withdrawn = owed - paid;
}

static void drain_pipeline(struct collector *collector, uint32_t index, uint32_t bank)
{
	struct pipeline *pipeline = &collector->pipelines[index];
	uint32_t cpus = collector->object->config.cpus;
	uint64_t counted[NTAP_COUNTERS] = { 0 };

	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		struct ntap_counters *counters =
			table_at(collector->counters, ntap_counters_index(cpus, index, bank, cpu));

		for (size_t i = 0; i < NTAP_COUNTERS; i++)
			counted[i] += counters->of[i];
		*counters = (struct ntap_counters){ 0 };
	}
	make_up_for_withdrawn(pipeline, counted);

	uint64_t timed_out = flight_table_expire(
		&pipeline->flights, monotonic_ns() - collector->settings->flight_timeout_ns);

	for (size_t span = 0; span < SPANS; span++) {
		for (size_t i = 0; i < NTAP_COUNTERS; i++)
			pipeline->accounts[span].counted[i] += counted[i];
		pipeline->accounts[span].timed_out += timed_out;
	}
}

void collector_drain(struct collector *collector, uint32_t bank)
{
	for (uint32_t i = 0; i < NTAP_MAX_PIPELINES; i++)
		if (collector->pipelines[i].runs)
			drain_pipeline(collector, i, bank);
	for (size_t i = 0; i < NTAP_MAX_PROFILES; i++)
		if (collector->profiles[i])
			groups_drain(collector->profiles[i], bank);
	inquiry_drain(collector->settings->inquiry, bank);
}

static struct report_counts counts_of(const struct account *account, size_t profile)
{
	const uint64_t *counted = account->counted;

	return (struct report_counts){
		.started = counted[NTAP_STARTED],
		.completed = counted[NTAP_COMPLETED],
		.filtered = counted[NTAP_FILTERED + profile],
		.dropped = counted[NTAP_DROPPED],
		.carried_in = account->carried_in + counted[NTAP_REVIVED],
		.revived = counted[NTAP_REVIVED],
		.missed_mark = counted[NTAP_MISSED_MARK],
		.restarted = counted[NTAP_RESTARTED],
		.timed_out = account->timed_out,
		.aborted = counted[NTAP_ABORTED],
		.clamped = counted[NTAP_CLAMPED],
		.untimed = counted[NTAP_UNTIMED],
		.unsampled = counted[NTAP_UNSAMPLED],
	};
}

/* A withdrawn flight is still in flight, and is among those that the survey finds. */
static void report_in_flight(struct pipeline *pipeline, struct waiting_room *room)
{
	struct report_counts *counts = &room->profile->counts;
	uint64_t found = survey_report(pipeline->survey, room);

	waiting_add_table(room, &pipeline->flights, survey_holdup, pipeline->survey);
	pipeline->in_flight = counts->in_flight + pipeline->withdrawn;
	counts->found = found > pipeline->withdrawn ? found - pipeline->withdrawn : 0;
	counts->in_flight = pipeline->in_flight + counts->found;
	counts->carried_in += counts->found;
}

static struct report_profile *report_profile(struct collector *collector, struct arena *arena,
					     enum time_span span, size_t index,
					     struct pipeline *pipeline)
{
	struct report_profile *profile = empty_profile_of(arena, pipeline->flights.shape);
	const struct object *object = collector->object;
	bool is_presampled = object->state->presampled >> (pipeline - collector->pipelines) & 1;

	profile->has_counters = collector->manifest->has_counters;
	if (is_presampled)
		profile->sample = object->config.recorded_sample;
	else if (!pipeline->flights.shape->is_awaited)
		profile->sample = object->config.sample;
	profile->counts = counts_of(&pipeline->accounts[span], index);
	inquiry_report(collector->settings->inquiry, span, index, arena, profile);
	report_in_flight(pipeline, &(struct waiting_room){ pipeline->flights.shape, arena, profile,
							   monotonic_ns(),
							   collector->settings->inquiry, index });
	return profile;
}

/* With no profile to account for its flights, a `done` probe would miss them in silence. */
static void report_unprofiled(const struct pipeline *pipeline, enum time_span span,
			      struct arena *arena, struct report *report)
{
	const struct account *account = &pipeline->accounts[span];
	unsigned long long dropped = account->counted[NTAP_DROPPED];
	unsigned long long incomplete = account->counted[NTAP_MISSED_MARK] +
					account->counted[NTAP_RESTARTED] + account->timed_out;

	if (!dropped && !incomplete)
		return;

	const char *name = pipeline->flights.shape->name;
	const char *message = arena_printf(
		arena,
		"%s: %s missed %llu incomplete and %llu dropped flights. "
		"'profile %s' shows why.",
		name,
		pipeline->flights.shape->is_awaited ? "those that wait for it" : "the done probe",
		incomplete, dropped, name);

	PUSH(arena, report->losses,
	     NEW(arena, struct report_loss, "lost_flights", dropped + incomplete, message));
}

void collector_report(struct collector *collector, enum time_span span, struct arena *arena,
		      int64_t since_ns, struct report *report)
{
	EACH (shape, collector->manifest->profiles) {
		if (!collector->profiles[shape_index])
			continue;

		struct report_profile *profile =
			report_profile(collector, arena, span, shape_index,
				       &collector->pipelines[shape->pipeline]);
		struct activity activity = groups_report(collector->profiles[shape_index], span,
							 arena, profile, report);
		int64_t first_ns = activity.first_ns > since_ns ? activity.first_ns : since_ns;

		profile->first_start_ns = activity.first_ns;
		profile->last_end_ns = activity.last_ns;
		profile->active_ns = report->duration_ns;
		if (!report->interval && activity.last_ns > first_ns &&
		    (uint64_t)(activity.last_ns - first_ns) < report->duration_ns)
			profile->active_ns = activity.last_ns - first_ns;
		PUSH(arena, report->profiles, profile);
	}
	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++) {
		struct pipeline *pipeline = &collector->pipelines[i];

		if (!pipeline->has_profile)
			report_unprofiled(pipeline, span, arena, report);

		survey_report_losses(pipeline->survey,
				     span == SPAN_PERIOD && !collector->settings->sums_losses,
				     arena, report);
		if (span == SPAN_PERIOD)
			pipeline->accounts[span] =
				(struct account){ .carried_in = pipeline->in_flight };
	}
}
