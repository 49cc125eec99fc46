#include "runtime/system/kernel/excerpt.h"

#include "runtime/base/text.h"

enum {
	SAMPLED_FUNCTIONS = 16, /* one in so many */
	MAX_DEPTH = 64,
};

struct copier {
	const struct btf *from;
	struct btf *to;
	uint32_t *copies, *names; /* by id; 0 until one is made */
	int depth;
};

static uint32_t copy_type(struct copier *copier, uint32_t id);

/* A struct that is only pointed to needs no more than its name. */
static uint32_t copy_target(struct copier *copier, uint32_t id)
{
	struct kernel_type target = { copier->from, id };
	const char *name;

	if (!btf_is_composite(kernel_type_resolve(&target, &name)) || !name[0])
		return copy_type(copier, id);
	if (!copier->names[target.id])
		copier->names[target.id] = btf__add_fwd(copier->to, name, BTF_FWD_STRUCT);
	return copier->names[target.id];
}

/* The place of a type's Nth reference to another, or NULL after the last. */
static uint32_t *reference(const struct btf *btf, uint32_t id, int index)
{
	struct btf_type *type = (struct btf_type *)btf__type_by_id(btf, id);

	if (btf_is_composite(type))
		return index < btf_vlen(type) ? &btf_members(type)[index].type : NULL;
	if (btf_is_array(type))
		return index > 1 ? NULL
		       : index	 ? &btf_array(type)->index_type
				 : &btf_array(type)->type;
	if (btf_is_func_proto(type) && index)
		return index <= btf_vlen(type) ? &btf_params(type)[index - 1].type : NULL;
	return !index && (btf_is_ptr(type) || btf_is_mod(type) || btf_is_typedef(type) ||
			  btf_is_func(type) || btf_is_func_proto(type))
		       ? &type->type
		       : NULL;
}

static uint32_t copy_type(struct copier *copier, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(copier->from, id);

	if (!id || !type || copier->depth == MAX_DEPTH)
		return 0;
	if (copier->copies[id])
		return copier->copies[id];

	int copy = btf__add_type(copier->to, copier->from, type);

	if (copy < 0)
		return 0;
	copier->copies[id] = copy;
	copier->depth++;
	for (int i = 0; reference(copier->from, id, i); i++) {
		uint32_t other = (btf_is_ptr(type) ? copy_target : copy_type)(
			copier, *reference(copier->from, id, i));

		*reference(copier->to, copy, i) = other; /* which each addition may move */
	}
	copier->depth--;
	return copy;
}

static void sample_functions(struct copier *copier)
{
	size_t seen = 0;

	for (uint32_t id = 1; id < btf__type_cnt(copier->from); id++)
		if (btf_is_func(btf__type_by_id(copier->from, id)) &&
		    seen++ % SAMPLED_FUNCTIONS == 0)
			copy_type(copier, id);
}

static struct supplied_types *excerpt_of(struct arena *arena, struct kernel_types *types,
					 const struct supplied_types *whole)
{
	const struct btf *btf = kernel_btf(types, whole->module);
	struct copier copier = { btf, btf__new_empty(),
				 xcalloc(btf__type_cnt(btf), sizeof(uint32_t)),
				 .names = xcalloc(btf__type_cnt(btf), sizeof(uint32_t)) };
	id_list found = kernel_found_ids(types, whole->module);
	uint32_t size = 0;

	EACH (id, found)
		copy_type(&copier, id);
	if (!whole->build_id[0] && same(whole->module, KERNEL_PROPER))
		sample_functions(&copier);

	const void *bytes = btf__raw_data(copier.to, &size);
	struct supplied_types *excerpt =
		NEW(arena, struct supplied_types, whole->module, whole->origin, whole->build_id,
		    arena_copy(arena, bytes, size), size);

	btf__free(copier.to);
	free(copier.copies);
	free(copier.names);
	return excerpt;
}

supplied_list kernel_types_excerpt(struct arena *arena, struct kernel_types *types)
{
	supplied_list wholes = kernel_supplied_types(types), excerpts = { 0 };

	EACH (whole, wholes)
		PUSH(arena, excerpts, excerpt_of(arena, types, whole));
	return excerpts;
}
