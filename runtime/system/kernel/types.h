/*
 * The types of a kernel and its modules, from BTF. A name is looked for in the module that was
 * asked about before the kernel proper, since modules define rival structs of one name.
 */
#pragma once

#include <bpf/btf.h>
#include <stdint.h>

#include "runtime/system/kernel/supply.h"

#define RUNNING_BTF_DIRECTORY "/sys/kernel/btf"

struct kernel_types;

typedef LIST(uint32_t) id_list;

/* Returns a descriptor of the raw BTF of a module or of KERNEL_PROPER, or -1. */
typedef int btf_opener(const char *where, const char *module, struct error *error);

btf_opener btf_open_in_directory;

/*
 * These read nothing until they are asked. A supply, which may be NULL, stands in for BTF that is
 * absent. A module's may be whole, or split from the kernel's. The running kernel takes from it
 * only the modules that it has loaded, and refuses another build.
 */
struct kernel_types *kernel_types_new(btf_opener *opener, const char *where, struct supply *supply);
struct kernel_types *kernel_types_of_running(struct supply *supply);
struct kernel_types *kernel_types_of_supply(struct supply *supply);
void kernel_types_free(struct kernel_types *types);

bool kernel_btf_is_supplied(struct kernel_types *types, const char *module);
name_list kernel_offered_modules(struct kernel_types *types); /* that the supply may have */

/* These three are of what has been asked for so far. */
supplied_list kernel_supplied_types(struct kernel_types *types);
name_list kernel_trusted_modules(struct kernel_types *types); /* supplied, with no proof of build */
id_list kernel_found_ids(struct kernel_types *types, const char *module);

/* `error` may be NULL. */
bool kernel_has_btf(struct kernel_types *types, const char *module, struct error *error);
const struct btf *kernel_btf(struct kernel_types *types, const char *module);

/* A module's BTF goes on from the kernel's. This is where its own types begin. */
uint32_t kernel_first_id(struct kernel_types *types, const char *module);

struct kernel_type {
	const struct btf *btf;
	uint32_t id;
};

struct kernel_member {
	struct kernel_type type;
	uint32_t bit_offset; /* from the last struct that the path named */
	uint32_t bit_size;   /* 0 unless it is a bit-field */
};

struct kernel_signature {
	const struct btf *btf;
	const struct btf_param *parameters;
	uint32_t count;
	uint32_t return_type;
	uint32_t id; /* of what has the name */
};

/* A module without BTF may be built in, so these go on to the kernel proper. */
bool kernel_find_struct(struct kernel_types *types, const char *module, const char *name,
			struct kernel_type *type);
bool kernel_find_enumerator(struct kernel_types *types, const char *module, const char *name,
			    int64_t *value);
bool kernel_find_signature(struct kernel_types *types, const char *module, const char *name,
			   bool is_tracepoint, struct kernel_signature *signature);

/*
 * For a hook that is known to be there. A module's BTF omits a function that has the name and the
 * type of one in the kernel proper, so only kallsyms shows that the module has its own.
 */
bool kernel_borrow_signature(struct kernel_types *types, const char *module, const char *name,
			     bool is_tracepoint, struct kernel_signature *signature);

/* Follows a path such as "arg.data" through embedded structs, and inside those with no name. */
bool kernel_find_member(struct kernel_type parent, const char *path, struct kernel_member *member);

/* Sees through typedefs and qualifiers, and gives a struct's name, or else its typedef's, or "". */
const struct btf_type *kernel_type_resolve(struct kernel_type *type, const char **name);
