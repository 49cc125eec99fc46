#include "runtime/run/profile/survey.h"

#include "runtime/base/clock.h"
#include "runtime/base/hash_table.h"
#include "runtime/report/units.h"

enum {
	MAX_FOUND = 1 << 18,
	TRIES = 3, /* what a survey walks may change under it */
	REST_PER_SEARCH =
		100, /* a search for processes takes at most one part in this of the time */
};

struct found {
	uint64_t hash; /* of its keys and fields */
	int64_t since_ns;
	size_t stage;
	const u64 *slot; /* NULL until it is stuck */
};

/* What one walk saw. */
struct sighting {
	struct arena *arena;
	int64_t at_ns;
	LIST(struct found) found;
	TABLE(int64_t) since_ns;       /* of those, by their hashes, once the walk is over */
	TABLE(int64_t) gone_before_ns; /* by flight_key() */
	TABLE(bool) started;	       /* the table's flights, likewise */
	bool has_started;
	TABLE(struct holdup *) holdups; /* of those, if they can wait */
};

/* One of the manifest's surveys, and the processes that it is for. */
struct walker {
	const struct manifest_survey *shape;
	loaded_list programs;
	const struct mark_place *place; /* for a survey at a mark */
	const char *build;		/* of that place's file */
};

struct survey {
	struct arena *arena;
	LIST(struct walker) walkers;
	const struct workload *workload;
	struct arena *marked; /* the programs of the walkers that have a place */
	int64_t next_search_ns;
	struct flight_table *table;
	uint64_t *slot;
	struct sighting last, next;
	int64_t first_ns;
	uint64_t early, early_told, oldest_early_ns;
	uint64_t failures, failures_told;
	struct error error;
};

static void add_walkers_at_mark(struct survey *survey, const struct manifest_survey *shape,
				struct mark_finder *marks)
{
	struct manifest_site site = { SITE_RUNNING_MARK, .owner = shape->owner,
				      .name = shape->mark };
	place_list places = mark_finder_find(marks, &site, &(struct error){ 0 });

	EACH (place, places)
		if (place->mark->semaphore)
			PUSH(survey->arena, survey->walkers,
			     ((struct walker){
				     shape, .place = place,
				     .build = loaded_build_of(survey->arena, place->path) }));
}

/* Marks may tell of a flight only as it ends, so processes that start later count too. */
static void search_for_marked(struct survey *survey)
{
	const struct workload *workload = survey->workload;
	int64_t began_ns = monotonic_ns();
	struct arena *earlier = survey->marked;

	if (began_ns < survey->next_search_ns || (workload->command && !workload->pid))
		return;
	survey->marked = arena_new();
	for (size_t i = 0; i < survey->walkers.count; i++) {
		struct walker *walker = &survey->walkers.items[i];
		const struct mark_place *place = walker->place;

		if (!place)
			continue;
		loaded_programs_close(walker->programs);
		walker->programs = loaded_programs_open(survey->marked, place->title, walker->build,
							place->mark->offset, workload->pid);
		EACH (program, walker->programs)
			program->address += place->mark->semaphore - place->mark->address;
	}
	arena_free(earlier);
	survey->next_search_ns = began_ns + REST_PER_SEARCH * (monotonic_ns() - began_ns);
}

/* Otherwise a process that starts later, as a command's does, has all its flights seen. */
struct survey *survey_new(struct flight_table *table, const struct plan *plan,
			  const struct workload *workload)
{
	if (!table->shape->surveys.count)
		return NULL;

	struct arena *arena = arena_new();
	struct survey *survey =
		NEW(arena, struct survey, arena, .workload = workload, .table = table,
		    .slot = arena_alloc(arena, slot_bytes(table->shape)));

	EACH (shape, table->shape->surveys) {
		struct walker walker = { .shape = shape };

		if (shape->mark[0]) {
			add_walkers_at_mark(survey, shape, plan->marks);
			continue;
		}
		if (shape->owner[0] && !shape->build_id[0] && !workload->command)
			walker.programs = declared_programs_open(arena, plan->declared_files,
								 shape->owner, workload->pid);
		else if (shape->owner[0] && !workload->command)
			walker.programs = loaded_programs_open(arena, shape->owner, shape->build_id,
							       shape->offset, workload->pid);
		PUSH(arena, survey->walkers, walker);
	}
	return survey;
}

void survey_free(struct survey *survey)
{
	if (!survey)
		return;
	EACH (walker, survey->walkers)
		loaded_programs_close(walker.programs);
	arena_free(survey->marked);
	arena_free(survey->last.arena);
	arena_free(survey->arena);
}

static struct table_key flight_key(const struct survey *survey, const void *slot)
{
	return number_key(hash_words(0, slot, total_words(survey->table->shape->key_widths) * 8));
}

static void note_started(void *context, const u64 *slot, bool is_overdue)
{
	struct survey *survey = context;

	(void)is_overdue;
	*TABLE_PUT(survey->next.arena, survey->next.started, flight_key(survey, slot)) = true;
}

static bool has_flight(struct survey *survey)
{
	struct sighting *next = &survey->next;

	if (!next->has_started) {
		flight_table_visit(survey->table, note_started, survey);
		next->has_started = true;
	}
	return TABLE_GET(next->started, flight_key(survey, survey->slot));
}

/* A flight may wait for several things, and the stage that is declared last is the innermost. */
static void add_holdup(struct survey *survey, size_t stage, int64_t since_ns)
{
	struct sighting *next = &survey->next;
	struct holdup **known =
		TABLE_PUT(next->arena, next->holdups, flight_key(survey, survey->slot));

	if (!*known || stage > (*known)->stage ||
	    (stage == (*known)->stage && since_ns < (*known)->since_ns))
		*known = NEW(
			next->arena, struct holdup, stage, since_ns,
			arena_copy(next->arena, survey->slot, slot_bytes(survey->table->shape)));
}

const struct holdup *survey_holdup(const void *context, const u64 *slot)
{
	const struct survey *survey = context;

	return survey ? TABLE_GET(survey->last.holdups, flight_key(survey, slot)) : NULL;
}

static void add_found(void *context, size_t stage, int64_t since_ns)
{
	struct survey *survey = context;
	struct sighting *next = &survey->next;
	size_t bytes = slot_bytes(survey->table->shape);
	struct found found = { hash_words(0, survey->slot, bytes), since_ns, .stage = stage };

	if (survey->table->shape->summed_marks && has_flight(survey))
		add_holdup(survey, stage, since_ns);
	if (has_flight(survey) || next->found.count == MAX_FOUND)
		return;
	if (since_ns <= 0)
		found.since_ns =
			TABLE_GET(survey->last.since_ns, number_key(found.hash)) ?: next->at_ns;
	if (next->at_ns - found.since_ns >= (int64_t)REPORT_STUCK_NS)
		found.slot = arena_copy(next->arena, survey->slot, bytes);
	PUSH(next->arena, next->found, found);
}

static void add_gone(void *context, int64_t before_ns)
{
	struct survey *survey = context;

	*TABLE_PUT(survey->next.arena, survey->next.gone_before_ns,
		   flight_key(survey, survey->slot)) = before_ns;
}

static bool is_gone(void *context, const u64 *slot)
{
	const struct survey *survey = context;

	return (int64_t)slot[survey->table->shape->stamps_word] <
	       TABLE_GET(survey->last.gone_before_ns, flight_key(survey, slot));
}

static void count_early(struct survey *survey)
{
	uint64_t early = 0;

	EACH (found, survey->last.found) {
		if (!found.slot || found.since_ns > survey->first_ns)
			continue;
		early++;
		if ((uint64_t)(survey->last.at_ns - found.since_ns) > survey->oldest_early_ns)
			survey->oldest_early_ns = survey->last.at_ns - found.since_ns;
	}
	if (early > survey->early)
		survey->early = early;
}

/* Returns whether it got to the end. What a failed try has found is taken back. */
static bool walk(struct survey *survey, struct vm *vm, const struct manifest_survey *shape,
		 const struct loaded_program *program)
{
	size_t found_before = survey->next.found.count;
	struct error error;
	const struct vm_survey run = { survey->table->shape,
				       shape->function,
				       program,
				       survey->slot,
				       add_found,
				       add_gone,
				       survey,
				       .error = &error };

	for (int tries = 0; tries < TRIES; tries++) {
		if ((program && loaded_program_has_ended(program)) || vm_run_survey(vm, &run))
			return true;
		survey->next.found.count = found_before;
	}
	survey->error = error;
	return false;
}

uint64_t survey_take(struct survey *survey, struct vm *vm)
{
	bool is_whole = true;

	if (!survey)
		return 0;
	search_for_marked(survey);
	survey->next = (struct sighting){ arena_new(), .at_ns = monotonic_ns() };
	survey->first_ns = survey->first_ns ?: survey->next.at_ns;
	EACH (walker, survey->walkers) {
		if (!walker.shape->owner[0])
			is_whole &= walk(survey, vm, walker.shape, NULL);
		EACH (program, walker.programs)
			is_whole &= walk(survey, vm, walker.shape, program);
	}
	survey->failures += !is_whole;
	arena_free(survey->last.arena);
	survey->last = survey->next;
	EACH (found, survey->last.found)
		*TABLE_PUT(survey->last.arena, survey->last.since_ns, number_key(found.hash)) =
			found.since_ns;
	count_early(survey);
	return survey->last.gone_before_ns.count ? flight_table_drop(survey->table, is_gone, survey)
						 : 0;
}

uint64_t survey_report(const struct survey *survey, struct waiting_room *room)
{
	uint64_t count = 0;

	if (!survey)
		return 0;
	EACH (found, survey->last.found) {
		if (!found.slot)
			continue;
		waiting_add_found(room, found.slot, found.stage, found.since_ns);
		count++;
	}
	return count;
}

static void report_early(const struct survey *survey, uint64_t count, struct arena *arena,
			 struct report *report)
{
	const struct manifest_pipeline *shape = survey->table->shape;
	const char *message = arena_printf(
		arena,
		"%s: %s %s in flight before ntap started, %sfor at least %s; no histogram has %s.",
		shape->name, units_things(arena, count, shape->flights_word),
		count == 1 ? "was" : "were", count == 1 ? "" : "the oldest ",
		units_time(arena, survey->oldest_early_ns), count == 1 ? "it" : "them");

	PUSH(arena, report->losses,
	     NEW(arena, struct report_loss, "early_flights", count, message));
}

static void report_failures(const struct survey *survey, uint64_t count, struct arena *arena,
			    struct report *report)
{
	const struct manifest_pipeline *shape = survey->table->shape;
	const char *message = arena_printf(
		arena,
		"%s: %s that hang from before the run, or before their start, may be unseen: %s.",
		shape->name, shape->flights_word, survey->error.cause);

	PUSH(arena, report->losses,
	     NEW(arena, struct report_loss, "failed_survey", count, message));
}

void survey_report_losses(struct survey *survey, bool only_news, struct arena *arena,
			  struct report *report)
{
	if (!survey)
		return;

	uint64_t early = survey->early - (only_news ? survey->early_told : 0);
	uint64_t failures = survey->failures - (only_news ? survey->failures_told : 0);

	if (early)
		report_early(survey, early, arena, report);
	if (failures)
		report_failures(survey, failures, arena, report);
	if (!only_news)
		return;
	survey->early_told = survey->early;
	survey->failures_told = survey->failures;
}
