#include "runtime/base/destination.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/outlets.h"

static bool is_named_as_script(const char *path)
{
	const char *ending = strrchr(path, '.') ?: "";

	return same(ending, ".ntp") || same(ending, ".stp") || same(ending, ".ntpm") ||
	       same(ending, ".stpm");
}

static bool has_magic(const void *bytes, const char *magic)
{
	return memcmp(bytes, magic, strlen(magic)) == 0;
}

/* What the file is, if `content` may not take its place; else NULL. Even a damaged one counts. */
static const char *what_would_be_lost(const char *path, enum content content)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf64_Ehdr head = { 0 };
	char target[PATH_MAX];

	if (descriptor >= 0) {
		if (read(descriptor, &head, sizeof(head)) < 0)
			head = (Elf64_Ehdr){ 0 };
		close(descriptor);
	}
	if (has_magic(&head, "\x89NTR"))
		return content == CONTENT_RECORDING ? NULL : "a recording";
	if (has_magic(&head, ELFMAG) && head.e_machine == EM_BPF)
		return content == CONTENT_BUNDLE ? NULL : "a bundle";
	if (has_magic(&head, ELFMAG))
		return "a program";
	if (has_magic(&head, "\x9f\xeb\x01"))
		return "a kernel's BTF";
	if (has_magic(&head, "#!"))
		return "a script";
	if (realpath(path, target) && is_named_as_script(target))
		return content == CONTENT_SCRIPT ? NULL : "a script";
	return NULL;
}

static bool refuse(const char *path, const char *what, enum content content, struct error *error)
{
	fail(error, "%s is %s, which %s would overwrite", path, what,
	     content == CONTENT_BUNDLE ? "the bundle" : "-o");
	return with_help(error, "choose another name");
}

bool destination_check(const char *path, enum content content, name_list inputs,
		       struct error *error)
{
	struct stat file, other;

	if (is_standard(path) && isatty(STDOUT_FILENO))
		return fail_usage(error, "a %s is binary, and standard output is a terminal",
				  content == CONTENT_BUNDLE ? "bundle" : "recording") ||
		       with_help(error, "name a file in place of -, or add a pipe");
	if (!path || is_standard(path) || stat(path, &file) != 0)
		return true;
	if (S_ISBLK(file.st_mode))
		return refuse(path, "a disk", content, error);
	if (!S_ISREG(file.st_mode) || !file.st_size)
		return true;

	const char *what = what_would_be_lost(path, content);

	EACH (input, inputs)
		if (!what && stat(input, &other) == 0 && same_file(&file, &other))
			what = "an input of this run";
	return !what || refuse(path, what, content, error);
}

bool destination_open(struct destination *destination, const char *path, enum content content,
		      struct error *error)
{
	int how = O_WRONLY | O_CLOEXEC | O_NOCTTY | O_CREAT;

	/* Whatever the umask, others cannot write what root may run. */
	mode_t mode = content == CONTENT_SCRIPT || content == CONTENT_BUNDLE ? 0644 : 0666;

	*destination = (struct destination){ path, .descriptor = path ? -1 : STDOUT_FILENO };
	if (!path)
		return true;
	if (is_standard(path))
		return (destination->descriptor = outlets_reserve_output()) >= 0 ||
		       fail(error, "cannot write to standard output: %m");
	if (!destination_check(path, content, (name_list){ 0 }, error))
		return false;
	destination->descriptor = open(path, how | O_EXCL, mode);
	destination->is_new = destination->descriptor >= 0;
	if (!destination->is_new)
		destination->descriptor = outlets_open(path, how, mode, error);
	destination->is_open = destination->descriptor >= 0;
	return destination->is_open;
}

/* EINVAL is what a pipe or a device says. */
static void note_outcome(struct destination *destination, int outcome)
{
	if (outcome != 0 && errno != EINVAL && !destination->failure)
		destination->failure = errno;
}

void destination_begin(struct destination *destination)
{
	if (destination->is_open && !destination->has_begun)
		note_outcome(destination, ftruncate(destination->descriptor, 0));
	destination->has_begun = true;
}

void destination_add(struct destination *destination, const void *bytes, size_t size)
{
	if (!size || destination->descriptor < 0)
		return;
	destination_begin(destination);
	for (size_t done = 0; done < size && !destination->failure;) {
		ssize_t count =
			write(destination->descriptor, (const char *)bytes + done, size - done);

		if (count >= 0) {
			done += (size_t)count;
			destination->bytes += (size_t)count;
		} else if (errno != EINTR) {
			destination->failure = errno;
		}
	}
}

static ssize_t add_printed(void *context, const char *bytes, size_t size)
{
	struct destination *destination = context;

	destination_add(destination, bytes, size);
	if (!destination->failure)
		return (ssize_t)size;
	errno = destination->failure;
	return 0;
}

FILE *destination_stream(struct destination *destination)
{
	return fopencookie(destination, "w", (cookie_io_functions_t){ .write = add_printed });
}

void destination_sync(struct destination *destination)
{
	if (destination->descriptor >= 0)
		note_outcome(destination, fsync(destination->descriptor));
}

bool destination_is_sound(const struct destination *destination, struct error *error)
{
	const char *path = destination->path;

	return !destination->failure ||
	       fail(error, "cannot write %s: %s",
		    !path || is_standard(path) ? "to standard output" : path,
		    strerror(destination->failure));
}

static void close_file(struct destination *destination)
{
	if (!destination->is_open)
		return;

	/* A network file system may tell only now that it had no room. */
	note_outcome(destination, close(destination->descriptor));
	destination->descriptor = -1;
	destination->is_open = false;
}

bool destination_finish(struct destination *destination, struct error *error)
{
	if (destination->is_open)
		destination_begin(destination);
	close_file(destination);
	destination->is_new &= destination->failure != 0;
	return destination_is_sound(destination, error);
}

void destination_abandon(struct destination *destination)
{
	close_file(destination);
	if (destination->is_new)
		unlink(destination->path);
	destination->is_new = false;
}

bool destination_write(const char *path, enum content content, const void *bytes, size_t size,
		       struct error *error)
{
	struct destination destination;

	if (!destination_open(&destination, path, content, error))
		return false;
	destination_add(&destination, bytes, size);

	bool ok = destination_finish(&destination, error);

	destination_abandon(&destination);
	return ok;
}

FILE *results_open(const char *path, struct error *error)
{
	struct destination destination;

	if (!path)
		return stdout;
	if (!destination_open(&destination, path, CONTENT_RESULTS, error))
		return NULL;
	destination_begin(&destination);

	FILE *out = destination.is_open && !destination.failure
			    ? fdopen(destination.descriptor, "w")
			    : NULL;

	if (!out) {
		fail(error, "cannot write %s: %s", path, strerror(destination.failure ?: errno));
		destination_abandon(&destination);
	}
	return out;
}

bool results_close(FILE *out, const char *path, struct error *error)
{
	bool ok = fflush(out) == 0 && !ferror(out);

	if (out != stdout && fclose(out) != 0)
		ok = false;
	return ok || fail(error, "cannot write %s: %s", path ?: "the results", strerror(errno));
}
