/* The addresses of a file's data, as the running program has them. */
#include "compiler/types/user_debug.h"

#include "runtime/base/text.h"

/* A slot of the global offset table, which the dynamic linker fills with an object's address. */
struct user_slot {
	uint64_t address;
	const char *name;
	GElf_Sym symbol;
};

const struct user_term *user_linked_address(struct user_debug *debug, uint64_t address)
{
	return NEW(debug->arena, struct user_term, debug->is_relocated ? TERM_ADDRESS : TERM_NUMBER,
		   .number = (int64_t)address);
}

static void add_slots(struct user_debug *debug, Elf_Data *relocations, Elf_Scn *symbols)
{
	Elf_Data *table = elf_getdata(symbols, NULL);
	GElf_Rela relocation;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(symbols, &header))
		return;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		if (GELF_R_TYPE(relocation.r_info) == debug->machine->slot_relocation &&
		    gelf_getsym(table, (int)GELF_R_SYM(relocation.r_info), &symbol))
			PUSH(debug->arena, debug->slots,
			     NEW(debug->arena, struct user_slot, relocation.r_offset,
				 elf_strptr(debug->program.elf, header.sh_link, symbol.st_name)
					 ?: "",
				 symbol));
}

void user_read_slots(struct user_debug *debug)
{
	Elf *elf = debug->program.elf;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    (header.sh_flags & SHF_ALLOC))
			add_slots(debug, elf_getdata(section, NULL),
				  elf_getscn(elf, header.sh_link));
}

static const struct user_term *read_slot(struct user_debug *debug, const struct user_slot *slot)
{
	return term_read(debug->arena, user_linked_address(debug, slot->address), sizeof(uint64_t));
}

/* A program that uses a library's global takes it over, and the library's own copy goes stale. */
const struct user_term *user_object_address(struct user_debug *debug, uint64_t address)
{
	/* The linker leaves 0 or all ones for what it discarded. */
	if (address == 0 || address == UINT64_MAX)
		return NULL;
	EACH (slot, debug->slots) {
		uint64_t within = address - slot->symbol.st_value;

		if (slot->symbol.st_shndx != SHN_UNDEF && within < slot->symbol.st_size)
			return term_plus(debug->arena, read_slot(debug, slot), within);
	}
	return user_linked_address(debug, address);
}

struct search {
	const char *name;
	bool wants_global;
	uint64_t address;
	bool is_ambiguous;
};

static void search_table(Elf *elf, Elf_Data *table, size_t strings, struct search *search)
{
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(table, i, &entry); i++) {
		if (entry.st_shndx == SHN_UNDEF || GELF_ST_TYPE(entry.st_info) == STT_TLS ||
		    (search->wants_global && GELF_ST_BIND(entry.st_info) == STB_LOCAL) ||
		    !same(elf_strptr(elf, strings, entry.st_name) ?: "", search->name))
			continue;
		search->is_ambiguous |= search->address && search->address != entry.st_value;
		search->address = entry.st_value;
	}
}

static void search_file(Elf *elf, struct search *search)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			search_table(elf, elf_getdata(section, NULL), header.sh_link, search);
}

bool user_elf_defines(Elf *elf, const char *name)
{
	struct search search = { .name = name };

	search_file(elf, &search);
	return search.address;
}

static const struct user_term *find_symbol(struct user_debug *debug, struct search search)
{
	search_file(debug->program.elf, &search);
	search_file(debug->separate.elf, &search);
	return search.address && !search.is_ambiguous ? user_linked_address(debug, search.address)
						      : NULL;
}

const struct user_term *user_symbol_address(struct user_debug *debug, const char *name)
{
	return find_symbol(debug, (struct search){ .name = name });
}

const struct user_term *user_external_address(struct user_debug *debug, const char *name)
{
	EACH (slot, debug->slots)
		if (same(slot->name, name))
			return read_slot(debug, slot);
	return find_symbol(debug, (struct search){ name, .wants_global = true });
}
