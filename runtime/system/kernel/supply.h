/* Types for a kernel or modules that have no BTF: what --btf names, or what a bundle carries. */
#pragma once

#include "runtime/base/error.h"

#define KERNEL_PROPER "vmlinux"
#define MODULE_FILES "*.ko?(.debug)"

/* A module's name has _ where its file's may have -. */
const char *module_of_file(struct arena *arena, const char *path);

struct supplied_types {
	const char *module;
	const char *origin;   /* for messages */
	const char *build_id; /* empty if it came as bare BTF */
	const void *btf;
	size_t size;
};

typedef LIST(const struct supplied_types *) supplied_list;

struct supply;

/* A folder, or the kernel's own file. Each file is read when first asked for, and only once. */
struct supply *supply_at(struct arena *arena, const char *path);

/* One that has only what it is given. */
struct supply *supply_new(struct arena *arena, const char *title);
void supply_add(struct supply *supply, struct supplied_types types);

const char *supply_title(const struct supply *supply);

/* These three take NULL for none. */
bool supply_check(const struct supply *supply, struct error *error); /* that its path is there */
bool supply_has_kernel(const struct supply *supply);
name_list supply_modules(struct supply *supply); /* without those in subfolders */

/* The release that the path shows, as a debug package's does; or else the kernel's folder. */
const char *supply_release_or_folder(const struct supply *supply);

const struct supplied_types *supply_read(struct supply *supply, const char *module,
					 struct error *error);
