#include "runtime/system/user/symbols.h"

#include <gelf.h>

#include "runtime/base/text.h"

/* Goes through the full table of symbols, or if that was stripped the dynamic one. */
struct walk {
	Elf *elf;
	Elf_Data *table;
	size_t names;
	int next;
	GElf_Sym entry;
};

static struct walk begin_walk(Elf *elf)
{
	struct walk walk = { .elf = elf };
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB ||
		     (header.sh_type == SHT_DYNSYM && !walk.table))) {
			walk.table = elf_getdata(section, NULL);
			walk.names = header.sh_link;
		}
	}
	return walk;
}

/* Returns NULL after the last that the file defines. */
static const char *next_name(struct walk *walk)
{
	while (walk->table && gelf_getsym(walk->table, walk->next++, &walk->entry))
		if (walk->entry.st_shndx != SHN_UNDEF)
			return elf_strptr(walk->elf, walk->names, walk->entry.st_name) ?: "";
	return NULL;
}

static struct elf_symbol locate(Elf *elf, const GElf_Sym *entry)
{
	struct elf_symbol symbol = { entry->st_value, .bytes = entry->st_size };
	size_t file_bytes = 0;
	const char *file = elf_rawfile(elf, &file_bytes);
	GElf_Shdr section;

	if (!gelf_getshdr(elf_getscn(elf, entry->st_shndx), &section))
		return symbol;
	symbol.offset = entry->st_value - section.sh_addr + section.sh_offset;
	if (GELF_ST_TYPE(entry->st_info) == STT_FUNC && section.sh_type == SHT_PROGBITS &&
	    symbol.offset < file_bytes && symbol.bytes <= file_bytes - symbol.offset)
		symbol.code = (const uint8_t *)file + symbol.offset;
	return symbol;
}

bool user_find_symbol(Elf *elf, const char *name, struct elf_symbol *symbol)
{
	struct walk walk = begin_walk(elf);
	size_t length = strlen(name), namesakes = 0, clones = 0;

	for (const char *each; (each = next_name(&walk));) {
		if (strncmp(each, name, length) != 0)
			continue;
		if (!each[length] && !namesakes++)
			*symbol = locate(elf, &walk.entry);
		clones += each[length] == '.' && !strstr(each, ".cold") &&
			  !strstr(each, ".localalias");
	}
	if (namesakes)
		symbol->is_in_doubt = namesakes + clones > 1;
	return namesakes;
}

/* gcc's linker plug-in renames the statics that it shares out, and so does clang's. */
bool user_has_lto(Elf *elf)
{
	struct walk walk = begin_walk(elf);

	for (const char *each; (each = next_name(&walk));)
		if (strstr(each, ".lto_priv.") || strstr(each, ".llvm."))
			return true;
	return false;
}

/*
 * Nothing is disassembled. Four bytes are rare enough by themselves. One byte must follow a ModRM
 * byte that calls for it, perhaps with a SIB byte between them.
 */
bool user_code_has_offset(const struct elf_symbol *function, int64_t offset)
{
	enum {
		MODE = 0xc0,
		SHORT_DISPLACEMENT = 0x40,
		BASE = 0x07,
		HAS_SIB = 0x04,
	};
	const uint8_t *code = function->code;

	if (offset > INT8_MAX)
		return memmem(code, function->bytes, &(int32_t){ (int32_t)offset },
			      sizeof(int32_t));
	for (size_t at = 2; at < function->bytes; at++)
		if (code[at] == offset &&
		    (((code[at - 1] & MODE) == SHORT_DISPLACEMENT &&
		      (code[at - 1] & BASE) != HAS_SIB) ||
		     (code[at - 2] & (MODE | BASE)) == (SHORT_DISPLACEMENT | HAS_SIB)))
			return true;
	return false;
}
