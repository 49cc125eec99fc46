#include "testsuite/unit/scene.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/clock.h"
#include "runtime/report/group.h"

enum {
	INCREMENT_MS = 750
};

enum field {
	SIZE,
	LBA,
	STATUS,
};

/* One end, and all its flights in the order of their ends. Those that never end come last. */
struct side {
	const struct scene *scene;
	struct recording recording;
	const struct manifest_pipeline *shape;
	LIST(struct flight *) flights;
	struct writer *writer;
};

void scene_add(struct scene *scene, size_t count, struct trip trip)
{
	while (count--)
		PUSH(scene->arena, scene->trips, trip);
}

void scene_add_healthy(struct scene *scene, int from_ms, int to_ms)
{
	for (int ms = from_ms + 3; ms < to_ms; ms += 10)
		scene_add(scene, 1,
			  (struct trip){ .start = ms,
					 .sent = ms + 0.25,
					 .heard = ms + 0.375,
					 .answered = ms + 0.875,
					 .end = ms + 1 });
}

static struct manifest *manifest_of(const struct scene *scene, bool is_host)
{
	struct arena *arena = scene->arena;
	static const char *const stages[2][4] = { { "drive" },
						  { "held", "retry", "queue", "fabric" } };
	struct manifest *manifest = NEW(arena, struct manifest, .script = "scene.ntp");
	struct manifest_profile *profile = NEW(arena, struct manifest_profile, .pipeline = 0);
	struct manifest_field *status = NEW(arena, struct manifest_field, .name = "status");
	struct manifest_pipeline *shape =
		NEW(arena, struct manifest_pipeline, is_host ? "host" : "target", "I/Os", "IOPS",
		    .optional_marks = is_host ? 1 << 1 | 1 << 2 : 0, .has_bytes = true,
		    .bytes_field = SIZE, .counts_failures = !scene->is_old);

	PUSH(arena, shape->stage_of_mark, 0);
	for (size_t i = 0; i < 4 && stages[is_host][i]; i++) {
		PUSH(arena, shape->stages,
		     NEW(arena, struct manifest_stage, stages[is_host][i], "",
			 .is_remote = i == 3));
		PUSH(arena, shape->stage_of_mark, i);
	}
	PUSH(arena, status->names,
	     NEW(arena, struct manifest_value_name, 5, is_host ? "EIO" : "Media Error"));
	PUSH(arena, status->names, NEW(arena, struct manifest_value_name, 28, "ENOSPC"));
	PUSH(arena, shape->fields, NEW(arena, struct manifest_field, "size", .unit = UNIT_BYTES));
	PUSH(arena, shape->fields,
	     NEW(arena, struct manifest_field, .name = "lba",
		 .unit = scene->lba_base ? UNIT_HEX : 0));
	PUSH(arena, shape->fields, status);
	PUSH(arena, shape->identity, LBA);
	PUSH(arena, shape->why_failed, STATUS);
	PUSH(arena, profile->by, SIZE);
	PUSH(arena, manifest->profiles, profile);
	PUSH(arena, manifest->pipelines, shape);
	return manifest;
}

static uint64_t stamp_of(const struct side *side, double ms)
{
	return side->recording.start_ns + llround(ms * NS_PER_MS);
}

/* UINT64_MAX if it never ends. */
static uint64_t end_of(const struct flight *flight, size_t marks)
{
	return flight->stamps_ns[marks - 1] ?: UINT64_MAX;
}

static void add_flight(struct side *side, const struct trip *trip, const double *marks_ms,
		       bool is_picked)
{
	const struct scene *scene = side->scene;
	size_t marks = side->shape->stage_of_mark.count;
	struct flight *flight = NEW(scene->arena, struct flight, .profiles = 1);

	if (marks_ms[0] == 0)
		return;
	for (size_t mark = 0; mark < marks; mark++)
		flight->stamps_ns[mark] = marks_ms[mark] > 0 ? stamp_of(side, marks_ms[mark]) : 0;
	flight->fields[SIZE].number = trip->size ?: 4096;
	flight->fields[LBA].number = (int64_t)scene->lba_base + (trip - scene->trips.items);
	flight->fields[STATUS].number = trip->status;
	flight->flags = (is_picked ? FLIGHT_SAMPLED : 0) | (trip->status ? FLIGHT_FAILED : 0);
	if (scene->slower_than_ms > 0 && end_of(flight, marks) - flight->stamps_ns[0] >=
						 (uint64_t)side->recording.slower_than_ns)
		flight->flags |= FLIGHT_SLOW;
	PUSH(scene->arena, side->flights, flight);
}

static int compare_ends(const void *first, const void *second, void *marks)
{
	uint64_t a = end_of(*(struct flight *const *)first, *(size_t *)marks),
		 b = end_of(*(struct flight *const *)second, *(size_t *)marks);

	return (a > b) - (a < b);
}

static struct report_group *group_of(const struct side *side, struct arena *arena,
				     struct report_profile *profile, union flight_value size)
{
	size_t most = side->scene->kernel_groups;

	EACH (group, profile->groups)
		if (group->is_other || group->by.items[0]->number == size.number)
			return group;

	struct report_group *group = group_new(arena, report_rows(profile));

	group->is_other = most && profile->groups.count == most;
	if (!group->is_other)
		PUSH(arena, group->by,
		     flight_field_report(arena, side->shape->fields.items[SIZE], size));
	PUSH(arena, profile->groups, group);
	return group;
}

static void land(const struct side *side, struct arena *arena, struct report_profile *profile,
		 const struct flight *flight)
{
	struct report_group *group = group_of(side, arena, profile, flight->fields[SIZE]);
	struct report_flight *shown =
		flight_report(arena, side->shape, flight, side->recording.unix_offset_ns);

	profile->counts.completed++;
	group_add(group, report_rows(profile), shown->total_ns, shown->rows_ns);
	group_rank(arena, group, shown);
	group->failed += shown->is_failed;
	if (flight->flags & (FLIGHT_SAMPLED | FLIGHT_SLOW))
		writer_add_flight(side->writer, flight);
}

/* Flights of one scene come to be stuck in the order of their ends. */
static void see(const struct side *side, struct arena *arena, struct report_profile *profile,
		const struct flight *flight, uint64_t now_ns)
{
	const struct manifest_pipeline *shape = side->shape;
	uint64_t age_ns = now_ns - flight->stamps_ns[0];
	uint32_t reached = shape->stage_of_mark.count - 2;

	while (!flight->stamps_ns[reached] || flight->stamps_ns[reached] > now_ns)
		reached--;

	struct report_stage *stage =
		profile->stages.items[ntap_awaited_mark(reached, shape->optional_marks) - 1];
	struct report_stuck *stuck = NEW(arena, struct report_stuck, .age_ns = age_ns, stage->name,
					 now_ns - flight->stamps_ns[reached],
					 reached ? profile->stages.items[reached - 1]->name : NULL);

	stage->waiting++;
	stage->oldest_ns = age_ns > stage->oldest_ns ? age_ns : stage->oldest_ns;
	EACH (field, shape->fields)
		PUSH(arena, stuck->fields,
		     flight_field_report(arena, field, flight->fields[field_index]));
	if (age_ns >= REPORT_STUCK_NS && profile->stuck_count++ < REPORT_MAX_STUCK)
		PUSH(arena, profile->stuck, stuck);
}

static void add_increment(const struct side *side, uint64_t from_ns, uint64_t to_ns,
			  uint64_t look_ns)
{
	struct arena *arena = arena_new();
	struct report_profile *profile = empty_profile_of(arena, side->shape);
	struct report_counts *counts = &profile->counts;
	struct report report = { .start_unix_ns = from_ns + side->recording.unix_offset_ns,
				 .duration_ns = to_ns - from_ns,
				 .profiles = { &profile, 1 } };
	double timeout_ms = side->scene->timeout_ms > 0 ? side->scene->timeout_ms : 300000;

	EACH (flight, side->flights) {
		uint64_t start_ns = flight->stamps_ns[0],
			 due_ns = start_ns + llround(timeout_ms * NS_PER_MS);
		uint64_t end_ns = end_of(flight, side->shape->stage_of_mark.count);

		counts->started += start_ns > from_ns && start_ns <= to_ns;
		counts->timed_out += due_ns < end_ns && due_ns > from_ns && due_ns <= to_ns;
		if (end_ns > from_ns && end_ns <= to_ns) {
			counts->revived += due_ns < end_ns;
			land(side, arena, profile, flight);
		}
		if (start_ns <= look_ns && end_ns > look_ns) {
			++*(due_ns <= to_ns ? &counts->overdue : &counts->in_flight);
			see(side, arena, profile, flight, look_ns);
		}
	}
	counts->carried_in = counts->revived;
	writer_add_totals(side->writer, &(struct recorded_totals){ .report = &report });
	arena_free(arena);
}

static bool record_side(const struct scene *scene, bool is_host, const char *path,
			struct error *error)
{
	int64_t start_ns = (is_host ? 1000 : 77000) * NS_PER_SECOND;
	struct side side = {
		scene, .recording = { manifest_of(scene, is_host),
				      .machine = is_host ? "here" : "there", .start_ns = start_ns,
				      .unix_offset_ns = 1700000000 * NS_PER_SECOND - start_ns,
				      .sample = scene->sample, .sampling_hash = SAMPLING_HASH,
				      .slower_than_ns = llround(scene->slower_than_ms * NS_PER_MS) }
	};

	side.shape = side.recording.manifest->pipelines.items[0];
	for (size_t i = 0; i < scene->trips.count; i++) {
		const struct trip *trip = &scene->trips.items[i];
		bool is_picked_there = !trip->is_unpicked && !trip->is_unpicked_there;

		if (is_host) {
			add_flight(&side, trip,
				   (double[NTAP_MAX_MARKS]){ trip->start, trip->released,
							     trip->retried, trip->sent, trip->end },
				   !trip->is_unpicked);
			continue;
		}
		add_flight(&side, trip,
			   (double[NTAP_MAX_MARKS]){ trip->first_heard, trip->first_answered },
			   is_picked_there);
		add_flight(&side, trip, (double[NTAP_MAX_MARKS]){ trip->heard, trip->answered },
			   is_picked_there);
	}
	if (side.flights.count)
		qsort_r(side.flights.items, side.flights.count, sizeof(struct flight *),
			compare_ends, &(size_t){ side.shape->stage_of_mark.count });
	side.writer = writer_open(path, true, &side.recording, error);
	for (int ms = 0; side.writer && ms < scene->length_ms; ms += INCREMENT_MS) {
		double to_ms = fmin(ms + INCREMENT_MS, scene->length_ms);

		add_increment(
			&side, stamp_of(&side, ms), stamp_of(&side, to_ms),
			stamp_of(&side, fmin(to_ms + scene->look_delay_ms, scene->length_ms)));
	}
	return side.writer && writer_close(side.writer, error);
}

bool scene_record(const struct scene *scene, const char *host_path, const char *target_path,
		  struct error *error)
{
	return record_side(scene, true, host_path, error) &&
	       record_side(scene, false, target_path, error);
}
