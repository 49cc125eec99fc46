/* Small questions about a DWARF entry. */
#include "compiler/types/user_debug.h"

#include <limits.h>
#include <stdlib.h>

#include "runtime/base/text.h"

die_list die_children(struct arena *arena, Dwarf_Die *parent, int tag)
{
	die_list children = { 0 };
	Dwarf_Die child;

	for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
		if (dwarf_tag(&child) == tag)
			PUSH(arena, children, child);
	return children;
}

const char *die_name(Dwarf_Die *die)
{
	Dwarf_Attribute name;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_name, &name));
}

uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) != 0)
		return otherwise;
	return number;
}

bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target)
{
	Dwarf_Attribute reference;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &reference), target);
}

/* The function as it was written, of which this may be a copy. */
Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;

	for (int depth = 0; depth < USER_MAX_DEPTH; depth++)
		if (!dwarf_hasattr(&origin, DW_AT_abstract_origin) ||
		    !die_follow(&origin, DW_AT_abstract_origin, &origin))
			break;
	return origin;
}

bool die_parameter(Dwarf_Die *function, const char *name, Dwarf_Die *parameter)
{
	for (int end = dwarf_child(function, parameter); !end;
	     end = dwarf_siblingof(parameter, parameter))
		if (dwarf_tag(parameter) == DW_TAG_formal_parameter &&
		    same(die_name(parameter) ?: "", name))
			return true;
	return false;
}

/* Whether it has one place for all its life, rather than a list of them. */
bool die_has_single_location(Dwarf_Die *die)
{
	Dwarf_Attribute location;

	if (!dwarf_attr(die, DW_AT_location, &location))
		return false;
	return location.form == DW_FORM_exprloc || location.form == DW_FORM_block1;
}

struct user_producer die_producer(Dwarf_Die *die)
{
	static const char clang_prefix[] = "clang version ";
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	const char *text = NULL;

	if (dwarf_diecu(die, &unit, NULL, NULL))
		text = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
	if (!text)
		text = "";

	const char *clang = strstr(text, clang_prefix);

	return (struct user_producer){
		.text = text,
		.is_gcc = strncmp(text, "GNU ", 4) == 0,
		.clang_version = clang ? (int)strtol(clang + strlen(clang_prefix), NULL, 10) : 0,
	};
}

int die_line(Dwarf_Die *die)
{
	return (int)(die_number(die, DW_AT_decl_line, 0) & INT_MAX);
}

const char *die_full_path(struct arena *arena, Dwarf_Die *unit, const char *path)
{
	Dwarf_Attribute attribute;
	const char *folder =
		dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));

	if (!path)
		return NULL;
	if (path[0] == '/' || !folder || folder[0] != '/')
		return arena_strdup(arena, path);
	return arena_printf(arena, "%s/%s", folder, strncmp(path, "./", 2) == 0 ? path + 2 : path);
}

/* dwarf_decl_file() takes file 0 for none, though in DWARF 5 it is the unit's own. */
const char *die_source(struct arena *arena, Dwarf_Die *die)
{
	Dwarf_Attribute file;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &file), &index) != 0 ||
	    !dwarf_cu_die(file.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return NULL;
	return die_full_path(arena, &unit, dwarf_filesrc(files, index, NULL, NULL));
}
