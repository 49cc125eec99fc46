#include "runtime/system/kernel/types.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/base/hash_table.h"
#include "runtime/base/text.h"
#include "runtime/system/kernel/builds.h"

enum name_kind {
	NAME_OF_STRUCT, /* or of a union */
	NAME_OF_TYPEDEF,
	NAME_OF_FUNCTION,
	NAME_KINDS
};

struct module {
	const char *name;
	struct btf *btf; /* NULL if it could not be read */
	struct error *failure;
	uint32_t first_id;
	const struct supplied_types *supplied; /* NULL if the BTF is its own */
	bool is_trusted;
	id_list found;

	/* Its own types by name, made when first needed. libbpf's look-up reads every type. */
	TABLE(uint32_t) ids[NAME_KINDS];
	struct arena *arena;
};

struct kernel_types {
	struct arena *arena;
	btf_opener *opener;
	const char *where;
	struct supply *supply;
	LIST(struct module *) modules;
};

int btf_open_in_directory(const char *where, const char *module, struct error *error)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", where, module);

	int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0)
		fail(error, "cannot open %s: %s", path, strerror(errno));
	return descriptor;
}

struct kernel_types *kernel_types_new(btf_opener *opener, const char *where, struct supply *supply)
{
	struct arena *arena = arena_new();

	return NEW(arena, struct kernel_types, arena, opener, where, .supply = supply);
}

struct kernel_types *kernel_types_of_running(struct supply *supply)
{
	return kernel_types_new(btf_open_in_directory, RUNNING_BTF_DIRECTORY, supply);
}

struct kernel_types *kernel_types_of_supply(struct supply *supply)
{
	return kernel_types_new(NULL, "", supply);
}

void kernel_types_free(struct kernel_types *types)
{
	if (!types)
		return;
	EACH (module, types->modules)
		btf__free(module->btf);
	arena_free(types->arena);
}

static const char *name_of(const struct btf *btf, uint32_t offset)
{
	return btf__name_by_offset(btf, offset) ?: "";
}

static struct module *open_module(struct kernel_types *types, const char *name);

static bool is_running(const struct kernel_types *types)
{
	return same(types->where, RUNNING_BTF_DIRECTORY);
}

static bool is_loaded(const struct kernel_types *types, const char *module)
{
	return file_exists(arena_printf(types->arena, "/sys/module/%s/initstate", module));
}

/* Only the strings of whole BTF begin with the empty one. */
static bool is_whole(int descriptor)
{
	struct btf_header header;
	char first;

	return pread(descriptor, &header, sizeof(header), 0) == sizeof(header) &&
	       pread(descriptor, &first, 1, (off_t)header.hdr_len + header.str_off) == 1 && !first;
}

/* It closes the descriptor. libbpf 1.1 reads split BTF only from a path. */
static bool parse(struct module *module, int descriptor, struct btf *base, const char *origin)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
	module->btf = btf__parse_raw_split(path, base);
	module->first_id = base ? btf__type_cnt(base) : 1;
	if (!module->btf)
		fail(module->failure, "the BTF of %s in %s cannot be read: %s", module->name,
		     origin, strerror(errno));
	close(descriptor);
	return module->btf != NULL;
}

static void forget(struct module *module)
{
	btf__free(module->btf);
	*module =
		(struct module){ module->name, .failure = module->failure, .arena = module->arena };
}

static bool read_supplied(struct kernel_types *types, struct module *module, struct btf *base)
{
	const struct supplied_types *supplied =
		supply_read(types->supply, module->name, module->failure);

	if (!supplied)
		return false;

	int descriptor = memfd_create("btf", MFD_CLOEXEC);

	if (write(descriptor, supplied->btf, supplied->size) != (ssize_t)supplied->size) {
		fail(module->failure, "cannot make a memory file for BTF: %m");
		close(descriptor);
		return false;
	}
	if (!parse(module, descriptor, is_whole(descriptor) ? NULL : base, supplied->origin))
		return false;

	enum build_verdict verdict =
		is_running(types) ? compare_with_running(supplied, module->btf, module->failure)
				  : BUILD_IS_PLAUSIBLE;

	module->supplied = supplied;
	module->is_trusted = verdict == BUILD_IS_PLAUSIBLE;
	if (verdict == BUILD_DIFFERS)
		forget(module);
	return module->btf != NULL;
}

static int open_own(struct kernel_types *types, struct module *module)
{
	return types->opener ? types->opener(types->where, module->name, module->failure) : -1;
}

/* Types that the user gave are refused if they are wrong, even where they are not needed. */
static void read_kernel(struct kernel_types *types, struct module *kernel)
{
	if (supply_has_kernel(types->supply) && !read_supplied(types, kernel, NULL))
		return;

	int descriptor = open_own(types, kernel);

	if (descriptor < 0)
		return;
	forget(kernel);
	parse(kernel, descriptor, NULL, types->where);
}

static void read_module(struct kernel_types *types, struct module *module)
{
	const struct module *kernel = open_module(types, KERNEL_PROPER);

	if (!kernel->btf) {
		module->failure = kernel->failure;
		return;
	}

	int descriptor = kernel->supplied ? -1 : open_own(types, module);

	if (descriptor >= 0)
		parse(module, descriptor, kernel->btf, types->where);
	else if (types->supply && (!is_running(types) || is_loaded(types, module->name)))
		read_supplied(types, module, kernel->btf);
	else if (kernel->supplied)
		fail(module->failure, "module %s is not loaded", module->name);
}

static struct module *open_module(struct kernel_types *types, const char *name)
{
	EACH (module, types->modules)
		if (same(module->name, name))
			return module;

	struct module *module = NEW(
		types->arena, struct module, .name = arena_strdup(types->arena, name),
		.failure = arena_alloc(types->arena, sizeof(struct error)), .arena = types->arena);

	PUSH(types->arena, types->modules, module);
	(same(name, KERNEL_PROPER) ? read_kernel : read_module)(types, module);
	return module;
}

bool kernel_has_btf(struct kernel_types *types, const char *name, struct error *error)
{
	const struct module *module = open_module(types, name);

	if (!module->btf && error)
		*error = *module->failure;
	return module->btf != NULL;
}

const struct btf *kernel_btf(struct kernel_types *types, const char *module)
{
	return open_module(types, module)->btf;
}

bool kernel_btf_is_supplied(struct kernel_types *types, const char *module)
{
	return open_module(types, module)->supplied != NULL;
}

name_list kernel_offered_modules(struct kernel_types *types)
{
	if (!types->supply || !is_running(types))
		return supply_modules(types->supply);

	name_list names = { 0 }, loaded = { 0 };

	names_in_folder(types->arena, "/sys/module", &names);
	EACH (name, names)
		if (is_loaded(types, name))
			PUSH(types->arena, loaded, name);
	return loaded;
}

supplied_list kernel_supplied_types(struct kernel_types *types)
{
	supplied_list all = { 0 };

	EACH (module, types->modules)
		if (module->supplied)
			PUSH(types->arena, all, module->supplied);
	return all;
}

name_list kernel_trusted_modules(struct kernel_types *types)
{
	name_list names = { 0 };

	EACH (module, types->modules)
		if (module->is_trusted)
			PUSH(types->arena, names, module->name);
	return names;
}

id_list kernel_found_ids(struct kernel_types *types, const char *module)
{
	return open_module(types, module)->found;
}

uint32_t kernel_first_id(struct kernel_types *types, const char *module)
{
	return open_module(types, module)->first_id;
}

static bool is_of_kind(const struct btf_type *type, enum name_kind kind)
{
	return kind == NAME_OF_STRUCT	 ? btf_is_composite(type)
	       : kind == NAME_OF_TYPEDEF ? btf_is_typedef(type)
					 : btf_is_func(type);
}

/* Backwards, so that of namesakes the first is left. */
static void index_names(struct module *module, enum name_kind kind)
{
	for (uint32_t id = btf__type_cnt(module->btf); id-- > module->first_id;) {
		const struct btf_type *type = btf__type_by_id(module->btf, id);

		if (type->name_off && is_of_kind(type, kind))
			*TABLE_PUT(module->arena, module->ids[kind],
				   text_key(name_of(module->btf, type->name_off))) = id;
	}
}

static bool note_found(struct module *module, uint32_t id)
{
	if (module->supplied)
		PUSH(module->arena, module->found, id);
	return true;
}

static bool find_in(struct module *module, const char *name, enum name_kind kind,
		    struct kernel_type *found)
{
	if (module->btf && !module->ids[kind].count)
		index_names(module, kind);

	uint32_t id = TABLE_GET(module->ids[kind], text_key(name));

	if (!id)
		return false;
	*found = (struct kernel_type){ module->btf, id };
	return note_found(module, id);
}

const struct btf_type *kernel_type_resolve(struct kernel_type *type, const char **name)
{
	const struct btf_type *resolved = btf__type_by_id(type->btf, type->id);
	uint32_t name_offset = 0;

	for (int depth = 0; resolved && depth < 64; depth++) {
		if (!btf_is_mod(resolved) && !btf_is_typedef(resolved)) {
			if (name)
				*name = name_of(type->btf, resolved->name_off ?: name_offset);
			return resolved;
		}
		if (btf_is_typedef(resolved))
			name_offset = resolved->name_off;
		type->id = resolved->type;
		resolved = btf__type_by_id(type->btf, type->id);
	}

	/* Broken BTF: call it void. */
	type->id = 0;
	return kernel_type_resolve(type, name);
}

static bool find_struct_in(struct module *module, const char *name, struct kernel_type *type)
{
	return (find_in(module, name, NAME_OF_STRUCT, type) ||
		find_in(module, name, NAME_OF_TYPEDEF, type)) &&
	       btf_is_composite(kernel_type_resolve(type, NULL));
}

bool kernel_find_struct(struct kernel_types *types, const char *module, const char *name,
			struct kernel_type *type)
{
	return find_struct_in(open_module(types, module), name, type) ||
	       find_struct_in(open_module(types, KERNEL_PROPER), name, type);
}

static bool find_enumerator_in(struct module *module, const char *name, int64_t *value)
{
	for (uint32_t id = module->first_id; module->btf && id < btf__type_cnt(module->btf); id++) {
		const struct btf_type *type = btf__type_by_id(module->btf, id);

		for (int i = 0; btf_is_enum(type) && i < btf_vlen(type); i++) {
			const struct btf_enum *entry = &btf_enum(type)[i];

			if (same(name_of(module->btf, entry->name_off), name)) {
				*value = btf_kflag(type) ? entry->val
							 : (int64_t)(uint32_t)entry->val;
				return note_found(module, id);
			}
		}
		for (int i = 0; btf_is_enum64(type) && i < btf_vlen(type); i++) {
			if (same(name_of(module->btf, btf_enum64(type)[i].name_off), name)) {
				*value = (int64_t)btf_enum64_value(&btf_enum64(type)[i]);
				return note_found(module, id);
			}
		}
	}
	return false;
}

bool kernel_find_enumerator(struct kernel_types *types, const char *module, const char *name,
			    int64_t *value)
{
	return find_enumerator_in(open_module(types, module), name, value) ||
	       find_enumerator_in(open_module(types, KERNEL_PROPER), name, value);
}

static bool find_prototype(struct module *module, const char *prefix, const char *name,
			   enum name_kind kind, struct kernel_signature *signature)
{
	char full_name[256];
	struct kernel_type found;

	snprintf(full_name, sizeof(full_name), "%s%s", prefix, name);
	if (!find_in(module, full_name, kind, &found))
		return false;

	/* A function, or a typedef of a pointer to one. */
	const struct btf_type *type = btf__type_by_id(found.btf, found.id);

	for (int step = 0; step < 2 && type && !btf_is_func_proto(type); step++)
		type = btf__type_by_id(found.btf, type->type);
	if (!type || !btf_is_func_proto(type))
		return false;
	*signature = (struct kernel_signature){ found.btf, btf_params(type), btf_vlen(type),
						type->type, found.id };
	return true;
}

bool kernel_find_signature(struct kernel_types *types, const char *module_name, const char *name,
			   bool is_tracepoint, struct kernel_signature *signature)
{
	struct module *module = open_module(types, module_name);

	if (!module->btf)
		module = open_module(types, KERNEL_PROPER);
	if (!is_tracepoint)
		return find_prototype(module, "", name, NAME_OF_FUNCTION, signature);

	/* The typedef is always there, but only the functions have the parameters' names. */
	if (!find_prototype(module, "__probestub_", name, NAME_OF_FUNCTION, signature) &&
	    !find_prototype(module, "__traceiter_", name, NAME_OF_FUNCTION, signature) &&
	    !find_prototype(module, "btf_trace_", name, NAME_OF_TYPEDEF, signature))
		return false;
	if (signature->count) { /* the first is the tracer's own */
		signature->parameters++;
		signature->count--;
	}
	return true;
}

bool kernel_borrow_signature(struct kernel_types *types, const char *module, const char *name,
			     bool is_tracepoint, struct kernel_signature *signature)
{
	return kernel_find_signature(types, module, name, is_tracepoint, signature) ||
	       (!is_tracepoint &&
		kernel_find_signature(types, KERNEL_PROPER, name, false, signature));
}

static bool find_child(struct kernel_type parent, const char *name, size_t length, int depth,
		       struct kernel_member *found)
{
	const struct btf_type *type = kernel_type_resolve(&parent, NULL);

	for (int i = 0; btf_is_composite(type) && depth < 32 && i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *own_name = name_of(parent.btf, member->name_off);
		struct kernel_type own_type = { parent.btf, member->type };

		if (strncmp(own_name, name, length) == 0 && !own_name[length]) {
			*found = (struct kernel_member){ own_type, btf_member_bit_offset(type, i),
							 btf_member_bitfield_size(type, i) };
			return true;
		}
		if (!*own_name && find_child(own_type, name, length, depth + 1, found)) {
			found->bit_offset += btf_member_bit_offset(type, i);
			return true;
		}
	}
	return false;
}

bool kernel_find_member(struct kernel_type parent, const char *path, struct kernel_member *member)
{
	size_t length = strcspn(path, ".");

	if (!find_child(parent, path, length, 0, member))
		return false;
	return !path[length] || kernel_find_member(member->type, path + length + 1, member);
}
