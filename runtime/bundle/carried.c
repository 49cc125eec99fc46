#include "runtime/bundle/carried.h"

#include "runtime/base/file.h"
#include "runtime/system/kernel/excerpt.h"
#include "runtime/system/kernel/kprobe_count.h"
#include "runtime/system/user/build_id.h"

static void look_up_all(const struct manifest *manifest, struct kernel_types *types)
{
	struct kernel_signature signature;
	struct kernel_type type;
	int64_t value;

	EACH (site, manifest->sites)
		if (site->kind == SITE_TRACEPOINT || site->kind == SITE_KERNEL_FUNCTION)
			kernel_borrow_signature(types, site->owner, site->name,
						site->kind == SITE_TRACEPOINT, &signature);
	EACH (layout, manifest->layouts) {
		if (layout->kind == LAYOUT_MEMBER || layout->kind == LAYOUT_SIZE)
			kernel_find_struct(types, layout->module, layout->scope, &type);
		else if (layout->kind == LAYOUT_ENUMERATOR)
			kernel_find_enumerator(types, layout->module, layout->name, &value);
	}
	kernel_find_struct(types, KERNEL_PROPER, "task_struct", &type);
	kprobe_counter_fits(types);
}

void carry_types(struct arena *arena, struct manifest *manifest, struct supply *supply)
{
	if (!manifest->sites.count && !manifest->layouts.count)
		return;

	struct kernel_types *types = kernel_types_of_supply(supply);

	look_up_all(manifest, types);

	supplied_list excerpts = kernel_types_excerpt(arena, types);

	EACH (excerpt, excerpts)
		PUSH(arena, manifest->types,
		     NEW(arena, struct manifest_types, excerpt->module, excerpt->build_id,
			 user_hex(arena, excerpt->btf, (ssize_t)excerpt->size)));
	kernel_types_free(types);
}

static struct supplied_types unpack(struct arena *arena, const struct manifest_types *carried)
{
	size_t size = strlen(carried->btf) / 2;
	uint8_t *bytes = arena_alloc(arena, size);

	for (size_t i = 0; i < size; i++)
		bytes[i] = strtoul((char[]){ carried->btf[2 * i], carried->btf[2 * i + 1], '\0' },
				   NULL, 16);
	return (struct supplied_types){
		carried->module,
		arena_printf(arena, "the %s that the bundle was compiled with", carried->module),
		carried->build_id, bytes, size
	};
}

struct supply *choose_supply(struct arena *arena, const struct manifest *manifest,
			     struct supply *given)
{
	if (given || !manifest->types.count || file_exists(RUNNING_BTF_DIRECTORY "/" KERNEL_PROPER))
		return given;

	struct supply *supply = supply_new(arena, "the bundle");

	EACH (carried, manifest->types)
		supply_add(supply, unpack(arena, carried));
	return supply;
}
