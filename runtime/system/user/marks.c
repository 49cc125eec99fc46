#include "runtime/system/user/marks.h"

#include "runtime/base/text.h"
#include "runtime/system/user/elf.h"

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

static const struct user_mark *read_mark(struct arena *arena, Elf *elf, const char *bytes,
					 size_t size)
{
	struct note note;

	memcpy(&note, bytes, sizeof(note));

	const char *at = bytes + sizeof(note), *end = bytes + size;
	uint64_t moved = distance_moved(elf, &note);
	struct user_mark *mark = NEW(arena, struct user_mark, .address = note.address + moved);

	mark->provider = next_string(arena, &at, end);
	mark->name = next_string(arena, &at, end);
	mark->arguments = split_arguments(arena, next_string(arena, &at, end));
	mark->offset = offset_of(elf, mark->address);
	mark->semaphore = note.semaphore ? note.semaphore + moved : 0;
	mark->semaphore_offset = mark->semaphore ? offset_of(elf, mark->semaphore) : 0;
	return mark;
}

user_mark_list user_read_marks(struct arena *arena, Elf *elf)
{
	Elf_Data *notes = elf_getdata(user_find_section(elf, ".note.stapsdt"), NULL);
	user_mark_list marks = { 0 };
	size_t owner, contents;
	GElf_Nhdr header;

	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &header, &owner, &contents));) {
		const char *bytes = notes->d_buf;

		if (header.n_type == NOTE_TYPE && header.n_namesz == sizeof(NOTE_OWNER) &&
		    memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) == 0 &&
		    header.n_descsz >= sizeof(struct note))
			PUSH(arena, marks,
			     read_mark(arena, elf, bytes + contents, header.n_descsz));
	}
	return marks;
}
