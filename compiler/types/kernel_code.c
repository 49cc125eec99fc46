#include "compiler/types/kernel_code.h"

#include <stdlib.h>

#include "compiler/types/kernel_sources.h"
#include "compiler/types/user_debug.h"

struct function {
	uint64_t address, size;
	const char *symbol;
};

struct kernel_code {
	Dwfl *session;
	struct user_file *file;
	LIST(struct function) functions; /* sorted by address */
};

/* The kernel frees what runs only at the start, and copies its replacement instructions away. */
static bool is_lasting_code(Elf *elf, size_t section, GElf_Shdr *header)
{
	size_t names;

	if (!gelf_getshdr(elf_getscn(elf, section), header) ||
	    !(header->sh_flags & SHF_EXECINSTR) || elf_getshdrstrndx(elf, &names) != 0)
		return false;

	const char *name = elf_strptr(elf, names, header->sh_name) ?: "";

	return !begins_with(name, ".init") && !begins_with(name, ".altinstr");
}

/* A module's symbols count from their sections. These are made to agree with its DWARF. */
static void add_functions(struct kernel_code *code, Elf_Data *table, size_t strings)
{
	struct user_debug *debug = code->file->debug;
	Elf *elf = debug->program.elf;
	GElf_Ehdr file;
	GElf_Shdr section;
	GElf_Sym entry;

	for (int i = 0; gelf_getehdr(elf, &file) && gelf_getsym(table, i, &entry); i++) {
		if (GELF_ST_TYPE(entry.st_info) != STT_FUNC)
			continue;
		if (!is_lasting_code(elf, entry.st_shndx, &section))
			entry.st_value = 0;
		else if (file.e_type == ET_REL)
			entry.st_value += section.sh_addr;
		gelf_update_sym(table, i, &entry);
		if (entry.st_value && entry.st_size)
			PUSH(debug->arena, code->functions,
			     ((struct function){ entry.st_value, entry.st_size,
						 elf_strptr(elf, strings, entry.st_name) ?: "" }));
	}
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return ORDER(a->address, b->address) ?: strcmp(a->symbol, b->symbol);
}

static void read_sections(struct kernel_code *code)
{
	struct user_debug *debug = code->file->debug;
	Elf *elf = debug->program.elf;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (is_lasting_code(elf, elf_ndxscn(section), &header))
			PUSH(debug->arena, debug->code_segments,
			     ((GElf_Phdr){ .p_vaddr = header.sh_addr,
					   .p_filesz = header.sh_size }));
		else if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			add_functions(code, elf_getdata(section, NULL), header.sh_link);
	}
	SORT(code->functions, compare_functions);
}

static bool check_file(const struct user_file *file, struct error *error)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(file->debug->program.elf, &header) ||
	    header.e_machine != file->debug->machine->elf_machine)
		return fail(error, "'%s' is for another architecture", file->path);
	return file->build_id[0] ||
	       fail(error, "'%s' has no build-id, so it cannot be told from another build",
		    file->path);
}

struct kernel_code *kernel_code_open(struct arena *arena, unsigned int elf_machine,
				     const char *debug_file, struct error *error)
{
	struct kernel_code *code = NEW(arena, struct kernel_code, 0);
	Dwarf *dwarf = kernel_open_dwarf(debug_file, &code->session, error);

	if (dwarf)
		code->file = NEW(arena, struct user_file, debug_file, debug_file,
				 user_build_id(arena, dwarf_getelf(dwarf)),
				 .debug = NEW(arena, struct user_debug, arena,
					      user_machine_for(elf_machine),
					      .program.elf = dwarf_getelf(dwarf), .dwarf = dwarf,
					      .is_relocated = true, .is_kernel = true));
	if (!dwarf || !check_file(code->file, error)) {
		kernel_code_close(code);
		return NULL;
	}
	read_sections(code);
	return code;
}

void kernel_code_close(struct kernel_code *code)
{
	dwfl_end(code->session);
}

struct user_file *kernel_code_file(const struct kernel_code *code)
{
	return code->file;
}

static int compare_with_function(const void *address, const void *item)
{
	const struct function *function = item;
	uint64_t wanted = *(const uint64_t *)address;

	return wanted < function->address ? -1 : wanted - function->address >= function->size;
}

bool kernel_code_locate(const struct kernel_code *code, uint64_t address,
			struct manifest_site *place)
{
	const struct function *first = code->functions.items, *found = NULL;

	if (first)
		found = bsearch(&address, first, code->functions.count, sizeof(*first),
				compare_with_function);
	if (!found)
		return false;
	place->symbol = arena_strdup(code->file->debug->arena, found->symbol);
	place->offset = (int64_t)(address - found->address);
	place->copy = 0;
	for (const struct function *earlier = first; earlier < found; earlier++)
		place->copy += same(earlier->symbol, found->symbol);
	return true;
}

/* A struct that BTF lacks keeps its layout from DWARF, which is of the very build. */
static const struct ctype *with_kernel_structs(struct kernel_view *view, const char *module,
					       const struct ctype *type)
{
	if (type->kind == CTYPE_STRUCT && type->name)
		return kernel_struct(view, module, type->name) ?: type;
	if (!type->target)
		return type;

	struct ctype *copy = arena_copy(view->arena, type, sizeof(*type));

	copy->target = with_kernel_structs(view, module, type->target);
	return copy;
}

bool kernel_code_variable(struct kernel_view *view, const char *module,
			  const struct user_site *site, const char *name,
			  struct user_variable *variable, struct error *error)
{
	if (!user_site_variable(site, name, variable, error))
		return with_help(error,
				 "'ntap -L' lists the variables that a point has; "
				 "@choose_defined() does without one where it is optimised out");

	/* A module's sections are loaded apart, and the kernel has data for each CPU. */
	if (term_has(variable->term, TERM_ADDRESS)) {
		fail(error, "$%s is one of the kernel's globals, or is computed from one", name);
		return with_help(error, "read a global with @var(\"NAME\")");
	}
	variable->type = with_kernel_structs(view, module, variable->type);
	return true;
}
