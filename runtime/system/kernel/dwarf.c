/*
 * Every unit of a kernel describes the same few thousand types again. So a type is known by its
 * name, size and line, and is converted only where it is first met. A pointer leads to no more than
 * a struct's name, which is all that ntap asks of it, and so no type leads back to itself.
 */
#include "runtime/system/kernel/dwarf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "runtime/base/hash_table.h"
#include "runtime/base/text.h"
#include "runtime/system/user/elf.h"

enum {
	MAX_DEPTH = 64,
	VOID_ID = 0,
};

struct converter {
	struct arena *arena;
	struct btf *btf;
	TABLE(int) ids;
	TABLE(Dwarf_Die) codeless; /* functions, by name */
	int depth;
	bool is_damaged;
};

/* A member or a parameter. Its type must be added before what it belongs to. */
struct part {
	const char *name;
	int type;
	Dwarf_Word bit_offset, bit_size;
};

typedef LIST(struct part) part_list;

#define EACH_CHILD(child, parent)                                                                  \
	for (Dwarf_Die child, *more = dwarf_child(parent, &(child)) ? NULL : &(child); more;       \
	     more = dwarf_siblingof(more, more) ? NULL : more)

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static Dwarf_Die *follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, name, &attribute), target);
}

static bool is_composite(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* Sees through typedefs and qualifiers, and gives the last typedef's name. NULL stands for void. */
static Dwarf_Die *type_of(Dwarf_Die *die, Dwarf_Die *type, const char **alias)
{
	*alias = NULL;
	for (int depth = 0; depth < MAX_DEPTH && (die = follow(die, DW_AT_type, type)); depth++) {
		int tag = dwarf_tag(die);

		if (tag == DW_TAG_typedef)
			*alias = dwarf_diename(die);
		else if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
			 tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type)
			return die;
	}
	return NULL;
}

static struct table_key key_of(int tag, const char *name, uint64_t detail)
{
	return number_key(hash_word(hash_words(tag, name, strlen(name)), detail));
}

static int checked(struct converter *converter, int id)
{
	converter->is_damaged |= id < 0;
	return id < 0 ? VOID_ID : id;
}

static int remember(struct converter *converter, struct table_key key, int id)
{
	return *TABLE_PUT(converter->arena, converter->ids, key) = checked(converter, id);
}

/* The id that goes by the key. `addition` is evaluated only if there is none yet. */
#define ONCE(converter, key, addition)                                                             \
	({                                                                                         \
		struct table_key sought = (key);                                                   \
		TABLE_GET((converter)->ids, sought) ?: remember(converter, sought, addition);      \
	})

static int convert(struct converter *converter, Dwarf_Die *type, const char *alias);

static int convert_type_of(struct converter *converter, Dwarf_Die *die)
{
	const char *alias;
	Dwarf_Die room, *type = type_of(die, &room, &alias);

	return convert(converter, type, alias);
}

static int add_number(struct converter *converter, Dwarf_Die *type, const char *name)
{
	Dwarf_Word encoding = number_of(type, DW_AT_encoding);
	size_t size = number_of(type, DW_AT_byte_size);
	bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;

	if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float)
		return size <= 16 ? btf__add_float(converter->btf, name, size) : VOID_ID;
	return btf__add_int(converter->btf, name, size, is_signed ? BTF_INT_SIGNED : 0);
}

static int add_enum(struct converter *converter, Dwarf_Die *type, const char *name)
{
	struct btf *btf = converter->btf;
	uint32_t size = number_of(type, DW_AT_byte_size);
	bool is_signed = number_of(type, DW_AT_encoding) == DW_ATE_signed;
	int id = size > 4 ? btf__add_enum64(btf, name, size, is_signed)
			  : btf__add_enum(btf, name, size);

	EACH_CHILD (entry, type) {
		Dwarf_Word value = number_of(&entry, DW_AT_const_value);

		checked(converter,
			size > 4 ? btf__add_enum64_value(btf, dwarf_diename(&entry), value)
				 : btf__add_enum_value(btf, dwarf_diename(&entry), (int64_t)value));
	}
	return id;
}

static Dwarf_Word bit_offset_of(Dwarf_Die *member)
{
	Dwarf_Word offset = 8 * number_of(member, DW_AT_data_member_location) +
			    number_of(member, DW_AT_data_bit_offset);

	/* Before DWARF 5 a bit-field is placed from the high end of its word. */
	if (dwarf_hasattr(member, DW_AT_bit_offset))
		offset += 8 * number_of(member, DW_AT_byte_size) -
			  number_of(member, DW_AT_bit_offset) - number_of(member, DW_AT_bit_size);
	return offset;
}

static part_list parts_of(struct converter *converter, Dwarf_Die *parent, int tag)
{
	part_list parts = { 0 };

	EACH_CHILD (child, parent)
		if (dwarf_tag(&child) == tag)
			PUSH(converter->arena, parts,
			     ((struct part){
				     dwarf_diename(&child), convert_type_of(converter, &child),
				     bit_offset_of(&child), number_of(&child, DW_AT_bit_size) }));
	return parts;
}

static int add_composite(struct converter *converter, Dwarf_Die *type, const char *name)
{
	part_list members = parts_of(converter, type, DW_TAG_member);
	int id = (dwarf_tag(type) == DW_TAG_union_type ? btf__add_union : btf__add_struct)(
		converter->btf, name, number_of(type, DW_AT_byte_size));

	EACH (member, members)
		checked(converter, btf__add_field(converter->btf, member.name, member.type,
						  member.bit_offset, member.bit_size));
	return id;
}

static int add_prototype(struct converter *converter, Dwarf_Die *function)
{
	part_list parameters = parts_of(converter, function, DW_TAG_formal_parameter);
	int id = btf__add_func_proto(converter->btf, convert_type_of(converter, function));

	EACH (parameter, parameters)
		checked(converter,
			btf__add_func_param(converter->btf, parameter.name, parameter.type));
	EACH_CHILD (child, function)
		if (dwarf_tag(&child) == DW_TAG_unspecified_parameters)
			checked(converter, btf__add_func_param(converter->btf, NULL, VOID_ID));
	return id;
}

static int convert_array(struct converter *converter, Dwarf_Die *type)
{
	struct btf *btf = converter->btf;
	int id = convert_type_of(converter, type);
	int index = ONCE(converter, key_of(DW_TAG_subrange_type, "", 0),
			 btf__add_int(btf, "__ARRAY_SIZE_TYPE__", 4, 0));
	LIST(uint32_t) counts = { 0 };

	EACH_CHILD (range, type)
		PUSH(converter->arena, counts,
		     dwarf_hasattr(&range, DW_AT_upper_bound)
			     ? number_of(&range, DW_AT_upper_bound) + 1
			     : number_of(&range, DW_AT_count));
	for (size_t i = counts.count; i-- > 0;)
		id = ONCE(converter,
			  key_of(DW_TAG_array_type, "", (uint64_t)id << 32 | counts.items[i]),
			  btf__add_array(btf, index, id, counts.items[i]));
	return id;
}

static int convert_name(struct converter *converter, const char *name)
{
	return ONCE(converter, key_of(DW_TAG_unspecified_type, name, 0),
		    btf__add_fwd(converter->btf, name, BTF_FWD_STRUCT));
}

static int convert_pointer(struct converter *converter, Dwarf_Die *pointer)
{
	const char *alias;
	Dwarf_Die room, *type = type_of(pointer, &room, &alias);
	const char *name =
		type && is_composite(dwarf_tag(type)) ? dwarf_diename(type) ?: alias : NULL;
	int target = name ? convert_name(converter, name) : convert(converter, type, alias);

	return ONCE(converter, key_of(DW_TAG_pointer_type, "", target),
		    btf__add_ptr(converter->btf, target));
}

static int add_definition(struct converter *converter, Dwarf_Die *type, const char *alias)
{
	const char *name = dwarf_diename(type);
	int tag = dwarf_tag(type);
	int id = tag == DW_TAG_base_type ? add_number(converter, type, name)
		 : is_composite(tag)	 ? add_composite(converter, type, name)
					 : add_enum(converter, type, name);

	return !name && alias ? btf__add_typedef(converter->btf, alias, id) : id;
}

static int convert_definition(struct converter *converter, Dwarf_Die *type, const char *alias)
{
	const char *name = dwarf_diename(type) ?: alias;
	int tag = dwarf_tag(type);
	Dwarf_Die first;

	if (dwarf_hasattr(type, DW_AT_declaration))
		return name ? convert_name(converter, name) : VOID_ID;
	if (!name && tag == DW_TAG_enumeration_type && dwarf_child(type, &first) == 0)
		name = dwarf_diename(&first);
	if (!name)
		return checked(converter, add_definition(converter, type, NULL));
	return ONCE(
		converter,
		key_of(tag, name,
		       number_of(type, DW_AT_byte_size) << 32 | number_of(type, DW_AT_decl_line)),
		add_definition(converter, type, alias));
}

static int convert(struct converter *converter, Dwarf_Die *type, const char *alias)
{
	converter->is_damaged |= converter->depth == MAX_DEPTH;
	if (!type || converter->is_damaged)
		return VOID_ID;

	int tag = dwarf_tag(type), id = VOID_ID;

	converter->depth++;
	if (tag == DW_TAG_pointer_type)
		id = convert_pointer(converter, type);
	else if (tag == DW_TAG_array_type)
		id = convert_array(converter, type);
	else if (tag == DW_TAG_subroutine_type) /* a script has only its address */
		id = ONCE(converter, key_of(tag, "", 0),
			  btf__add_func_proto(converter->btf, VOID_ID));
	else if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type || is_composite(tag))
		id = convert_definition(converter, type, alias);
	converter->depth--;
	return id;
}

/* Only those of a struct, and those that give a tracepoint's parameters, are ever looked up. */
static int add_typedef(struct converter *converter, Dwarf_Die *die, const char *name)
{
	const char *alias;
	Dwarf_Die room, *type = type_of(die, &room, &alias);

	if (type && begins_with(name, "btf_trace_") && type_of(type, type, &alias))
		return btf__add_typedef(
			converter->btf, name,
			btf__add_ptr(converter->btf, add_prototype(converter, type)));
	if (!type || !is_composite(dwarf_tag(type)) || dwarf_hasattr(type, DW_AT_declaration))
		return VOID_ID;
	if (!alias && !dwarf_diename(type))
		return convert(converter, type, name);
	return btf__add_typedef(converter->btf, name, convert(converter, type, alias));
}

/* One that is also inlined somewhere has its parameters, in their order, in its origin. */
static void convert_function(struct converter *converter, Dwarf_Die *code)
{
	Dwarf_Die room, *function = follow(code, DW_AT_abstract_origin, &room) ?: code;
	const char *name = dwarf_diename(function);

	if (name)
		ONCE(converter, key_of(DW_TAG_subprogram, name, 0),
		     btf__add_func(converter->btf, name, BTF_FUNC_STATIC,
				   add_prototype(converter, function)));
}

static void convert_unit(struct converter *converter, Dwarf_Die *unit)
{
	EACH_CHILD (die, unit) {
		int tag = dwarf_tag(&die);
		const char *name;

		if (tag == DW_TAG_subprogram) {
			if (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges))
				convert_function(converter, &die);
			else if (!dwarf_hasattr(&die, DW_AT_declaration) &&
				 (name = dwarf_diename(&die)))
				*TABLE_PUT(converter->arena, converter->codeless, text_key(name)) =
					die;
		} else if (tag == DW_TAG_typedef && (name = dwarf_diename(&die))) {
			ONCE(converter, key_of(tag, name, 0), add_typedef(converter, &die, name));
		} else if (tag == DW_TAG_enumeration_type ||
			   (is_composite(tag) && dwarf_hasattr(&die, DW_AT_name))) {
			convert(converter, &die, NULL);
		}
	}
}

/* Where the compiler has folded twins into one, only the symbols show that both have code. */
static void convert_folded_functions(struct converter *converter, Elf *elf)
{
	Elf_Scn *section = user_find_section(elf, ".symtab");
	Elf_Data *symbols = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header))
		return;
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name) ?: "";
		Dwarf_Die *function = TABLE_FIND(converter->codeless, text_key(name));

		if (function && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			convert_function(converter, function);
	}
}

/*
 * Of a module's relocations only the offsets into other debug sections matter here, and those have
 * 32 bits. 32-bit ARM has them in place already.
 */
static void relocate_section(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, size_t names)
{
	Elf_Scn *target = elf_getscn(elf, header->sh_info);
	GElf_Shdr target_header;
	GElf_Rela relocation;
	GElf_Sym symbol;

	if (!gelf_getshdr(target, &target_header) ||
	    !begins_with(elf_strptr(elf, names, target_header.sh_name) ?: "", ".debug_"))
		return;
	if (target_header.sh_flags & SHF_COMPRESSED)
		elf_compress(target, 0, 0);

	Elf_Data *relocations = elf_getdata(section, NULL), *data = elf_getdata(target, NULL);
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);

	for (int i = 0; data && data->d_buf && gelf_getrela(relocations, i, &relocation); i++) {
		uint32_t offset;

		if (!gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) ||
		    data->d_size < sizeof(offset) ||
		    relocation.r_offset > data->d_size - sizeof(offset))
			continue;
		offset = symbol.st_value + relocation.r_addend;
		memcpy((char *)data->d_buf + relocation.r_offset, &offset, sizeof(offset));
	}
}

static void relocate(Elf *elf)
{
	GElf_Ehdr file;
	GElf_Shdr header;
	size_t names;

	if (!gelf_getehdr(elf, &file) || file.e_type != ET_REL || elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
			relocate_section(elf, section, &header, names);
}

struct btf *btf_from_dwarf(Elf *elf, const char *path, struct error *error)
{
	relocate(elf);

	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	struct converter converter = { arena_new(), .btf = btf__new_empty() };
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	int status = -1;

	while (dwarf && converter.btf && !converter.is_damaged &&
	       (status = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) == 0)
		convert_unit(&converter, &die);
	convert_folded_functions(&converter, elf);
	if (status != 1 || btf__type_cnt(converter.btf) == 1) {
		fail(error, "the DWARF in %s cannot be read: %s", path,
		     status < 0		    ? dwarf_errmsg(-1)
		     : converter.is_damaged ? "it is damaged"
					    : "it has no types");
		with_help(error, "it must be whole, and built with neither "
				 "CONFIG_DEBUG_INFO_REDUCED nor CONFIG_DEBUG_INFO_SPLIT");
		btf__free(converter.btf);
		converter.btf = NULL;
	}
	dwarf_end(dwarf);
	arena_free(converter.arena);
	return converter.btf;
}
