/*
 * One pass over the symbols and the DWARF. The compilers' own name tables are of no use here:
 * they are usually absent, and gcc's leave out inlined instances.
 */
#include "compiler/types/user_debug.h"

#include <ctype.h>
#include <stdlib.h>

#include "runtime/base/hash_table.h"
#include "runtime/base/text.h"

struct placed {
	uint64_t address;
	void *item;
};

typedef LIST(struct placed) placed_list;

struct user_index {
	TABLE(struct user_name *) names;
	placed_list symbols, functions; /* sorted by address */
};

static struct user_name *intern(struct user_debug *debug, const char *text)
{
	struct user_name *name = TABLE_GET(debug->index->names, text_key(text));

	if (!name) {
		name = NEW(debug->arena, struct user_name,
			   .text = arena_strdup(debug->arena, text));
		*TABLE_PUT(debug->arena, debug->index->names, text_key(name->text)) = name;
	}
	return name;
}

/* Symbols */

/* Reads one of the suffixes that compilers add to a name, as in "send.part.0.isra.0". */
static bool read_suffix(const char *suffix, enum symbol_kind *kind)
{
	static const struct {
		const char *word;
		enum symbol_kind kind;
	} suffixes[] = {
		{ "lto_priv", SYMBOL_FUNCTION }, { "localalias", SYMBOL_FUNCTION },
		{ "__uniq", SYMBOL_FUNCTION },	 { "llvm", SYMBOL_CLONE },
		{ "constprop", SYMBOL_CLONE },	 { "specialized", SYMBOL_CLONE },
		{ "isra", SYMBOL_REDUCED },	 { "part", SYMBOL_FRAGMENT },
		{ "cold", SYMBOL_FRAGMENT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (!same(suffix, suffixes[i].word))
			continue;
		if (suffixes[i].kind > *kind)
			*kind = suffixes[i].kind;
		return true;
	}
	return isdigit((unsigned char)suffix[0]);
}

/* Cuts a symbol's name back to the function's. */
static enum symbol_kind strip_suffixes(char *name)
{
	enum symbol_kind kind = SYMBOL_FUNCTION;
	char *dot;

	*strchrnul(name, '@') = '\0';
	while ((dot = strrchr(name, '.')) && read_suffix(dot + 1, &kind))
		*dot = '\0';
	return kind;
}

static void add_symbol(struct user_debug *debug, const GElf_Sym *entry, char *name)
{
	enum symbol_kind kind = strip_suffixes(name);
	struct user_name *named = intern(debug, name);
	struct user_symbol *symbol =
		NEW(debug->arena, struct user_symbol, named->text, entry->st_value, entry->st_size,
		    .kind = kind, .is_global = GELF_ST_BIND(entry->st_info) != STB_LOCAL);

	if (GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC)
		symbol->kind = SYMBOL_RESOLVER;
	PUSH(debug->arena, debug->index->symbols, ((struct placed){ symbol->address, symbol }));
	PUSH(debug->arena, named->symbols, symbol);
}

static void add_symbol_table(struct user_debug *debug, Elf *elf, Elf_Data *table, size_t strings)
{
	struct text name = { 0 };
	struct user_code code;
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(table, i, &entry); i++) {
		int type = GELF_ST_TYPE(entry.st_info);

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF ||
		    !user_find_code(debug, entry.st_value, &code))
			continue;

		const char *text = elf_strptr(elf, strings, entry.st_name);

		if (!text || !text[0])
			continue;
		text_clear(&name);
		text_add(&name, text, strlen(text));
		add_symbol(debug, &entry, name.bytes);
	}
	text_free(&name);
}

static void add_symbols(struct user_debug *debug, Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			add_symbol_table(debug, elf, elf_getdata(section, NULL), header.sh_link);
}

/* DWARF */

static bool find_entry(Dwarf_Die *die, uint64_t *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr base, end;

	if (dwarf_formaddr(dwarf_attr(die, DW_AT_entry_pc, &attribute), entry) == 0)
		return true;

	/* Of several ranges the first holds the entry, though a cold one may lie lower. */
	if (dwarf_lowpc(die, entry) != 0 && dwarf_ranges(die, 0, &base, entry, &end) <= 0)
		return false;

	/* DWARF 5 allows the entry to be given as a distance. */
	*entry += die_number(die, DW_AT_entry_pc, 0);
	return true;
}

/* Returns NULL if it has no code: it is only declared, or abstract, or was discarded. */
static struct user_instance *add_instance(struct user_debug *debug, Dwarf_Die *die,
					  struct user_instance *caller)
{
	struct user_code code;
	uint64_t entry;

	if (!find_entry(die, &entry) || !user_find_code(debug, entry, &code))
		return NULL;

	const char *name = die_name(die);
	struct user_instance *instance = NEW(debug->arena, struct user_instance, .die = *die,
					     .entry = entry, .caller = caller);

	if (caller)
		PUSH(debug->arena, caller->inlined, instance);
	else
		PUSH(debug->arena, debug->index->functions, ((struct placed){ entry, instance }));
	if (name) {
		struct user_name *named = intern(debug, name);

		PUSH(debug->arena, named->instances, instance);
	}
	return instance;
}

static void add_type(struct user_debug *debug, Dwarf_Die *die)
{
	const char *name = die_name(die);

	if (!name || debug->is_kernel || dwarf_hasattr(die, DW_AT_declaration))
		return;

	struct user_name *named = intern(debug, name);

	if (dwarf_tag(die) == DW_TAG_typedef) {
		if (!named->first_typedef)
			named->first_typedef = arena_copy(debug->arena, die, sizeof(*die));
	} else if (!named->first_struct) {
		named->first_struct = arena_copy(debug->arena, die, sizeof(*die));
	} else if (dwarf_bytesize(die) != dwarf_bytesize(named->first_struct)) {
		named->has_rival_structs = true;
	}
}

static void add_global(struct user_debug *debug, Dwarf_Die *die)
{
	if (!die_name(die) || dwarf_hasattr(die, DW_AT_declaration))
		return;

	struct user_name *named = intern(debug, die_name(die));

	PUSH(debug->arena, named->globals, arena_copy(debug->arena, die, sizeof(*die)));
}

static void add_children(struct user_debug *debug, Dwarf_Die *parent, struct user_instance *within,
			 int depth)
{
	struct user_instance *instance;
	Dwarf_Die die;

	if (depth > USER_MAX_DEPTH)
		return;
	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		switch (dwarf_tag(&die)) {
		case DW_TAG_subprogram:
			instance = add_instance(debug, &die, NULL);
			if (instance)
				add_children(debug, &die, instance, depth + 1);
			else if (dwarf_hasattr(&die, DW_AT_inline) && die_name(&die))
				intern(debug, die_name(&die))->was_inlined = true;
			break;
		case DW_TAG_variable:
			if (!within)
				add_global(debug, &die);
			break;
		case DW_TAG_inlined_subroutine:
			instance = within ? add_instance(debug, &die, within) : NULL;
			add_children(debug, &die, instance ?: within, depth + 1);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_namespace:
			add_children(debug, &die, within, depth + 1);
			break;
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
		case DW_TAG_typedef:
			add_type(debug, &die);
			break;
		default:
			break;
		}
	}
}

static void add_units(struct user_debug *debug, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die, split;
	uint8_t type;

	while (dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, &split) == 0) {
		Dwarf_Die *root = type == DW_UT_skeleton ? &split : &die;

		if (root->addr)
			add_children(debug, root, NULL, 0);
	}
}

/* Looking up */

static int compare_addresses(const void *left, const void *right)
{
	const struct placed *a = left, *b = right;

	return ORDER(a->address, b->address);
}

static placed_list find_by_address(placed_list list, uint64_t address)
{
	struct placed key = { .address = address }, *first = NULL;

	if (list.count)
		first = bsearch(&key, list.items, list.count, sizeof(key), compare_addresses);
	if (!first)
		return (placed_list){ 0 };

	struct placed *end = first;

	while (first > list.items && first[-1].address == address)
		first--;
	while (end < list.items + list.count && end->address == address)
		end++;
	return (placed_list){ first, (size_t)(end - first) };
}

static struct user_index *index_of(struct user_debug *debug)
{
	if (debug->index)
		return debug->index;

	debug->index = arena_alloc(debug->arena, sizeof(*debug->index));
	add_symbols(debug, debug->program.elf);
	if (debug->separate.elf)
		add_symbols(debug, debug->separate.elf);
	if (debug->dwarf) {
		add_units(debug, debug->dwarf);
		/* Distributions move the types that several programs share to a further file. */
		add_units(debug, debug->shared_dwarf);
	}
	SORT(debug->index->symbols, compare_addresses);
	SORT(debug->index->functions, compare_addresses);
	return debug->index;
}

const struct user_name *user_index_find(struct user_debug *debug, const char *name)
{
	return TABLE_GET(index_of(debug)->names, text_key(name));
}

user_symbol_list user_symbols_at(struct user_debug *debug, uint64_t address)
{
	placed_list found = find_by_address(index_of(debug)->symbols, address);
	user_symbol_list symbols = { 0 };

	EACH (placed, found)
		PUSH(debug->arena, symbols, placed.item);
	return symbols;
}

/* Of several, a global one. */
const struct user_symbol *user_symbol_at(struct user_debug *debug, uint64_t address)
{
	placed_list found = find_by_address(index_of(debug)->symbols, address);
	const struct user_symbol *best = NULL;

	EACH (placed, found) {
		const struct user_symbol *symbol = placed.item;

		if (symbol->kind != SYMBOL_RESOLVER && (!best || symbol->is_global))
			best = symbol;
	}
	return best;
}

struct user_instance *user_function_at(struct user_debug *debug, uint64_t address)
{
	placed_list found = find_by_address(index_of(debug)->functions, address);

	return found.count ? found.items[0].item : NULL;
}

name_list user_index_names(struct user_debug *debug)
{
	struct user_index *index = index_of(debug);
	name_list names = { 0 };

	EACH (name, index->names)
		PUSH(debug->arena, names, name->text);
	return names;
}
