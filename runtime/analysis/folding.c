#include "runtime/analysis/folding.h"

#include "runtime/base/names.h"

static size_t stage_named(const struct manifest_pipeline *shape, const char *name)
{
	EACH (stage, shape->stages)
		if (name && same(stage->name, name))
			return stage_index;
	return NOWHERE;
}

static bool lacks_stage(const struct run *run, const char *pipeline, const char *stage)
{
	EACH (source, run->sources)
		EACH (shape, source->recording->manifest->pipelines)
			if (same(shape->name, pipeline) && stage_named(shape, stage) == NOWHERE)
				return true;
	return false;
}

size_t folded_into(const struct end *end, size_t stage)
{
	while (stage < NTAP_MAX_MARKS && end->folded_stages >> stage & 1)
		stage = stage_named(end->shape, end->shape->stages.items[stage]->split_from);
	return stage;
}

static void fold_end(struct arena *arena, struct run *run, struct end *end, const struct run *other)
{
	EACH (stage, end->shape->stages) {
		size_t origin = stage_named(end->shape, stage->split_from);

		/* A file could have two stages that are split from each other. */
		if (origin == NOWHERE || folded_into(end, origin) == stage_index ||
		    !lacks_stage(other, end->shape->name, stage->name))
			continue;
		end->folded_stages |= 1U << stage_index;
		add_name(
			arena, &run->folded,
			arena_printf(arena, "%s is counted in %s", stage->name, stage->split_from));
	}
	EACH (link, end->links)
		fold_end(arena, run, link->inner, other);
	EACH (client, end->onward)
		fold_end(arena, run, client, other);
}

void fold_what_it_lacks(struct arena *arena, struct run *run, const struct run *other)
{
	EACH (end, run->leads)
		fold_end(arena, run, end, other);
}

void fold_rows(const struct end *end, uint64_t *rows_ns)
{
	for (size_t stage = 0; end->folded_stages >> stage; stage++) {
		uint64_t *into_ns = &rows_ns[folded_into(end, stage)];

		if (into_ns == &rows_ns[stage] || rows_ns[stage] == REPORT_NO_SAMPLE)
			continue;
		*into_ns = (*into_ns == REPORT_NO_SAMPLE ? 0 : *into_ns) + rows_ns[stage];
		rows_ns[stage] = REPORT_NO_SAMPLE;
	}
}
