#include "runtime/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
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
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0)
		return fail(error, "cannot open %s: %s", path, strerror(errno));

	bool ok = file_read_descriptor(descriptor, path, limit, contents, error);

	close(descriptor);
	return ok;
}

static bool write_and_close(FILE *file, const void *bytes, size_t size)
{
	if (!file)
		return false;

	bool written = fwrite(bytes, 1, size, file) == size;

	return (file == stdout ? fflush(file) : fclose(file)) == 0 && written;
}

bool file_write(const char *path, const void *bytes, size_t size, struct error *error)
{
	return write_and_close(path ? fopen(path, "we") : stdout, bytes, size) ||
	       fail(error, "cannot write %s: %s", path ?: "to standard output", strerror(errno));
}

/* Whatever the umask, others cannot write it. */
static bool write_new_file(const char *path, const void *bytes, size_t size)
{
	int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	return descriptor >= 0 && write_and_close(fdopen(descriptor, "w"), bytes, size);
}

bool file_replace(const char *path, const void *bytes, size_t size, struct error *error)
{
	struct text draft = { 0 };

	text_printf(&draft, "%s.%d.part", path, getpid());

	bool ok = write_new_file(draft.bytes, bytes, size) && rename(draft.bytes, path) == 0;

	if (!ok) {
		fail(error, "cannot write %s: %s", path, strerror(errno));
		unlink(draft.bytes);
	}
	text_free(&draft);
	return ok;
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}
