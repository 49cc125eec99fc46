#include "runtime/run/load/found.h"

#include "runtime/base/names.h"

/* Of one unit. */
struct findings {
	name_list marked, probed; /* files */
	int64_t sample;		  /* the sparsest of its marks' */
	bool may_sample;
	name_list functions, required_functions;
	name_list formats, records; /* of rings */
};

static const char *file_of(struct arena *arena, const struct mark_place *place)
{
	return place->releases ? arena_printf(arena, "%s (with the layouts of %s)", place->title,
					      place->releases)
			       : place->title;
}

const char *files_of_target(struct arena *arena, const struct probe_target *target)
{
	name_list paths = { 0 };

	EACH (place, target->places)
		add_name(arena, &paths, file_of(arena, place));
	return join_names(arena, paths, ", ", " and ");
}

static void gather_site(const struct plan *plan, const struct manifest_site *site,
			place_list places, bool is_required, struct findings *findings)
{
	struct arena *arena = plan->arena;

	if (site->kind == SITE_RING) {
		add_name(arena, &findings->formats, site->owner);
		add_name(arena, &findings->records, site->name);
	}
	if (site->is_found)
		add_name(arena, &findings->probed, site->owner);
	if (site->is_found || site->kind == SITE_RUNNING_FUNCTION) {
		add_name(arena, &findings->functions, site->name);
		if (is_required)
			add_name(arena, &findings->required_functions, site->name);
	}
	findings->may_sample |= site->is_sampled;
	EACH (place, places) {
		add_name(arena, place->releases ? &findings->probed : &findings->marked,
			 file_of(arena, place));
		if (place->sample > findings->sample)
			findings->sample = place->sample;
	}
}

static void gather(const struct plan *plan, const struct manifest *manifest,
		   const struct manifest_choice *choice, bool is_required,
		   struct findings *findings)
{
	EACH (point, choice->points)
		gather(plan, manifest, point, is_required, findings);
	if (choice->handler < 0 || !plan->handler_is_enabled[choice->handler])
		return;

	int64_t index = manifest->handlers.items[choice->handler]->site;

	gather_site(plan, manifest->sites.items[index], plan->target_of_site[index]->places,
		    is_required, findings);
}

static const char *marks_way(struct arena *arena, const struct findings *findings)
{
	const char *rate = findings->sample > 1 ? arena_printf(arena, ", which fire for 1 in %lld",
							       (long long)findings->sample)
						: ", which fire for all";

	return arena_printf(arena, "the marks of %s%s%s",
			    join_names(arena, findings->marked, ", ", " and "),
			    findings->may_sample ? rate : "",
			    findings->may_sample ? "; each of those hits one breakpoint" : "");
}

static const char *functions_way(struct arena *arena, const struct findings *findings,
				 bool has_flights)
{
	size_t least = findings->required_functions.count, most = findings->functions.count;
	const char *way = arena_printf(arena, "uprobes on the functions of %s",
				       join_names(arena, findings->probed, ", ", " and "));

	if (!has_flights)
		return way;
	return arena_printf(arena, "%s; a flight meets %s%zu of them, at about 1 us for each call",
			    way, least < most ? arena_printf(arena, "%zu to ", least) : "", most);
}

static const char *rings_way(const struct plan *plan, const struct findings *findings)
{
	struct arena *arena = plan->arena;
	name_list files = { 0 };

	EACH (file, plan->ring_files)
		EACH (format, findings->formats)
			EACH (record, findings->records)
				if (ring_file_has_type(file, format, record))
					add_name(arena, &files,
						 arena_printf(arena, "%s (process %d)", file->name,
							      file->pid));
	return arena_printf(arena, "the rings of %s, with no breakpoint",
			    files.count ? join_names(arena, files, ", ", " and ")
					: "programs that begin to write them");
}

static void tell(struct plan *plan, const char *unit, const char *way)
{
	PUSH(plan->arena, plan->notices, arena_printf(plan->arena, "%s: by %s", unit, way));
}

void account_for_found_programs(struct plan *plan, const struct manifest *manifest,
				const struct load_settings *settings)
{
	EACH (unit, manifest->units) {
		struct findings findings = { 0 };
		bool has_flights = false;

		if (!plan->unit_runs[unit_index])
			continue;
		EACH (hook, unit->hooks)
			gather(plan, manifest, hook->choice, !hook->choice->is_optional, &findings);
		EACH (pipeline, manifest->pipelines) {
			if ((size_t)pipeline->unit != unit_index)
				continue;
			has_flights = true;
			if (findings.sample > 1 && settings->is_recording)
				plan->presampled_pipelines |= 1U << pipeline_index;
		}
		if (findings.marked.count)
			tell(plan, unit->name, marks_way(plan->arena, &findings));
		if (findings.probed.count)
			tell(plan, unit->name, functions_way(plan->arena, &findings, has_flights));
		if (findings.records.count)
			tell(plan, unit->name, rings_way(plan, &findings));
		EACH (cause, unit->left_out)
			PUSH(plan->arena, plan->notices,
			     arena_printf(plan->arena, "warning: %s leaves out a program: %s",
					  unit->name, cause));
	}
}
