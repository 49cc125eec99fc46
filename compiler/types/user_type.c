/* Turns DWARF types into ctypes. A struct's members are read only when they are asked for. */
#include "compiler/types/user_debug.h"

#include "runtime/base/text.h"

static const struct ctype void_type = { .kind = CTYPE_VOID, .name = "void" };
static const struct ctype unknown_type = { .kind = CTYPE_OPAQUE };

static const struct ctype *convert(struct user_debug *debug, Dwarf_Die *die, const char *alias,
				   int depth);

/* `alias` is the nearest typedef, which names a type that has no name of its own. */
static const struct ctype *convert_target(struct user_debug *debug, Dwarf_Die *die,
					  const char *alias, int depth)
{
	Dwarf_Die target;

	if (!dwarf_hasattr_integrate(die, DW_AT_type))
		return &void_type;
	if (depth > USER_MAX_DEPTH || !die_follow(die, DW_AT_type, &target))
		return &unknown_type;
	return convert(debug, &target, alias, depth + 1);
}

static struct ctype *new_type(struct user_debug *debug, enum ctype_kind kind, Dwarf_Die *die,
			      const char *alias)
{
	const char *name = die_name(die) ?: alias;

	return NEW(debug->arena, struct ctype, .kind = kind,
		   .name = name ? arena_strdup(debug->arena, name) : NULL,
		   .size = (uint32_t)die_number(die, DW_AT_byte_size, 0));
}

static const struct ctype *convert_number(struct user_debug *debug, Dwarf_Die *die,
					  const char *alias, int depth)
{
	struct ctype *type = new_type(debug, CTYPE_INTEGER, die, alias);

	switch (die_number(die, DW_AT_encoding, DW_ATE_void)) {
	case DW_ATE_void: /* an enum, which is like the type that it rests on */
		type->is_signed = convert_target(debug, die, NULL, depth)->is_signed;
		break;
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		type->is_signed = true;
		break;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_boolean:
	case DW_ATE_UTF:
		break;
	default:
		type->kind = CTYPE_OPAQUE;
	}
	if (type->size == 0 || type->size > sizeof(uint64_t))
		type->kind = CTYPE_OPAQUE;
	return type;
}

/* It is 0 for a flexible or variable length. */
static uint32_t element_count(Dwarf_Die *dimension)
{
	uint64_t last = die_number(dimension, DW_AT_upper_bound, UINT64_MAX);

	return (uint32_t)die_number(dimension, DW_AT_count, last + 1);
}

static const struct ctype *convert_array(struct user_debug *debug, Dwarf_Die *die, int depth)
{
	die_list dimensions = die_children(debug->arena, die, DW_TAG_subrange_type);
	const struct ctype *type = convert_target(debug, die, NULL, depth);

	for (size_t i = dimensions.count; i-- > 0;) {
		uint32_t count = element_count(&dimensions.items[i]);

		type = NEW(debug->arena, struct ctype, .kind = CTYPE_ARRAY, .count = count,
			   .size = count * type->size, .target = type);
	}
	return type;
}

/* A struct that this source file only declares may be defined by another. */
static Dwarf_Die *definition_of(struct user_debug *debug, Dwarf_Die *die)
{
	if (!dwarf_hasattr(die, DW_AT_declaration) || !die_name(die))
		return die;

	const struct user_name *name = user_index_find(debug, die_name(die));

	return name && name->first_struct && !name->has_rival_structs ? name->first_struct : die;
}

static const struct ctype *convert_struct(struct user_debug *debug, Dwarf_Die *die,
					  const char *alias)
{
	Dwarf_Die *definition = definition_of(debug, die);
	struct ctype *type = new_type(debug, CTYPE_STRUCT, definition, alias);

	type->user = NEW(debug->arena, struct user_struct, .debug = debug, .die = *definition);
	return type;
}

static const struct ctype *convert(struct user_debug *debug, Dwarf_Die *die, const char *alias,
				   int depth)
{
	Dwarf_Die in_type_unit;

	if (die_follow(die, DW_AT_signature, &in_type_unit))
		die = &in_type_unit;

	switch (dwarf_tag(die)) {
	case DW_TAG_typedef:
		return convert_target(debug, die, die_name(die), depth);
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return convert_target(debug, die, alias, depth);
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		return convert_number(debug, die, alias, depth);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return NEW(debug->arena, struct ctype, .kind = CTYPE_POINTER,
			   .size = sizeof(uint64_t),
			   .target = convert_target(debug, die, NULL, depth));
	case DW_TAG_array_type:
		return convert_array(debug, die, depth);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return convert_struct(debug, die, alias);
	default:
		return new_type(debug, CTYPE_OPAQUE, die, alias);
	}
}

const struct ctype *user_type_of(struct user_debug *debug, Dwarf_Die *die)
{
	return convert_target(debug, die, NULL, 0);
}

const struct ctype *user_file_type(struct user_file *file, const char *name)
{
	if (file->declared)
		return user_declared_type(file->declared, name);

	const struct user_name *found = user_index_find(file->debug, name);
	Dwarf_Die *die = found ? found->first_struct ?: found->first_typedef : NULL;

	return die ? convert(file->debug, die, NULL, 0) : NULL;
}

/* Members */

/* Returns false for a virtual base, whose place is known only at run time. */
static bool read_byte_offset(Dwarf_Die *member, uint64_t *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *op;
	size_t count;

	*offset = 0;
	if (!dwarf_attr(member, DW_AT_data_member_location, &location) ||
	    dwarf_formudata(&location, offset) == 0)
		return true;
	if (dwarf_getlocation(&location, &op, &count) != 0 || count != 1 ||
	    op->atom != DW_OP_plus_uconst)
		return false;
	*offset = op->number;
	return true;
}

static bool read_member(struct user_debug *debug, Dwarf_Die *die, struct user_member *member)
{
	uint64_t bytes;

	if (!read_byte_offset(die, &bytes))
		return false;
	member->type = user_type_of(debug, die);
	member->bit_size = (uint32_t)die_number(die, DW_AT_bit_size, 0);
	member->bit_offset = die_number(die, DW_AT_data_bit_offset, 8 * bytes);

	/* The older form counts down from the top of the word that holds a bit-field. */
	if (dwarf_hasattr(die, DW_AT_bit_offset))
		member->bit_offset += 8 * die_number(die, DW_AT_byte_size, member->type->size) -
				      die_number(die, DW_AT_bit_offset, 0) - member->bit_size;
	return true;
}

/* The members that take room in a struct, and then its C++ bases, which have no name. */
static die_list parts_of(struct user_struct *whole)
{
	struct arena *arena = whole->debug->arena;
	die_list members = die_children(arena, &whole->die, DW_TAG_member);
	die_list bases = die_children(arena, &whole->die, DW_TAG_inheritance);
	die_list parts = { 0 };

	EACH (member, members)
		if (!dwarf_hasattr(&member, DW_AT_declaration))
			PUSH(arena, parts, member);
	EACH (base, bases)
		PUSH(arena, parts, base);
	return parts;
}

static bool find_member(const struct ctype *type, const char *name, struct user_member *member,
			int depth)
{
	if (!type->user || depth > USER_MAX_DEPTH)
		return false;

	die_list parts = parts_of(type->user);
	struct user_member outer;

	EACH (part, parts) {
		const char *part_name = die_name(&part);

		if (part_name && same(part_name, name))
			return read_member(type->user->debug, &part, member);
		if (!part_name && read_member(type->user->debug, &part, &outer) &&
		    find_member(outer.type, name, member, depth + 1)) {
			member->bit_offset += outer.bit_offset;
			return true;
		}
	}
	return false;
}

bool user_struct_member(const struct ctype *type, const char *name, struct user_member *member)
{
	*member = (struct user_member){ 0 };
	return type->user && type->user->declared ? user_declared_member(type->user, name, member)
						  : find_member(type, name, member, 0);
}

static void add_member_names(const struct ctype *type, name_list *names, int depth)
{
	if (!type->user || depth > USER_MAX_DEPTH)
		return;

	die_list parts = parts_of(type->user);

	EACH (part, parts) {
		struct user_debug *debug = type->user->debug;
		const char *name = die_name(&part);

		if (name)
			PUSH(debug->arena, *names, arena_strdup(debug->arena, name));
		else
			add_member_names(user_type_of(debug, &part), names, depth + 1);
	}
}

name_list user_struct_member_names(const struct ctype *type)
{
	name_list names = { 0 };

	if (type->user && type->user->declared)
		EACH (member, type->user->members)
			PUSH(type->user->declared->arena, names, member->name->text);
	else
		add_member_names(type, &names, 0);
	return names;
}

bool user_structs_agree(const struct ctype *a, const struct ctype *b)
{
	if (a->user->declared || b->user->declared)
		return a->user->declared == b->user->declared;
	if (a->user->debug == b->user->debug)
		return true;

	name_list names = user_struct_member_names(a);
	struct user_member ours, theirs;

	EACH (name, names)
		if (user_struct_member(a, name, &ours) && user_struct_member(b, name, &theirs) &&
		    (ours.bit_offset != theirs.bit_offset || ours.bit_size != theirs.bit_size ||
		     ours.type->size != theirs.type->size))
			return false;
	return true;
}
