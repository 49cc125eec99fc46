#include "runtime/record/archive.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/file.h"
#include "runtime/base/names.h"
#include "runtime/record/reader.h"

#define TIME_PATTERN "+([0-9])-+([0-9]).+([0-9])Z"

struct archive {
	struct arena *arena;
	const char *folder;
	int descriptor; /* holds the lock */
	uint64_t limit_bytes;
	name_list patterns; /* of its own files' names */
};

static bool lock_folder(struct archive *archive, struct error *error)
{
	const char *folder = archive->folder;

	if (mkdir(folder, 0777) != 0 && errno != EEXIST)
		return fail(error, "cannot make the folder %s: %s", folder, strerror(errno));
	archive->descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (archive->descriptor < 0 && errno == ENOTDIR)
		return fail(error, "%s is not a folder", folder) ||
		       with_help(
			       error,
			       "the flight recorder saves a file for each incident, in the folder that -o names");
	if (archive->descriptor < 0 || eaccess(folder, W_OK | X_OK) != 0)
		return fail(error, "cannot write to %s: %s", folder, strerror(errno));
	if (flock(archive->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
		return fail(error, "another flight recorder is using %s", folder) ||
		       with_help(error, "give each one a folder of its own");
	return true;
}

struct archive *archive_open(const char *folder, uint64_t limit_bytes, struct error *error)
{
	struct arena *arena = arena_new();
	struct archive *archive =
		NEW(arena, struct archive, arena, folder, -1, .limit_bytes = limit_bytes);

	if (lock_folder(archive, error))
		return archive;
	archive_close(archive);
	return NULL;
}

void archive_close(struct archive *archive)
{
	if (!archive)
		return;
	if (archive->descriptor >= 0)
		close(archive->descriptor);
	arena_free(archive->arena);
}

const char *archive_new_path(struct archive *archive, struct arena *arena, const char *machine,
			     int64_t unix_ns)
{
	char *label = arena_strdup(arena, machine), moment[32];

	for (char *letter = label; *letter; letter++)
		if (!isalnum((unsigned char)*letter) && !strchr(".-", *letter))
			*letter = '_';

	const char *pattern = arena_printf(arena, "ntap-%s-" TIME_PATTERN ".ntr", label), *path;

	if (!has_name(archive->patterns, pattern))
		PUSH(archive->arena, archive->patterns, arena_strdup(archive->arena, pattern));
	do {
		strftime(moment, sizeof(moment), "%Y%m%d-%H%M%S",
			 gmtime_r(&(time_t){ unix_ns / NS_PER_SECOND }, &(struct tm){ 0 }));
		path = arena_printf(arena, "%s/ntap-%s-%s.%03dZ.ntr", archive->folder, label,
				    moment, (int)(unix_ns / NS_PER_MS % 1000));
		unix_ns += NS_PER_MS;
	} while (file_exists(path));
	return path;
}

struct saved_file {
	const char *path;
	struct stat status;
};

typedef LIST(struct saved_file *) saved_list;

static bool has_own_name(const struct archive *archive, const char *name)
{
	EACH (pattern, archive->patterns)
		if (fnmatch(pattern, name, FNM_EXTMATCH) == 0)
			return true;
	return false;
}

static saved_list list_files(const struct archive *archive, struct arena *arena)
{
	DIR *folder = opendir(archive->folder);
	saved_list files = { 0 };

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		struct saved_file file = { .path = arena_printf(arena, "%s/%s", archive->folder,
								entry->d_name) };

		if (has_own_name(archive, entry->d_name) && lstat(file.path, &file.status) == 0 &&
		    S_ISREG(file.status.st_mode))
			PUSH(arena, files, arena_copy(arena, &file, sizeof(file)));
	}
	if (folder)
		closedir(folder);
	return files;
}

static int compare_newest_first(const void *first, const void *second)
{
	const struct saved_file *a = *(struct saved_file *const *)first;
	const struct saved_file *b = *(struct saved_file *const *)second;

	return ORDER(b->status.st_mtime, a->status.st_mtime) ?: strcmp(b->path, a->path);
}

static bool holds_incident(const char *path)
{
	struct reader *reader = reader_open(path, &(struct error){ 0 });
	bool is_incident = reader && reader_recording(reader)->incident[0];

	reader_close(reader);
	return is_incident;
}

void archive_make_room(struct archive *archive, const char *path, uint64_t bytes)
{
	struct arena *arena = arena_new();
	saved_list files = list_files(archive, arena);

	SORT(files, compare_newest_first);
	EACH (file, files) {
		if (same(file->path, path))
			continue;
		bytes += file->status.st_size;
		if (bytes > archive->limit_bytes && holds_incident(file->path))
			unlink(file->path);
	}
	arena_free(arena);
}
