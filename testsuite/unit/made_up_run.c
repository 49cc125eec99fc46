#include "testsuite/unit/made_up_run.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/clock.h"
#include "runtime/report/group.h"

static uint64_t below(struct made_up_run *run, uint64_t limit)
{
	return ((uint64_t)nrand48(run->random) << 31 | nrand48(run->random)) % limit;
}

static uint64_t about(struct made_up_run *run, uint64_t mean)
{
	return (uint64_t)(-(double)mean * log(1 - erand48(run->random)));
}

static struct made_up_run *new_run(unsigned int seed, struct manifest **manifest)
{
	struct arena *arena = arena_new();
	struct made_up_run *run =
		NEW(arena, struct made_up_run, arena, .random = { 1, seed, seed >> 16 },
		    .now_ns = 86400 * NS_PER_SECOND, .gap_ns = 10000);

	*manifest = NEW(arena, struct manifest, .script = "made_up.ntp");
	run->recording = (struct recording){ .manifest = *manifest,
					     .machine = "nowhere",
					     .sample = 1,
					     .start_ns = (int64_t)run->now_ns,
					     .unix_offset_ns = 1700000000 * NS_PER_SECOND };
	return run;
}

void run_free(struct made_up_run *run)
{
	arena_free(run->arena);
}

/* Its profile groups by the first field, if there is one. */
static struct manifest_pipeline *add_pipeline(struct arena *arena, struct manifest *manifest,
					      size_t marks, size_t stages)
{
	struct manifest_pipeline *shape =
		NEW(arena, struct manifest_pipeline,
		    .name = arena_printf(arena, "pipeline%zu", manifest->pipelines.count),
		    .flights_word = "flights", .rate_word = "flights/s");

	for (size_t i = 0; i < stages; i++)
		PUSH(arena, shape->stages,
		     NEW(arena, struct manifest_stage, .name = arena_printf(arena, "stage%zu", i),
			 .meaning = "waits"));
	for (size_t mark = 0; mark < marks; mark++)
		PUSH(arena, shape->stage_of_mark, mark ? (mark - 1) % stages : 0);
	PUSH(arena, manifest->profiles,
	     NEW(arena, struct manifest_profile, .pipeline = (int64_t)manifest->pipelines.count));
	PUSH(arena, manifest->pipelines, shape);
	return shape;
}

static void add_field(struct arena *arena, struct manifest *manifest, int64_t width)
{
	size_t last = manifest->pipelines.count - 1;
	struct manifest_pipeline *shape = manifest->pipelines.items[last];

	if (!shape->fields.count)
		PUSH(arena, manifest->profiles.items[last]->by, 0);
	PUSH(arena, shape->fields,
	     NEW(arena, struct manifest_field,
		 .name = arena_printf(arena, "field%zu", shape->fields.count), .width = width));
}

struct made_up_run *run_of_anything(unsigned int seed)
{
	struct manifest *manifest;
	struct made_up_run *run = new_run(seed, &manifest);

	for (uint64_t pipelines = 1 + below(run, 3); pipelines; pipelines--) {
		size_t marks = 2 + below(run, NTAP_MAX_MARKS - 1);
		struct manifest_pipeline *shape =
			add_pipeline(run->arena, manifest, marks, 1 + below(run, marks - 1));

		shape->optional_marks = (int64_t)below(run, 1ULL << (marks - 1)) & ~1;
		if (below(run, 2))
			PUSH(run->arena, shape->parts,
			     NEW(run->arena, struct manifest_part, "part", "", .marks = 2));
		for (uint64_t fields = below(run, NTAP_MAX_FIELDS + 1); fields; fields--)
			add_field(run->arena, manifest,
				  below(run, 4) ? 0 : 1 + (int64_t)below(run, NTAP_STRING_WORDS));
	}
	return run;
}

static int64_t any_number(struct made_up_run *run, size_t field)
{
	const union flight_value *values = run->flight.fields;
	uint64_t noise = below(run, 1ULL << 62) << 2 ^ below(run, 4);

	switch (field % 7) {
	case 0:
		return below(run, 4) ? (int64_t)below(run, 3) - 1 : NTAP_UNKNOWN;
	case 1:
		return (int64_t)noise;
	case 2:
		return (int64_t)(below(run, 20) ? (uint64_t)values[field - 1].number * 8 : noise);
	case 3:
		return (int64_t)run->now_ns;
	case 4:
		return (int64_t)(below(run, 300) * 0x9e3779b97f4a7c15);
	case 5:
		return INT64_MAX;
	default:
		return (int64_t)(noise >> below(run, 64));
	}
}

static const char *any_text(struct made_up_run *run, size_t field, size_t room)
{
	size_t length = field ? below(run, room) : below(run, 2);

	for (size_t i = 0; i < length; i++)
		run->texts[field][i] = (char)(field % 2 ? 1 + below(run, 255) : 'a');
	run->texts[field][length] = '\0';
	return run->texts[field];
}

static void make_anything(struct made_up_run *run, const struct manifest_pipeline *shape)
{
	struct flight *flight = &run->flight;

	flight->flags = below(run, 16) & ~FLIGHT_ABORTED;
	EACH (field, shape->fields)
		flight->fields[field_index].number =
			field->width ? 0 : any_number(run, field_index);
	EACH (field, shape->fields)
		if (field->width)
			flight->fields[field_index].text =
				any_text(run, field_index, field->width * 8);

	uint64_t stamp_ns = run->now_ns;

	for (size_t mark = shape->stage_of_mark.count; mark--;) {
		if (shape->optional_marks >> mark & 1 && below(run, 2))
			continue;
		flight->stamps_ns[mark] = stamp_ns;
		stamp_ns -= below(run, 1ULL << below(run, 36));
	}
}

enum nvme_field {
	OP,
	REQUEST,
	SIZE,
	DEVICE,
	PATH,
	NQN,
	NSID,
	LBA,
	SECTOR,
	QUEUE,
	COMMAND_ID,
	STATUS,
	RETRIES,
	PID,
	PROCESS,
	CGROUP,
	CGROUP_ID,
	NVME_FIELDS
};

static const char *const nvme_texts[NVME_FIELDS] = {
	[OP] = "read",
	[DEVICE] = "nvme0n1",
	[PATH] = "nvme0c0n1",
	[NQN] = "nqn.2014-08.org.nvmexpress:uuid:3d1f0c52-86a4-4b0e-9c1a-7be2f05d9a41",
	[PROCESS] = "fio",
	[CGROUP] = "/user.slice/user-1000.slice/session-4.scope",
};

/* The mean time before each mark. Mark 2 is a retry, and only writes pass marks 4 to 6. */
static const uint64_t nvme_spans_ns[] = { 0,	 3000,	 0,	40000, 100000, 20000,
					  30000, 500000, 20000, 2000,  5000 };

struct made_up_run *run_of_nvme(unsigned int seed, uint64_t flights_per_second)
{
	struct manifest *manifest;
	struct made_up_run *run = new_run(seed, &manifest);

	run->is_nvme = true;
	run->gap_ns = NS_PER_SECOND / flights_per_second;
	add_pipeline(run->arena, manifest, ARRAY_SIZE(nvme_spans_ns), 7)->optional_marks = 0x74;
	for (size_t field = 0; field < NVME_FIELDS; field++)
		add_field(run->arena, manifest, nvme_texts[field] ? NTAP_STRING_WORDS : 0);
	return run;
}

static void make_nvme(struct made_up_run *run)
{
	struct flight *flight = &run->flight;
	int64_t queue = (int64_t)below(run, 16), tag = (int64_t)below(run, 128);
	int64_t lba = (int64_t)below(run, 1ULL << 31);
	bool is_write = below(run, 2);
	const int64_t numbers[NVME_FIELDS] = {
		[REQUEST] = -0x777f00000000 + queue * 0x1357000 + tag * 0x4c0,
		[SIZE] = 4096,
		[NSID] = 1,
		[LBA] = lba,
		[SECTOR] = 8 * lba,
		[QUEUE] = 1 + queue,
		[COMMAND_ID] = (int64_t)below(run, 16) << 12 | tag,
		[PID] = 52100 + queue,
		[CGROUP_ID] = 7312,
	};
	uint64_t stamp_ns = run->now_ns;

	flight->flags = FLIGHT_SAMPLED;
	for (size_t field = 0; field < NVME_FIELDS; field++)
		flight->fields[field] = nvme_texts[field]
						? (union flight_value){ .text = nvme_texts[field] }
						: (union flight_value){ numbers[field] };
	flight->fields[OP].text = is_write ? "write" : "read";
	for (size_t mark = ARRAY_SIZE(nvme_spans_ns); mark--;) {
		if (mark == 2 || (mark >= 4 && mark <= 6 && !is_write))
			continue;
		flight->stamps_ns[mark] = stamp_ns;
		stamp_ns -= nvme_spans_ns[mark] / 2 + about(run, nvme_spans_ns[mark] / 2);
	}
}

const struct flight *run_next(struct made_up_run *run)
{
	const struct manifest *manifest = run->recording.manifest;
	uint32_t pipeline = below(run, manifest->pipelines.count);

	run->now_ns += about(run, run->gap_ns);
	run->flight = (struct flight){ pipeline, .profiles = 1 << pipeline };
	if (run->is_nvme)
		make_nvme(run);
	else
		make_anything(run, manifest->pipelines.items[pipeline]);
	return &run->flight;
}

static struct report_group *group_of(struct arena *arena, struct report_profile *profile,
				     const struct manifest_pipeline *shape, union flight_value key)
{
	EACH (group, profile->groups) {
		const struct report_field *by = group->by.count ? group->by.items[0] : NULL;

		if (!by || (by->text ? same(by->text, key.text) : by->number == key.number))
			return group;
	}

	struct report_group *group = group_new(arena, pipeline_rows(shape));

	if (shape->fields.count)
		PUSH(arena, group->by, flight_field_report(arena, shape->fields.items[0], key));
	PUSH(arena, profile->groups, group);
	return group;
}

static void count_flight(const struct made_up_run *run, struct arena *arena,
			 struct report_profile *profile)
{
	const struct flight *flight = &run->flight;
	const struct manifest_pipeline *shape =
		run->recording.manifest->pipelines.items[flight->pipeline];
	struct report_group *group = group_of(arena, profile, shape, flight->fields[0]);
	uint64_t rows_ns[NTAP_MAX_ROWS],
		total_ns = flight_measure(shape, flight->stamps_ns, rows_ns);

	profile->counts.started++;
	profile->counts.completed++;
	profile->counts.clamped += (flight->flags & FLIGHT_CLAMPED) != 0;
	group_add(group, pipeline_rows(shape), total_ns, rows_ns);
	if (group_would_rank(group, total_ns))
		group_rank(arena, group,
			   flight_report(arena, shape, flight, run->recording.unix_offset_ns));
}

struct report *run_count(struct made_up_run *run, struct arena *arena, size_t flights,
			 struct writer *writer)
{
	uint64_t start_ns = run->now_ns;
	struct report *report = NEW(arena, struct report,
				    .start_unix_ns = start_ns + run->recording.unix_offset_ns);

	EACH (shape, run->recording.manifest->pipelines)
		PUSH(arena, report->profiles, empty_profile_of(arena, shape));
	for (; flights; flights--) {
		count_flight(run, arena, report->profiles.items[run_next(run)->pipeline]);
		if (writer)
			writer_add_flight(writer, &run->flight);
	}
	report->duration_ns = run->now_ns - start_ns;
	EACH (profile, report->profiles) {
		profile->active_ns = report->duration_ns;
		groups_sort(arena, profile);
	}
	return report;
}

bool run_record(struct made_up_run *run, const char *path, size_t increments,
		size_t flights_in_each, struct error *error)
{
	struct writer *writer = writer_open(path, true, &run->recording, error);

	for (; writer && increments; increments--) {
		struct arena *arena = arena_new();

		writer_add_totals(
			writer, &(struct recorded_totals){
					.report = run_count(run, arena, flights_in_each, writer) });
		arena_free(arena);
	}
	return writer && writer_close(writer, error);
}
