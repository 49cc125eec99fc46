#include "runtime/run/symbols/elf_symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "runtime/base/text.h"
#include "runtime/system/user/build_id.h"

enum {
	MAX_CODE_SEGMENTS = 16,
	MAX_HEADERS = 1024,
};

struct reader {
	struct symbol_table *table;
	size_t most_bytes, unread_bytes; /* that the table may take, and the sections read for it */
	bool is_too_large, has_symtab;
	GElf_Phdr segments[MAX_CODE_SEGMENTS];
	size_t segment_count;
};

static void find_code(struct reader *reader, Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; i < MAX_HEADERS && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    reader->segment_count < MAX_CODE_SEGMENTS)
			reader->segments[reader->segment_count++] = segment;
}

/* Of a function's names, prefer one with a size, then a public one: write, not __libc_write. */
static uint32_t rank_of(const GElf_Sym *symbol, const char *name)
{
	size_t underscores = name[0] != '_' ? 0 : 1 + (name[1] == '_');

	return !symbol->st_size << 24 | underscores << 20 |
	       (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 16 |
	       strnlen(name, MAX_SYMBOL_NAME_BYTES);
}

static void add_function(struct reader *reader, const GElf_Sym *symbol, const char *name)
{
	uint64_t thumb_bit = sizeof(void *) == 4; /* which ARM sets in a symbol of such code */

	for (size_t i = 0; i < reader->segment_count; i++) {
		const GElf_Phdr *segment = &reader->segments[i];
		uint64_t within = (symbol->st_value & ~thumb_bit) - segment->p_vaddr;

		if (within < segment->p_filesz)
			symbol_table_add(reader->table,
					 (struct symbol){ .start = segment->p_offset + within,
							  .size = symbol->st_size,
							  .name = name,
							  .rank = rank_of(symbol, name) });
	}
}

static void add_functions(struct reader *reader, Elf *elf, Elf_Scn *section,
			  const GElf_Shdr *header)
{
	GElf_Shdr names;
	GElf_Sym symbol;

	if (!gelf_getshdr(elf_getscn(elf, header->sh_link), &names) ||
	    (header->sh_flags | names.sh_flags) & SHF_COMPRESSED)
		return;
	reader->is_too_large |= header->sh_size > reader->unread_bytes ||
				names.sh_size > reader->unread_bytes - header->sh_size;
	reader->unread_bytes -= header->sh_size + names.sh_size;

	Elf_Data *data = reader->is_too_large ? NULL : elf_getdata(section, NULL);

	for (int i = 0; !reader->is_too_large && gelf_getsym(data, i, &symbol); i++) {
		char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info);

		if (!name || !symbol.st_shndx || (type != STT_FUNC && type != STT_GNU_IFUNC))
			continue;

		char *version = memchr(name, '@', strnlen(name, MAX_SYMBOL_NAME_BYTES));

		if (version)
			*version = '\0';
		if (name[0])
			add_function(reader, &symbol, name);
		reader->is_too_large = reader->table->bytes > reader->most_bytes;
	}
}

static void add_tables(struct reader *reader, Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		reader->has_symtab |= header.sh_type == SHT_SYMTAB;
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			add_functions(reader, elf, section, &header);
	}
}

static void add_debug_file(struct reader *reader, Elf *program)
{
	struct arena *arena = arena_new();
	const char *build_id = user_build_id(arena, program);
	name_list paths = user_debug_paths(arena, build_id);

	EACH (path, paths) {
		int descriptor =
			reader->has_symtab ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

		if (descriptor < 0)
			continue;

		Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);

		if (same(user_build_id(arena, elf), build_id))
			add_tables(reader, elf);
		elf_end(elf);
		close(descriptor);
	}
	arena_free(arena);
}

/* Files are read, not mapped: one that shrank under a mapping would end this process. */
bool elf_symbols_read(int descriptor, size_t most_bytes, struct symbol_table *table)
{
	struct reader reader = { .table = table,
				 .most_bytes = most_bytes,
				 .unread_bytes = most_bytes };

	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);

	find_code(&reader, elf);
	add_tables(&reader, elf);
	add_debug_file(&reader, elf);
	elf_end(elf);
	if (reader.is_too_large)
		symbol_table_free(table);
	symbol_table_sort(table);
	return !reader.is_too_large;
}
