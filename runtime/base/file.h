/* Whole files. */
#pragma once

#include <sys/stat.h>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

/* Whether the path, which may be NULL, stands for standard input or output. */
static inline bool is_standard(const char *path)
{
	return path && same(path, "-");
}

/*
 * Standard input as a regular file, which can be read more than once; a pipe is first copied to a
 * temporary one. Returns a new descriptor, or -1.
 */
int file_of_standard_input(struct error *error);

/* Both append to `contents`, and refuse more than `limit` bytes. The path may be "-". */
bool file_read(const char *path, size_t limit, struct text *contents, struct error *error);
bool file_read_descriptor(int descriptor, const char *name, size_t limit, struct text *contents,
			  struct error *error);

/* For a path that the user names, see destination.h. */
bool file_write(const char *path, const void *bytes, size_t size, struct error *error);

/* Readers see the old file or the new one, never a part. */
bool file_replace(const char *path, const void *bytes, size_t size, struct error *error);

bool file_exists(const char *path);
uint64_t file_inode(const char *path); /* 0 if there is no such file */

/* Appends the names in a folder, in no order, and with . and .. among them; none if it is
 * unreadable. */
void names_in_folder(struct arena *arena, const char *folder, name_list *names);

/*
 * Appends the files in and below the folder whose names match the ksh pattern, in order of their
 * paths. It passes over hidden names, links to folders, and subfolders that cannot be read.
 */
bool files_below(struct arena *arena, const char *folder, const char *pattern, name_list *paths,
		 struct error *error);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
