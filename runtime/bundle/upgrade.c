#include "runtime/bundle/upgrade.h"

#include <fnmatch.h>

#include "runtime/bpf/abi.h"

/* Programs cannot be rewritten, so the runtime is told what they expect and what they can do. */
static struct bundle_traits traits_of(const struct manifest *manifest)
{
	if (manifest->format == 1)
		return (struct bundle_traits){
			.config_bytes = offsetof(struct ntap_config, recorded_sample),
			.layout_room = 512,
			.handler_room = 1024,
		};
	return (struct bundle_traits){
		.config_bytes = sizeof(struct ntap_config),
		.layout_room = manifest->layouts.count,
		.handler_room = manifest->format < 5 ? manifest->handlers.count : 0,
		.is_sealed = true,
		.sends_flights = true,
		.has_bands = true,
		.lays_flights_by_way = true,
		.finds_overdue = manifest->format >= 3,
		.has_extras = manifest->format >= 3,
		.has_block_tables = manifest->format >= 4,
		.keeps_slots_with_sets = manifest->format >= 5,
	};
}

/* Until pipelines could declare these, their names said it. */
static void declare_by_names(struct arena *arena, struct manifest_pipeline *pipeline)
{
	size_t queue = field_named(pipeline, "queue"), thread = field_named(pipeline, "thread");

	pipeline->is_client = fnmatch("*_host", pipeline->name, 0) == 0;
	if (queue != NO_FIELD) {
		PUSH(arena, pipeline->tracks, (int64_t)queue);
	} else if (thread != NO_FIELD) {
		PUSH(arena, pipeline->tracks, (int64_t)thread);
		pipeline->nests = pipeline->stage_of_mark.count == 2;
	}
}

void manifest_upgrade(struct arena *arena, struct manifest *manifest)
{
	manifest->traits = traits_of(manifest);
	EACH (profile, manifest->profiles)
		profile->spills = manifest->traits.has_extras && profile->by.count;
	EACH (pipeline, manifest->pipelines) {
		if (!pipeline->has_declarations)
			declare_by_names(arena, pipeline);
		pipeline->has_declarations = true;

		/* Keys ceased to be fields when failures began to be counted. */
		EACH (field, pipeline->fields)
			field->may_be_key = !pipeline->counts_failures;
	}
}
