#include "runtime/system/kernel/cgroups.h"

#include <fts.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "runtime/base/text.h"

/* An id is the inode of the cgroup's folder. Opening it by a handle would take another privilege.
 */
static const char *search(struct arena *arena, char *root, uint64_t id)
{
	FTS *tree = fts_open((char *[]){ root, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
	const char *path = NULL;
	struct stat status;

	for (const FTSENT *entry; tree && !path && (entry = fts_read(tree));)
		if (entry->fts_info == FTS_D && lstat(entry->fts_path, &status) == 0 &&
		    status.st_ino == id)
			path = arena_strdup(arena, entry->fts_level ? entry->fts_path + strlen(root)
								    : "/");
	if (tree)
		fts_close(tree);
	return path;
}

/* A container may have its own part of the tree mounted as well as the whole. */
const char *cgroup_path(struct arena *arena, uint64_t id)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const char *longest = NULL;

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
		const char *path =
			same(mount->mnt_type, "cgroup2") ? search(arena, mount->mnt_dir, id) : NULL;

		if (path && (!longest || strlen(path) > strlen(longest)))
			longest = path;
	}
	if (mounts)
		endmntent(mounts);
	return longest;
}
