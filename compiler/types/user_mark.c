/* USDT marks: the notes that sys/sdt.h leaves in a file, each for a no-op in its code. */
#include "compiler/types/user_debug.h"

#include <stdlib.h>

#include "runtime/base/text.h"

static const char NOTE_OWNER[] = "stapsdt";

enum {
	NOTE_TYPE = 3
};

/* Three strings follow it: the provider, the name and the arguments. */
struct note {
	uint64_t address, base, semaphore;
};

/* Spaces divide them, except in arm64's brackets. */
static name_list split_arguments(struct arena *arena, const char *text)
{
	name_list arguments = { 0 };

	while (*(text += strspn(text, " "))) {
		size_t length = strcspn(text, " [");

		if (text[length] == '[')
			length += strcspn(text + length, "]");
		length += strcspn(text + length, " ");
		PUSH(arena, arguments, arena_strndup(arena, text, length));
		text += length;
	}
	return arguments;
}

static const char *next_string(struct arena *arena, const char **at, const char *end)
{
	size_t length = strnlen(*at, (size_t)(end - *at));
	const char *text = arena_strndup(arena, *at, length);

	*at += length + (*at + length < end);
	return text;
}

/* Returns 0 for an address that the file's contents do not reach. */
static uint64_t offset_of(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return segment.p_offset + (address - segment.p_vaddr);
	return 0;
}

/* Tools that move a linked file's sections leave the notes alone, so each notes where one was. */
static uint64_t distance_moved(Elf *elf, const struct note *note)
{
	GElf_Shdr base;

	return note->base && gelf_getshdr(user_find_section(elf, ".stapsdt.base"), &base)
		       ? base.sh_addr - note->base
		       : 0;
}

static void add_mark(struct user_file *file, const char *bytes, size_t size, user_site_list *sites)
{
	struct arena *arena = file->debug->arena;
	Elf *elf = file->debug->program.elf;
	struct note note;

	if (size < sizeof(note))
		return;
	memcpy(&note, bytes, sizeof(note));

	const char *at = bytes + sizeof(note), *end = bytes + size;
	const char *provider = next_string(arena, &at, end);
	const char *name = next_string(arena, &at, end);
	uint64_t moved = distance_moved(elf, &note);
	struct user_site *site = user_new_site(file, name, note.address + moved, NULL);

	if (!site)
		return;
	site->mark = NEW(arena, struct user_mark, provider,
			 split_arguments(arena, next_string(arena, &at, end)),
			 note.semaphore ? offset_of(elf, note.semaphore + moved) : 0);
	PUSH(arena, *sites, site);
}

user_site_list user_file_marks(struct user_file *file)
{
	Elf_Data *notes =
		elf_getdata(user_find_section(file->debug->program.elf, ".note.stapsdt"), NULL);
	user_site_list sites = { 0 };
	size_t owner, contents;
	GElf_Nhdr header;

	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &header, &owner, &contents));) {
		const char *bytes = notes->d_buf;

		if (header.n_type == NOTE_TYPE && header.n_namesz == sizeof(NOTE_OWNER) &&
		    memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) == 0)
			add_mark(file, bytes + contents, header.n_descsz, &sites);
	}
	return sites;
}

name_list user_mark_argument_names(const struct user_site *site)
{
	struct arena *arena = site->file->debug->arena;
	name_list names = { 0 };

	while (names.count < site->mark->arguments.count)
		PUSH(arena, names, arena_printf(arena, "arg%zu", names.count + 1));
	return names;
}

/* A negative size is that of a signed integer. Returns NULL for a float, whose size ends in f. */
static const struct ctype *read_type(const char **text)
{
	static const struct ctype types[] = {
		{ CTYPE_INTEGER, "long", true, .size = 8 },
		{ CTYPE_INTEGER, "unsigned long", .size = 8 },
		{ CTYPE_INTEGER, "int", true, .size = 4 },
		{ CTYPE_INTEGER, "unsigned int", .size = 4 },
		{ CTYPE_INTEGER, "short", true, .size = 2 },
		{ CTYPE_INTEGER, "unsigned short", .size = 2 },
		{ CTYPE_INTEGER, "signed char", true, .size = 1 },
		{ CTYPE_INTEGER, "unsigned char", .size = 1 },
	};
	char *end;
	long size = strtol(*text, &end, 10);

	if (!strchr(*text, '@'))
		return &types[0];
	*text = end + 1;
	for (size_t i = 0; i < ARRAY_SIZE(types) && *end == '@'; i++)
		if (size == (types[i].is_signed ? -1L : 1L) * types[i].size)
			return &types[i];
	return NULL;
}

bool user_mark_argument(const struct user_site *site, size_t index, struct user_variable *variable,
			struct error *error)
{
	const char *written = site->mark->arguments.items[index], *operand = written;
	struct user_debug *debug = site->file->debug;

	*variable = (struct user_variable){ .type = read_type(&operand) };
	if (!variable->type) {
		fail(error, "$arg%zu of mark '%s' is not an integer or a pointer (%s)", index + 1,
		     site->name, written);
		return with_help(error, "have the program pass it as an integer");
	}
	if (debug->machine->read_operand(debug, operand, variable))
		return true;
	fail(error, "$arg%zu of mark '%s' is at '%s', which a probe cannot find", index + 1,
	     site->name, operand);
	return with_help(error, "a symbol there must be unique, not stripped and not thread-local; "
				"building with -DSTAP_SDT_ARG_CONSTRAINT=nr avoids symbols");
}
