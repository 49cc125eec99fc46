#include "compiler/parse/trust.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/number.h"
#include "runtime/base/text.h"

static bool is_trusted_user(uid_t user, const char *shipped_folder)
{
	struct stat folder;
	int64_t caller;

	return user == 0 || (parse_integer(getenv("SUDO_UID") ?: "", &caller) && user == caller) ||
	       (stat(shipped_folder, &folder) == 0 && user == folder.st_uid);
}

/* Some file systems show all as writable, so the shipped tapsets are trusted as far as ntap itself
 * is. */
static bool check_trust(int descriptor, const char *path, const char *shipped_folder,
			struct error *error)
{
	bool is_shipped = strncmp(path, shipped_folder, strlen(shipped_folder)) == 0 &&
			  path[strlen(shipped_folder)] == '/';
	struct stat status;

	if (fstat(descriptor, &status) != 0)
		return fail(error, "cannot read %s: %m", path);
	if (!is_trusted_user(status.st_uid, shipped_folder))
		fail(error, "root will not load the tapset %s, which belongs to user %u", path,
		     status.st_uid);
	else if (status.st_mode & S_IWOTH && !is_shipped)
		fail(error, "root will not load the tapset %s, which anyone can write", path);
	else
		return true;
	return with_help(error,
			 "if you trust it, make it root's alone: chown root FILE; chmod o-w FILE");
}

struct source *read_trusted_tapset(struct arena *arena, const char *path,
				   const char *shipped_folder, struct error *error)
{
	/* Opening a named pipe would otherwise wait for a writer. */
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct source *source = NULL;

	if (descriptor < 0) {
		fail(error, "cannot open %s: %m", path);
		return NULL;
	}
	if (geteuid() || check_trust(descriptor, path, shipped_folder, error))
		source = source_read_descriptor(arena, descriptor, path, error);
	close(descriptor);
	return source;
}
