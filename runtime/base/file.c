#include "runtime/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool file_read_descriptor(int descriptor, const char *name, size_t limit, struct text *contents,
			  struct error *error)
{
	char buffer[16 * 1024];
	ssize_t count;

	while ((count = read(descriptor, buffer, sizeof(buffer))) > 0) {
		text_add(contents, buffer, (size_t)count);
		if (contents->length > limit)
			return fail(error, "%s is larger than the limit of %zu KiB", name,
				    limit / 1024);
	}
	return count == 0 || fail(error, "cannot read %s: %s", name, strerror(errno));
}

bool file_read(const char *path, size_t limit, struct text *contents, struct error *error)
{
	if (is_standard(path))
		return file_read_descriptor(STDIN_FILENO, "standard input", limit, contents, error);

	int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0)
		return fail(error, "cannot open %s: %s", path, strerror(errno));

	bool ok = file_read_descriptor(descriptor, path, limit, contents, error);

	close(descriptor);
	return ok;
}

static bool write_all(int descriptor, const char *bytes, size_t size)
{
	for (ssize_t count; size; bytes += count, size -= (size_t)count)
		if ((count = write(descriptor, bytes, size)) < 0)
			return false;
	return true;
}

static int copy_standard_input(struct error *error)
{
	const char *folder = getenv("TMPDIR") ?: "/tmp";
	char path[PATH_MAX], buffer[64 * 1024];
	ssize_t count = 0;

	snprintf(path, sizeof(path), "%s/ntap-input-XXXXXX", folder);

	int copy = mkostemp(path, O_CLOEXEC);
	bool ok = copy >= 0 && unlink(path) == 0;

	while (ok && (count = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0)
		ok = write_all(copy, buffer, (size_t)count);
	if (ok && !count)
		return copy;
	if (ok) {
		fail(error, "cannot read standard input: %m");
	} else {
		fail(error, "cannot keep standard input in %s: %m", folder);
		with_help(error, "set TMPDIR to a folder that has room for it, or name a file");
	}
	if (copy >= 0)
		close(copy);
	return -1;
}

int file_of_standard_input(struct error *error)
{
	static int whole = -1;
	struct stat file;

	if (whole < 0 && fstat(STDIN_FILENO, &file) == 0 && S_ISREG(file.st_mode) &&
	    lseek(STDIN_FILENO, 0, SEEK_CUR) == 0)
		whole = STDIN_FILENO;
	if (whole < 0 && (whole = copy_standard_input(error)) < 0)
		return -1;

	int descriptor = fcntl(whole, F_DUPFD_CLOEXEC, 0);

	if (descriptor < 0)
		fail(error, "cannot read standard input: %m");
	return descriptor;
}

/* Whatever the umask, others cannot write it. */
static bool write_to_path(const char *path, int how, const void *bytes, size_t size)
{
	int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | how, 0644);

	if (descriptor < 0)
		return false;

	bool written = write_all(descriptor, bytes, size);

	return close(descriptor) == 0 && written;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
	return write_to_path(path, O_TRUNC, bytes, size) ||
	       fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool file_replace(const char *path, const void *bytes, size_t size, struct error *error)
{
	struct text draft = { 0 };

	text_printf(&draft, "%s.%d.part", path, getpid());

	bool ok = write_to_path(draft.bytes, O_EXCL, bytes, size) && rename(draft.bytes, path) == 0;

	if (!ok) {
		fail(error, "cannot write %s: %s", path, strerror(errno));
		unlink(draft.bytes);
	}
	text_free(&draft);
	return ok;
}

uint64_t file_inode(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_ino : 0;
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

void names_in_folder(struct arena *arena, const char *folder, name_list *names)
{
	DIR *entries = opendir(folder);

	if (!entries)
		return;
	for (const struct dirent *entry; (entry = readdir(entries));)
		PUSH(arena, *names, arena_strdup(arena, entry->d_name));
	closedir(entries);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

/* Not by fts, which on a 32-bit machine takes the folders of some file systems for empty. */
bool files_below(struct arena *arena, const char *folder, const char *pattern, name_list *paths,
		 struct error *error)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, by_name);

	if (count < 0)
		return fail(error, "cannot read the folder %s: %s", folder, strerror(errno));

	const char *joint = folder[strlen(folder) - 1] == '/' ? "" : "/";

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		const char *path = arena_printf(arena, "%s%s%s", folder, joint, name);
		struct stat status;
		bool is_seen = name[0] != '.' && lstat(path, &status) == 0;

		if (is_seen && S_ISDIR(status.st_mode))
			files_below(arena, path, pattern, paths, &(struct error){ 0 });
		else if (is_seen && fnmatch(pattern, name, FNM_EXTMATCH) == 0)
			PUSH(arena, *paths, path);
		free(entries[i]);
	}
	free(entries);
	return true;
}
