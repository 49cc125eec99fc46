/* Turns $variables, members and elements into reads of registers and memory. */
#include "compiler/elaborate/access.h"
#include "compiler/base/syscalls.h"
#include "compiler/elaborate/builtins.h"
#include "compiler/types/kernel_ctype.h"

const struct ctype long_type = { CTYPE_INTEGER, "long", true, .size = 8 };

bool refuse(const struct access *access, const char *help, const char *format, ...)
{
	struct error *error = &access->elaborator->refusal;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->cause, sizeof(error->cause), format, arguments);
	va_end(arguments);
	with_help(error, "%s", help);
	if (access->reports)
		report_failure(access->elaborator->diagnostics, access->node->span, error);
	return false;
}

static bool suggest(const struct access *access, name_list names, const char *title)
{
	add_suggestion(access->elaborator->diagnostics, access->node->text, names, title);
	return false;
}

const struct ctype *pointer_to(const struct elaborator *elaborator, const struct ctype *target)
{
	return NEW(elaborator->arena, struct ctype, CTYPE_POINTER,
		   .size = architecture_of(elaborator)->word_bytes, .target = target);
}

struct ir_node *size_of(struct elaborator *elaborator, const struct ctype *type, struct span span)
{
	struct manifest_layout *layout = type->kind == CTYPE_STRUCT && !type->user
						 ? kernel_size(&elaborator->kernel, type)
						 : NULL;

	if (layout)
		return IR(elaborator->arena, span, (IR_LAYOUT, .layout = layout));
	return type->size ? IR(elaborator->arena, span, (IR_NUMBER, .number = type->size)) : NULL;
}

bool become(const struct access *access, const struct ctype *type, struct ir_node *value)
{
	struct ir_node *node = access->node;
	struct ir_node *cast =
		MAKE((IR_CAST, .pointer = node->children.count ? child(node, 0) : NULL,
		      .is_signed = type->is_signed, .trail = node->trail),
		     value);

	if (type->kind != CTYPE_INTEGER)
		cast->type = (struct value_type){ .ctype = type, .is_user = access->is_user };
	*node = *cast;
	return true;
}

/* The value is in the low bits of a word. */
bool become_word(const struct access *access, const struct ctype *type, struct ir_node *word)
{
	if (type->kind == CTYPE_INTEGER && type->size < 8)
		word = MAKE((IR_EXTRACT, .number = 8L * type->size, .is_signed = type->is_signed),
			    word);
	if (type->kind == CTYPE_INTEGER || type->kind == CTYPE_POINTER)
		return become(access, type, word);
	if (type->kind == CTYPE_VOID)
		return refuse(access, "", "this has no value: its type is void");
	return refuse(access,
		      "scripts read integers and pointers, and the members of structs in memory",
		      "this cannot be read: its type is %s", type->name ?: "not one of those");
}

struct ir_node *read_bytes(const struct access *access, struct ir_node *address, uint32_t bytes)
{
	return MAKE((IR_READ, .number = bytes, .reads_user = access->is_user), address);
}

/* A struct or an array stands for its address. */
bool become_stored(const struct access *access, const struct ctype *type, struct ir_node *address)
{
	bool wants_address = access->node->wants_address;

	if (wants_address || type->kind == CTYPE_STRUCT) {
		become(access, pointer_to(access->elaborator, type), address);
		access->node->is_embedded = !wants_address;
		return true;
	}
	if (type->kind == CTYPE_ARRAY)
		return become(access, type, address);
	return become_word(access, type, read_bytes(access, address, type->size));
}

static bool resolve_kernel_context(const struct access *access, const struct manifest_site *site)
{
	struct kernel_view *kernel = &access->elaborator->kernel;
	struct kernel_value parameter;

	if (kernel_parameter(kernel, site, access->node->text, &parameter))
		return become_word(access, parameter.type,
				   MAKE((IR_ARGUMENT, .layout = parameter.layout)));
	refuse(access, "", "%s has no $%s", site->name, access->node->text);
	return access->reports && suggest(access, kernel_parameter_names(kernel, site), "it has");
}

static ast_member_list syscall_parameters(struct elaborator *elaborator, const struct ir_site *site)
{
	const struct ast_item *declared =
		site->syscalls.count == 1 ? find_declaration(&elaborator->kernel, ITEM_SYSCALL,
							     NULL, site->syscalls.items[0]->name)
					  : NULL;

	return declared ? declared->declared.members : (ast_member_list){ 0 };
}

static struct ir_node *saved_registers(const struct access *access, int word, uint32_t bytes)
{
	int64_t word_bytes = architecture_of(access->elaborator)->word_bytes;

	return MAKE((IR_READ, .number = bytes),
		    SUM(MAKE((IR_ARGUMENT)), NUMBER(word_bytes * word)));
}

static struct ir_node *returning_syscall(const struct access *access)
{
	const struct architecture *architecture = architecture_of(access->elaborator);

	if (architecture->syscall.number != IN_THREAD_INFO)
		return saved_registers(access, architecture->syscall.number,
				       architecture->word_bytes);

	/* It begins the task, so the offset within it is the whole. */
	struct manifest_layout *number =
		NEW(access->elaborator->arena, struct manifest_layout, LAYOUT_MEMBER, KERNEL_PROPER,
		    "task_struct", "thread_info.abi_syscall", .type = LAYOUT_INTEGER,
		    .struct_name = "");

	return MAKE((IR_READ_MEMBER, .layout = number),
		    MAKE((IR_BUILTIN, .builtin = builtin_find("task_current"))));
}

/* On a 32-bit machine an s64 takes two registers, of which the first is even. */
static bool resolve_syscall_parameter(const struct access *access, ast_member_list parameters)
{
	const struct architecture *architecture = architecture_of(access->elaborator);
	size_t position = 0;

	EACH (declared, parameters) {
		const struct ctype *type =
			ctype_from_declaration(&access->elaborator->kernel, declared->type,
					       (struct type_origin){ .module = KERNEL_PROPER });
		bool is_pair = type->is_signed && type->size > architecture->word_bytes;

		position += is_pair && position % 2;
		if (same(declared->name->text, access->node->text) && position < SYSCALL_ARGUMENTS)
			return become_word(
				access, type,
				saved_registers(access, architecture->syscall.arguments[position],
						architecture->word_bytes << is_pair));
		position += 1 + is_pair;
	}
	return false;
}

/* The tracepoint's second argument is the call's number at its entry, and its result at its return.
 */
static bool resolve_syscall_context(struct access *access, const struct ir_site *site)
{
	static const struct ctype int_type = { CTYPE_INTEGER, "int", true, .size = 4 };
	struct elaborator *elaborator = access->elaborator;
	const struct architecture *architecture = architecture_of(elaborator);
	const char *name = access->node->text;

	access->is_user = true;
	if (same(name, "return") || (same(name, "syscall_nr") && !site->place->is_return))
		return become_word(access, kernel_long_type(&elaborator->kernel, true),
				   MAKE((IR_ARGUMENT, .number = 1)));
	if (same(name, "syscall_nr"))
		return become_word(access, &int_type, returning_syscall(access));
	if (resolve_syscall_parameter(access, syscall_parameters(elaborator, site)))
		return true;
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		if (same(name, (const char[]){ 'a', 'r', 'g', (char)('1' + i), '\0' }))
			return become(access, &long_type,
				      saved_registers(access, architecture->syscall.arguments[i],
						      architecture->word_bytes));
	if (site->syscalls.count > 1 || site->syscalls.items[0]->number == ANY_SYSCALL)
		return refuse(access,
			      "they all have $arg1 to $arg6; or give each a probe of its own",
			      "this probe is on several system calls, so it has no $%s", name);
	refuse(access, "", "the system call %s has no $%s", site->syscalls.items[0]->name, name);
	return access->reports && suggest(access, parameter_names(elaborator, site), "it has");
}

static bool resolve_kernel_global(const struct access *access)
{
	const char *name = access->node->text;
	struct kernel_value global;

	kernel_global(&access->elaborator->kernel, access->node->detail, name, &global);
	if (!global.type && !access->node->wants_address)
		return refuse(
			access,
			arena_printf(
				access->elaborator->arena,
				"declare kernel { global TYPE %s }, or read from &@var(\"%s\")",
				name, name),
			"BTF does not have the types of the kernel's globals");
	return become_stored(access, global.type ?: &long_type,
			     MAKE((IR_LAYOUT, .layout = global.layout)));
}

static bool resolve_context(struct access *access, const struct ir_site *site)
{
	if (!site)
		return resolve_kernel_global(access);
	access->is_user = site->user != NULL;
	if (access->node->is_global)
		return resolve_user_global(access, site);
	if (same(access->node->text, "return") && !site->place->is_return)
		return refuse(access, "add .return to the probe point",
			      "there is no $return before %s returns",
			      site->syscalls.count ? "the system call" : site->place->name);
	if (site->user)
		return resolve_user_context(access, site);
	if (site->statement)
		return resolve_statement_context(access, site);
	if (site->place->kind == SITE_RUNNING_MARK)
		return resolve_running_context(access, site->place);
	if (site->place->kind == SITE_RING)
		return resolve_ring_context(access);
	if (access->node->wants_address)
		return refuse(access, "", "$%s is in a register, so it has no address",
			      access->node->text);
	return site->syscalls.count ? resolve_syscall_context(access, site)
				    : resolve_kernel_context(access, site->place);
}

name_list parameter_names(struct elaborator *elaborator, const struct ir_site *site)
{
	ast_member_list declared = syscall_parameters(elaborator, site);
	name_list names = { 0 };

	if (site->user || site->statement)
		return user_parameter_names(site);
	if (site->place->kind == SITE_RUNNING_MARK)
		return names;
	if (site->place->kind == SITE_RING)
		return ring_variable_names(elaborator->arena);
	if (!site->syscalls.count)
		return kernel_parameter_names(&elaborator->kernel, site->place);
	EACH (parameter, declared)
		PUSH(elaborator->arena, names, parameter->name->text);
	for (int i = 1; !declared.count && i <= SYSCALL_ARGUMENTS; i++)
		PUSH(elaborator->arena, names, arena_printf(elaborator->arena, "arg%d", i));
	return names;
}

name_list member_names(struct elaborator *elaborator, const struct ctype *type)
{
	return type->user ? user_struct_member_names(type)
			  : kernel_member_names(&elaborator->kernel, type);
}

static bool resolve_kernel_member(const struct access *access, struct kernel_value member)
{
	struct ir_node *base = child(access->node, 0);

	if (member.type->kind == CTYPE_INTEGER && !access->node->wants_address && !access->is_user)
		return become(access, member.type,
			      MAKE((IR_READ_MEMBER, .layout = member.layout,
				    .is_signed = member.type->is_signed),
				   base));
	return become_stored(access, member.type,
			     SUM(base, MAKE((IR_LAYOUT, .layout = member.layout))));
}

static bool resolve_member(const struct access *access, const struct ctype *parent)
{
	struct kernel_view *kernel = &access->elaborator->kernel;
	const char *name = access->node->text;
	struct kernel_value of_kernel;
	struct user_member of_user;

	if (parent->kind != CTYPE_STRUCT)
		return refuse(access, "say what it points to: @cast(POINTER, \"STRUCT\")",
			      "'->%s' needs a pointer to a struct, not to %s", name,
			      parent->name ?: "this");
	if (parent->user && user_struct_member(parent, name, &of_user))
		return resolve_user_member(access, &of_user);
	if (!parent->user && kernel_member(kernel, parent, name, &of_kernel))
		return resolve_kernel_member(access, of_kernel);
	refuse(access, "", "struct %s has no member '%s'", parent->name ?: "(unnamed)", name);
	return access->reports &&
	       suggest(access, member_names(access->elaborator, parent), "it has");
}

static bool resolve_element(const struct access *access, const struct ctype *element)
{
	struct ir_node *node = access->node;
	struct ir_node *size = size_of(access->elaborator, element, node->span);

	if (!size)
		return refuse(access, "", "the size of these elements is not known");
	return become_stored(
		access, element,
		SUM(child(node, 0),
		    MAKE((IR_ARITHMETIC, .operation = ARITHMETIC_MULTIPLY), child(node, 1), size)));
}

bool resolve_access(struct elaborator *elaborator, struct ir_node *node, bool reports)
{
	struct access access = { elaborator, node, .reports = reports };

	if (node->kind == IR_CONTEXT)
		return resolve_context(&access, node->site);

	const struct ir_node *base = child(node, 0);

	/* An earlier mistake may be why the pointer has no type, and one error is enough for it. */
	if (is_unresolved(base) || base->kind == IR_BLANK ||
	    (!base->type.ctype && reports && elaborator->diagnostics->errors))
		return false;
	if (!base->type.ctype && node->kind == IR_ELEMENT && base->kind == IR_VARIABLE)
		return refuse(&access, "only a global can be an array",
			      "'%s' is not an array or a pointer", base->variable->name);
	if (!base->type.ctype)
		return refuse(&access, "say what it points to: @cast(POINTER, \"STRUCT\")",
			      "this is only a number here, not a pointer with a type");
	access.is_user = base->type.is_user;
	return node->kind == IR_MEMBER ? resolve_member(&access, base->type.ctype->target)
				       : resolve_element(&access, base->type.ctype->target);
}
