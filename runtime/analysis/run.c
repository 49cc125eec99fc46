#include "runtime/analysis/run.h"

#include "runtime/analysis/gateways.h"

static bool is_same_recording(const struct recording *a, const struct recording *b)
{
	return *a->boot_id && same(a->boot_id, b->boot_id) && a->start_ns == b->start_ns;
}

static bool add_source(struct arena *arena, struct run *run, const char *path, struct error *error)
{
	struct reader *reader = reader_open(path, error);

	if (!reader)
		return false;

	struct source *source =
		NEW(arena, struct source, path, reader, .recording = reader_recording(reader));

	PUSH(arena, run->sources, source);
	EACH (earlier, run->sources)
		if (earlier != source && (same(earlier->path, path) ||
					  is_same_recording(earlier->recording, source->recording)))
			return fail_usage(error, "%s and %s are the same recording", earlier->path,
					  path);
	source->totals = reader_totals(reader, arena);
	source->extent = reader_extent(reader);
	source->episodes = reader_episodes(reader);
	if (reader_damage(reader))
		source->damage = arena_strdup(arena, reader_damage(reader));
	return true;
}

/* Clones, and machines that nobody has named, differ only in their boots. */
static void name_machines(struct arena *arena, const struct run *run)
{
	EACH (source, run->sources) {
		const struct recording *own = source->recording;

		source->machine = own->machine;
		EACH (other, run->sources)
			if (source->machine == own->machine &&
			    same(other->recording->machine, own->machine) &&
			    !same(other->recording->boot_id, own->boot_id))
				source->machine = source_full_name(arena, source);
	}
}

static int compare_ends(const void *first, const void *second)
{
	const struct end *a = *(struct end *const *)first, *b = *(struct end *const *)second;

	return strcmp(a->source->path, b->source->path) ?: (int)a->pipeline - (int)b->pipeline;
}

/* In an order that does not depend on the arguments'. */
static end_list ends_of(struct arena *arena, const struct run *run)
{
	end_list ends = { 0 };

	EACH (source, run->sources)
		for (uint32_t i = 0; i < source->recording->manifest->pipelines.count; i++)
			if (recording_has_pipeline(source->recording, i))
				PUSH(arena, ends, end_new(arena, source, i));
	SORT(ends, compare_ends);
	return ends;
}

/* An end at which all hangs has no flight in its file. */
static bool is_active(const struct end *end)
{
	const struct report_profile *counted = end_profile_in(end, end->source->totals.report, 0);

	return end->has_flights ||
	       (counted && (counted->counts.started || counted->counts.in_flight));
}

static bool find_leads(struct arena *arena, struct run *run, bool joins_within_files,
		       struct error *error)
{
	end_list ends = ends_of(arena, run);
	bool is_any_active = false;

	if (!ends.count)
		return fail(error, "%s holds no pipeline", run->sources.items[0]->path);
	if (!align_ends(arena, ends, joins_within_files, error) ||
	    !find_gateways(arena, ends, error))
		return false;
	EACH (end, ends)
		is_any_active |= is_active(end);
	EACH (end, ends) {
		run->is_joined |= end->is_inner;
		if (!end->is_inner && !end->is_onward && is_active(end) == is_any_active)
			PUSH(arena, run->leads, end);
	}
	return true;
}

struct run *run_open(struct arena *arena, name_list paths, bool joins_within_files,
		     struct error *error)
{
	struct run *run = arena_alloc(arena, sizeof(*run));
	bool ok = true;

	EACH (path, paths)
		ok = ok && add_source(arena, run, path, error);
	name_machines(arena, run);
	if (ok && find_leads(arena, run, joins_within_files, error))
		return run;
	run_close(run);
	return NULL;
}

static void forget_fates_from(struct end *end)
{
	end_forget_fates(end);
	EACH (link, end->links)
		forget_fates_from(link->inner);
	EACH (client, end->onward)
		forget_fates_from(client);
}

void run_forget_fates(const struct run *run)
{
	EACH (lead, run->leads)
		forget_fates_from(lead);
}

void run_close(struct run *run)
{
	if (!run)
		return;
	run_forget_fates(run);
	EACH (source, run->sources)
		reader_close(source->reader);
}

static bool share_a_view(const struct end *a, const struct end *b)
{
	return same(a->shape->name, b->shape->name) && !a->links.count == !b->links.count;
}

view_list run_views(struct arena *arena, const struct run *run)
{
	view_list views = { 0 };

	EACH (first, run->leads) {
		end_list ends = { 0 };

		EACH (end, run->leads)
			if (share_a_view(first, end))
				PUSH(arena, ends, end);
		if (ends.count && ends.items[0] == first)
			PUSH(arena, views, view_new(arena, ends));
	}
	return views;
}
