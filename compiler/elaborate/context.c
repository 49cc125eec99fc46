/* What a handler can ask about the place where it runs: $variables, names, and registers. */
#include <stdlib.h>

#include "compiler/base/syscalls.h"
#include "compiler/elaborate/lower.h"

enum label {
	LABEL_POINT,
	LABEL_NAME,
	LABEL_FUNCTION,
};

static const struct manifest_site *place_of(const struct scope *scope)
{
	return scope->site ? scope->site->place : NULL;
}

static bool has_variables(const struct scope *scope)
{
	return place_of(scope) && !is_sampling(place_of(scope));
}

static bool has_registers(const struct scope *scope)
{
	return place_of(scope) && (scope->site->user || is_sampling(place_of(scope)));
}

static const char *label_of(struct arena *arena, const struct ir_handler *handler, enum label which)
{
	const struct manifest_site *place = handler->site.place;

	if (which != LABEL_FUNCTION)
		return which == LABEL_NAME ? handler->name ?: handler->point : handler->point;
	if (handler->site.syscalls.count)
		return arena_printf(arena, "sys_%s", handler->site.syscalls.items[0]->name);
	return place && (is_in_kernel_code(place) || is_in_program(place)) ? place->name : "";
}

/* One handler serves all the system calls of a wildcard, so there it is looked up by number. */
static struct ir_node *lower_label(struct scope *scope, const struct ast_node *node, int which)
{
	struct arena *arena = scope->elaborator->arena;

	if (!scope->owner)
		return MAKE((IR_STRING, .text = ""));
	if (scope->site->syscalls.count < 2) {
		const struct ir_handler *handler = scope->site->syscalls.count
							   ? scope->site->syscalls.items[0]->handler
							   : scope->owner;

		return MAKE((IR_STRING, .is_label = place_of(scope) && place_of(scope)->is_matched,
			     .text = arena_printf(arena, "%.*s", NTAP_STRING_BYTES - 1,
						  label_of(arena, handler, (enum label)which))));
	}

	struct ast_node *pick = CALL("@pick", SYNTAX((AST_CONTEXT, .text = "syscall_nr")));

	EACH (syscall, scope->site->syscalls) {
		while (pick->children.count <= (size_t)syscall->number)
			PUSH(arena, pick->children, STRING(""));
		PUSH(arena, pick->children,
		     STRING(label_of(arena, syscall->handler, (enum label)which)));
	}
	return lower_call(scope, pick);
}

struct ir_node *lower_context(struct scope *scope, const struct ast_node *node)
{
	if (has_variables(scope) && same(node->text, "$name") && !scope->site->user)
		return MAKE((IR_STRING, .text = place_of(scope)->name,
			     .is_label = place_of(scope)->is_matched));
	if (has_variables(scope))
		return MAKE((IR_CONTEXT, .text = node->text, .site = scope->site));
	ERROR(node->span,
	      "there is no $%s here: $variables belong to a probe of a function or a tracepoint",
	      node->text);
	if (scope->function)
		HELP("pass it to the function as an argument");
	else if (scope->handler && scope->handler->pipeline)
		HELP("keep it in a field of the pipeline, and use the field");
	return placeholder(scope, node->span);
}

static struct ir_node *lower_user_global(struct scope *scope, const struct ast_node *node,
					 const char *name, const char *path)
{
	struct error error = { 0 };
	const struct user_file *file =
		path ? open_user_file(scope->elaborator, scope->site, path, &error) : NULL;

	if (path && !file) {
		report_failure(scope->elaborator->diagnostics, node->span, &error);
		return NULL;
	}
	if (!scope->site || !scope->site->user || (file && file != scope->site->user->file)) {
		ERROR(node->span, "only a probe in %s knows where its globals are", path);
		HELP("keep &@var() in a global there, and @cast it here");
		return NULL;
	}

	/* The program's address is found from the probe's own, which a return does not have. */
	if (scope->site->entry)
		return MAKE((IR_ELEMENT),
			    lower_at_entry(scope, SYNTAX((AST_ADDRESS), node), node->span),
			    NUMBER(0));
	return MAKE((IR_CONTEXT, .text = name, .site = scope->site, .is_global = true));
}

struct ir_node *lower_global_variable(struct scope *scope, const struct ast_node *node)
{
	struct elaborator *elaborator = scope->elaborator;

	const char *name = constant_string(elaborator, PART(0));
	const char *owner = node->children.count > 1 ? constant_string(elaborator, PART(1)) : NULL;

	if (!name || (node->children.count > 1 && !owner))
		return NULL;
	if (owner ? strchr(owner, '/') != NULL : scope->site && scope->site->user)
		return lower_user_global(scope, node, name, owner);

	const char *module = !owner		     ? NULL
			     : same(owner, "kernel") ? KERNEL_PROPER
						     : module_name(elaborator->arena, owner);

	return MAKE((IR_CONTEXT, .text = arena_strndup(elaborator->arena, name, strcspn(name, "@")),
		     .detail = module, .is_global = true));
}

static bool is_in_kernel_function(const struct scope *scope)
{
	return place_of(scope) && is_in_kernel_code(place_of(scope));
}

static struct ir_node *saved_register(struct scope *scope, const struct ast_node *node, int word)
{
	const struct architecture *architecture = architecture_of(scope->elaborator);
	int64_t bytes = architecture->word_bytes;

	if (!has_registers(scope) && !is_in_kernel_function(scope))
		return MAKE((IR_READ, .number = bytes),
			    BINARY(ARITHMETIC_ADD, MAKE((IR_ARGUMENT)), NUMBER(bytes * word)));

	struct ir_node *value = MAKE((IR_ARGUMENT, .number = word, .is_register = true));

	if (is_in_kernel_function(scope) && !place_of(scope)->is_return &&
	    word == architecture->instruction_pointer_word)
		return BINARY(ARITHMETIC_SUBTRACT, value, NUMBER(architecture->kprobe_overshoot));
	return value;
}

static struct ir_node *lower_register(struct scope *scope, const struct ast_node *node, int unused)
{
	const struct architecture *architecture = architecture_of(scope->elaborator);
	const char *name = constant_string(scope->elaborator, PART(0));
	int word = name ? architecture->named_register_word(name) : -1;

	(void)unused;
	if (!name)
		return NULL;
	if (word < 0) {
		ERROR(PART(0)->span, "this architecture has no register '%s'", name);
		return NULL;
	}
	if (!has_registers(scope) && !is_in_kernel_function(scope) &&
	    !(scope->site && scope->site->syscalls.count)) {
		ERROR(node->span,
		      "only probes on functions, system calls, timer.profile and perf.* have registers");
		HELP("read a $parameter, or long_arg(N)");
		return NULL;
	}
	if (is_in_kernel_function(scope) && place_of(scope)->is_return &&
	    architecture->word_bytes == 4) {
		ERROR(node->span, "on arm the kernel does not give all registers at a return");
		HELP("read $return");
		return NULL;
	}
	return saved_register(scope, node, word);
}

static struct ir_node *lower_current_syscall(struct scope *scope, const struct ast_node *node,
					     int unused)
{
	static const struct builtin reader = { "syscall_nr",
					       'n',
					       "n",
					       NOT_NATIVE,
					       FORM_CALL,
					       .c = "ntap_task_register",
					       .flags = BUILTIN_NEEDS_OWN_BTF };
	struct ast_node *word =
		SYNTAX((AST_NUMBER, .number = architecture_of(scope->elaborator)->syscall.number));
	struct ir_node *number = lower_builtin(scope, CALL(reader.name, word), &reader);

	(void)unused;
	return MAKE((IR_EXTRACT, .number = 32, .is_signed = true), number);
}

static struct ir_node *instruction_pointer(struct scope *scope, const struct ast_node *node)
{
	return saved_register(scope, node,
			      architecture_of(scope->elaborator)->instruction_pointer_word);
}

/* On the 64-bit architectures the kernel's addresses are the negative ones. */
static struct ir_node *lower_user_mode(struct scope *scope, const struct ast_node *node, int unused)
{
	int status = architecture_of(scope->elaborator)->status_word;

	(void)unused;
	if (!has_registers(scope))
		return NUMBER(0);
	if (status)
		return BINARY(
			ARITHMETIC_EQUAL, NUMBER(0),
			BINARY(ARITHMETIC_AND, saved_register(scope, node, status), NUMBER(0xf)));
	return BINARY(ARITHMETIC_GREATER_OR_EQUAL, instruction_pointer(scope, node), NUMBER(0));
}

static struct ir_node *lower_address(struct scope *scope, const struct ast_node *node, int is_user)
{
	const struct manifest_site *place = place_of(scope);
	struct kernel_value function;

	if (has_registers(scope))
		return MAKE((IR_CONDITIONAL), lower_user_mode(scope, node, 0),
			    instruction_pointer(scope, node),
			    is_user ? NUMBER(0) : instruction_pointer(scope, node));
	if (place && (is_user ? scope->site->syscalls.count > 0 : scope->site->statement != NULL))
		return instruction_pointer(scope, node);
	if (!place || is_user || place->kind != SITE_KERNEL_FUNCTION)
		return NUMBER(0);
	kernel_global(&scope->elaborator->kernel, place->owner, place->name, &function);
	return MAKE((IR_LAYOUT, .layout = function.layout));
}

static struct ir_node *lower_probed_function(struct scope *scope, const struct ast_node *node,
					     int unused)
{
	(void)unused;
	if (!place_of(scope) || !is_sampling(place_of(scope)))
		return lower_label(scope, node, LABEL_FUNCTION);
	return lower_expression(scope, SYNTAX((AST_CONDITIONAL), CALL("user_mode"),
					      CALL("usymname", CALL("uaddr")),
					      CALL("symname", CALL("addr"))));
}

static struct ir_node *lower_probed_module(struct scope *scope, const struct ast_node *node,
					   int unused)
{
	const struct manifest_site *place = place_of(scope);
	const char *owner = place ? user_name_in_title(scope->elaborator->arena, place->owner) : "";

	(void)unused;
	return MAKE((IR_STRING, .text = same(owner, KERNEL_PROPER) ? "kernel" : owner));
}

static struct ir_node *lower_is_return(struct scope *scope, const struct ast_node *node, int unused)
{
	(void)unused;
	return NUMBER(place_of(scope) && place_of(scope)->is_return);
}

static struct ir_node *lower_return_value(struct scope *scope, const struct ast_node *node,
					  int unused)
{
	(void)unused;
	return MAKE((IR_CAST), lower_context(scope, SYNTAX((AST_CONTEXT, .text = "return"))));
}

static struct ir_node *argument_at(struct scope *scope, const struct ast_node *node,
				   int64_t position)
{
	struct arena *arena = scope->elaborator->arena;
	name_list names = { 0 };

	if (scope->site->user && position > 0 &&
	    architecture_of(scope->elaborator)->argument_word(position - 1) >= 0)
		return MAKE((
			IR_ARGUMENT,
			.number = architecture_of(scope->elaborator)->argument_word(position - 1)));
	if (!scope->site->syscalls.count && !is_in_program(place_of(scope)))
		names = kernel_parameter_names(&scope->elaborator->kernel, place_of(scope));
	for (int i = 1; scope->site->syscalls.count && i <= SYSCALL_ARGUMENTS; i++)
		PUSH(arena, names, arena_printf(arena, "arg%d", i));
	if (position > 0 && (size_t)position <= names.count)
		return lower_context(scope,
				     SYNTAX((AST_CONTEXT, .text = names.items[position - 1])));
	ERROR(PART(0)->span, "%s has no argument %lld that ntap can read", place_of(scope)->name,
	      (long long)position);
	HELP("arguments are counted from 1");
	return NULL;
}

enum {
	AS_LONG = 1 /* in place of a number of bits */
};

/* `bits` is negative for a signed one. */
static struct ir_node *lower_argument(struct scope *scope, const struct ast_node *node, int bits)
{
	int64_t position;

	if (abs(bits) == AS_LONG)
		bits *= 8 * (int)architecture_of(scope->elaborator)->word_bytes;
	if (!has_variables(scope)) {
		ERROR(node->span, "%s() belongs to a probe of a function or a system call",
		      node->text);
		return NULL;
	}
	if (scope->site->entry && !scope->site->syscalls.count)
		return lower_at_entry(scope, node, node->span);

	struct ir_node *word = constant_number(scope->elaborator, PART(0), &position)
				       ? argument_at(scope, node, position)
				       : NULL;

	return word ? MAKE((IR_EXTRACT, .number = abs(bits), .is_signed = bits < 0), word) : NULL;
}

static const struct context_function {
	const char *name;
	struct ir_node *(*lower)(struct scope *scope, const struct ast_node *node, int variant);
	size_t arguments;
	int variant;
} functions[] = {
	{ "pp", lower_label, 0, LABEL_POINT },
	{ "pn", lower_label, 0, LABEL_NAME },
	{ "ppfunc", lower_label, 0, LABEL_FUNCTION },
	{ "probefunc", lower_probed_function, 0, 0 },
	{ "probemod", lower_probed_module, 0, 0 },
	{ "is_return", lower_is_return, 0, 0 },
	{ "user_mode", lower_user_mode, 0, 0 },
	{ "addr", lower_address, 0, false },
	{ "uaddr", lower_address, 0, true },
	{ "register", lower_register, 1, 0 },
	{ "u_register", lower_register, 1, 0 },
	{ "returnval", lower_return_value, 0, 0 },
	{ "int_arg", lower_argument, 1, -32 },
	{ "uint_arg", lower_argument, 1, 32 },
	{ "s32_arg", lower_argument, 1, -32 },
	{ "u32_arg", lower_argument, 1, 32 },
	{ "long_arg", lower_argument, 1, -AS_LONG },
	{ "ulong_arg", lower_argument, 1, AS_LONG },
	{ "longlong_arg", lower_argument, 1, 64 },
	{ "ulonglong_arg", lower_argument, 1, 64 },
	{ "s64_arg", lower_argument, 1, 64 },
	{ "u64_arg", lower_argument, 1, 64 },
	{ "pointer_arg", lower_argument, 1, AS_LONG },
	{ "syscall_nr", lower_current_syscall, 0, 0 },
};

static const struct context_function *find_context_function(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (same(functions[i].name, name))
			return &functions[i];
	return NULL;
}

bool is_context_function(const char *name)
{
	return find_context_function(name) != NULL;
}

struct ir_node *lower_context_function(struct scope *scope, const struct ast_node *node)
{
	const struct context_function *function = find_context_function(node->text);

	if (!check_argument_count(scope, node, function->arguments, function->arguments))
		return NULL;
	return function->lower(scope, node, function->variant);
}

void context_add_names(struct arena *arena, name_list *names)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		PUSH(arena, *names, functions[i].name);
}
