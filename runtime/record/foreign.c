#include "runtime/record/foreign.h"

#include "runtime/base/text.h"

#include <elf.h>
#include <string.h>

static bool is_text(const char *start, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if ((unsigned char)start[i] < '\t')
			return false;
	return true;
}

static bool is_bundle(const char *start, size_t size)
{
	size_t machine = offsetof(Elf64_Ehdr, e_machine);

	return begins_with(start, ELFMAG) && size > machine &&
	       (unsigned char)start[machine] == EM_BPF;
}

static bool is_script(const char *path, const char *start)
{
	const char *ending = strrchr(path, '.') ?: "";

	return begins_with(ending, ".ntp") || begins_with(ending, ".stp") ||
	       begins_with(start, "probe ") || strstr(start, "\nprobe ") ||
	       begins_with(start, "profile ") || strstr(start, "\nprofile ");
}

static bool is_compressed(const char *start)
{
	return begins_with(start, "\x1f\x8b") || begins_with(start, "\x28\xb5\x2f\xfd") ||
	       begins_with(start, "\xfd"
				  "7zXZ") ||
	       begins_with(start, "PK\3\4");
}

static bool refuse(const char *path, const char *what, const char *way_out, struct error *error)
{
	fail(error, "%s is not an ntap recording%s%s", path, what[0] ? ": it is " : "", what);
	return with_help(error, "%s", way_out);
}

bool refuse_foreign_file(const char *path, const char *start, size_t size, struct error *error)
{
	const char *make_one = "'ntap record -o RUN.ntr' makes one";

	if (is_bundle(start, size))
		return refuse(path, "a compiled script",
			      "'ntaprun record BUNDLE.nto -o RUN.ntr' records with it", error);
	if (is_compressed(start))
		return refuse(path, "a compressed file", "unpack it first", error);
	if (is_text(start, size) && is_script(path, start))
		return refuse(path, "a script", "'ntap record SCRIPT -o RUN.ntr' records with it",
			      error);
	if (begins_with(start, "EROC\1")) /* its magic number, "CORE", and its version */
		return refuse(path, "ntprof's data, which ntap does not read", make_one, error);
	return refuse(path, is_text(start, size) ? "text" : "", make_one, error);
}
