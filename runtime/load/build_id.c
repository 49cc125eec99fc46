#include "runtime/load/build_id.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/text.h"

static void add_build_id(Elf_Data *notes, struct text *hex)
{
	const unsigned char *bytes = notes->d_buf;
	size_t next = 0, name, contents;
	GElf_Nhdr note;

	while (!hex->length && (next = gelf_getnote(notes, next, &note, &name, &contents))) {
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0)
			continue;
		for (size_t i = 0; i < note.n_descsz; i++)
			text_printf(hex, "%02x", bytes[contents + i]);
	}
}

bool check_build_id(const char *path, const char *expected, struct error *error)
{
	struct stat status;

	/* Merely opening a device can set it off. */
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return fail(error, "%s is not a program", path);

	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct text actual = { 0 };
	GElf_Shdr header;

	if (descriptor < 0) {
		fail(error, "cannot open %s: %s", path, strerror(errno));
		return with_help(error,
				 "the program must be where it was when the script was compiled");
	}
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE &&
		    elf_getdata(section, NULL))
			add_build_id(elf_getdata(section, NULL), &actual);

	bool matches = !expected[0] || same(text_string(&actual), expected);

	if (!matches) {
		fail(error, "%s is another build than the script was compiled for (build-id %s)",
		     path, expected);
		with_help(error, "compile the script again");
	}
	text_free(&actual);
	elf_end(elf);
	close(descriptor);
	return matches;
}
