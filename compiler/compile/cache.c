#include "compiler/compile/cache.h"

#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "runtime/base/file.h"
#include "runtime/base/hash.h"

enum {
	MAX_ENTRIES = 200,
	MAX_ENTRY_BYTES = 128 << 20,
};

/* What is in the cache may be run as root, so nobody else may have been able to put it there. */
static bool is_ours(const struct stat *status)
{
	return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool is_our_folder(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 && status.st_uid == geteuid();
}

/* Under sudo HOME may still be the user's, where root should neither look nor leave files. */
static const char *cache_home(struct arena *arena)
{
	const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	if (chosen && chosen[0] == '/')
		return chosen;
	if (!is_our_folder(home)) {
		const struct passwd *account = getpwuid(geteuid());

		home = account ? account->pw_dir : NULL;
	}
	return is_our_folder(home) ? arena_printf(arena, "%s/.cache", home) : NULL;
}

const char *cache_path(struct arena *arena, const struct text *inputs)
{
	const char *home = cache_home(arena);
	struct stat status;

	if (!home)
		return NULL;

	const char *folder = arena_printf(arena, "%s/ntap", home);

	mkdir(home, 0700);
	mkdir(folder, 0700);
	if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || !is_ours(&status))
		return NULL;
	return arena_printf(arena, "%s/%016llx.nto", folder,
			    (unsigned long long)hash_bytes(inputs->bytes, inputs->length));
}

static void build_entry(const char *bundle, size_t size, const struct text *inputs,
			struct text *entry)
{
	uint32_t checksum = crc32_z(0, (const unsigned char *)bundle, size);

	text_add(entry, bundle, size);
	text_add(entry, inputs->bytes, inputs->length);
	text_add(entry, &checksum, sizeof(checksum));
}

bool cache_load(const char *path, const struct text *inputs, struct text *bundle)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	size_t trailer = inputs->length + sizeof(uint32_t);
	struct text entry = { 0 }, expected = { 0 };
	struct stat status;
	struct error ignored;

	if (descriptor < 0)
		return false;

	bool is_hit = fstat(descriptor, &status) == 0 && is_ours(&status) &&
		      file_read_descriptor(descriptor, path, MAX_ENTRY_BYTES, &entry, &ignored) &&
		      entry.length > trailer;

	if (is_hit) {
		build_entry(entry.bytes, entry.length - trailer, inputs, &expected);
		is_hit = memcmp(entry.bytes, expected.bytes, entry.length) == 0;
	}
	if (is_hit)
		text_add(bundle, entry.bytes, entry.length - trailer);
	close(descriptor);
	text_free(&entry);
	text_free(&expected);
	return is_hit;
}

/* One entry comes for each that goes, so the cache stays at its limit. */
static void evict_oldest(const char *entry_path)
{
	struct text pattern = { 0 };
	const char *oldest = NULL;
	time_t oldest_time = 0;
	struct stat status;
	glob_t entries = { 0 };

	text_printf(&pattern, "%.*s*.nto", (int)(basename(entry_path) - entry_path), entry_path);
	glob(pattern.bytes, GLOB_NOSORT, NULL, &entries);
	for (size_t i = 0; entries.gl_pathc >= MAX_ENTRIES && i < entries.gl_pathc; i++) {
		if (stat(entries.gl_pathv[i], &status) == 0 &&
		    (!oldest || status.st_mtime < oldest_time)) {
			oldest = entries.gl_pathv[i];
			oldest_time = status.st_mtime;
		}
	}
	if (oldest)
		unlink(oldest);
	globfree(&entries);
	text_free(&pattern);
}

bool cache_store(const char *path, const struct text *inputs, const struct text *bundle)
{
	struct text entry = { 0 };
	struct error ignored;

	evict_oldest(path);
	build_entry(bundle->bytes, bundle->length, inputs, &entry);

	bool ok = file_replace(path, entry.bytes, entry.length, &ignored);

	text_free(&entry);
	return ok;
}
