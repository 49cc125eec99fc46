/*
 * System calls. All are seen at the two tracepoints sys_enter and sys_exit, whose first argument is
 * the task's saved registers, and a handler picks its own by their numbers.
 */
#include "compiler/base/syscalls.h"
#include "compiler/elaborate/lower.h"

static name_list all_names(struct elaborator *elaborator)
{
	if (!elaborator->syscall_names.count)
		elaborator->syscall_names =
			syscall_names(elaborator->arena, architecture_of(elaborator)->name);
	return elaborator->syscall_names;
}

static int64_t number_of(struct elaborator *elaborator, const char *wanted)
{
	name_list names = all_names(elaborator);

	EACH (name, names)
		if (name[0] && same(name, wanted))
			return (int64_t)name_index;
	return ANY_SYSCALL;
}

static struct manifest_site *tracepoint(struct arena *arena, bool is_return)
{
	return NEW(arena, struct manifest_site, SITE_TRACEPOINT, is_return, KERNEL_PROPER,
		   is_return ? "sys_exit" : "sys_enter", .build_id = "");
}

static bool resolve(struct elaborator *elaborator, const struct ast_point *point,
		    handler_list *handlers, struct error *absence)
{
	struct arena *arena = elaborator->arena;
	const char *name = constant_string(elaborator, point_parameter(point, 1));
	bool is_return = point_ends_with(point, "return");

	if (!name)
		return false;

	int64_t number = number_of(elaborator, name);

	if (number == ANY_SYSCALL && !same(name, "*")) {
		const char *nearest = nearest_name(name, all_names(elaborator));

		fail(absence, "%s has no system call '%s'", architecture_of(elaborator)->name,
		     name);
		return nearest && with_help(absence, "did you mean '%s'?", nearest);
	}
	if (is_return && (same(name, "exit") || same(name, "exit_group")))
		return fail(absence, "the system call %s never returns", name);

	struct ir_handler *handler = new_handler(elaborator, HANDLER_PROBE, point->span);

	handler->point =
		arena_printf(arena, "kernel.syscall(\"%s\")%s", name, is_return ? ".return" : "");
	handler->site.place = tracepoint(arena, is_return);
	handler->site.entry = is_return ? tracepoint(arena, false) : NULL;
	PUSH(arena, handler->site.syscalls, NEW(arena, struct ir_syscall, name, number, handler));
	PUSH(arena, *handlers, handler);
	return true;
}

const struct point_kind syscall_points[] = {
	{ "kernel.syscall()", resolve },
	{ "kernel.syscall().return", resolve },
	{ 0 },
};

struct ir_node *lower_syscall_name(struct scope *scope, const struct ast_node *node)
{
	struct ast_node *pick = CALL("@pick", PART(0));
	name_list names = all_names(scope->elaborator);

	EACH (name, names)
		PUSH(scope->elaborator->arena, pick->children, STRING(name));
	return lower_call(scope, pick);
}

struct ir_node *lower_syscall_number(struct scope *scope, const struct ast_node *node)
{
	const char *name = constant_string(scope->elaborator, PART(0));

	return name ? NUMBER(number_of(scope->elaborator, name)) : NULL;
}

static struct ir_node *next_unless(struct scope *scope, const struct ast_node *node,
				   struct ir_node *condition)
{
	return MAKE((IR_IF), condition, MAKE((IR_BLOCK)), MAKE((IR_NEXT)));
}

static struct ir_node *compare(struct scope *scope, const struct ast_node *node,
			       struct ir_variable *number, enum arithmetic how, int64_t other)
{
	return BINARY(how, MAKE((IR_VARIABLE, .variable = number)), NUMBER(other));
}

/* A binary search among the site's calls from `first` up to `end`. */
static struct ir_node *search(struct scope *scope, const struct ast_node *node,
			      struct ir_variable *number, ir_list branches, size_t first,
			      size_t end)
{
	size_t middle = (first + end) / 2;
	int64_t pivot = scope->site->syscalls.items[middle]->number;

	if (middle > first)
		return MAKE((IR_IF), compare(scope, node, number, ARITHMETIC_LESS, pivot),
			    search(scope, node, number, branches, first, middle),
			    search(scope, node, number, branches, middle, end));
	return MAKE((IR_IF), compare(scope, node, number, ARITHMETIC_EQUAL, pivot),
		    branches.count ? branches.items[first] : MAKE((IR_BLOCK)), MAKE((IR_NEXT)));
}

struct ir_node *dispatch_syscall(struct scope *scope, const struct ast_node *node, ir_list branches)
{
	const struct syscall_registers registers = architecture_of(scope->elaborator)->syscall;
	struct elaborator *elaborator = scope->elaborator;
	struct ir_variable *number = new_temporary(scope, node->span);
	struct ir_node *mode =
		MAKE((IR_READ, .number = 8),
		     BINARY(ARITHMETIC_ADD, MAKE((IR_ARGUMENT)), NUMBER(8L * registers.mode)));
	struct ir_node *is_native =
		BINARY(ARITHMETIC_EQUAL, NUMBER(registers.native_mode),
		       BINARY(ARITHMETIC_AND, mode, NUMBER(registers.mode_mask)));
	struct ir_node *code = MAKE(
		(IR_BLOCK), MAKE((IR_ASSIGN, .variable = number),
				 MAKE((IR_CONTEXT, .text = "syscall_nr", .site = scope->site))));
	size_t count = scope->site->syscalls.count;

	/* The mode costs a read, so a probe on one call first rules out all the others. */
	if (scope->site->syscalls.items[0]->number == ANY_SYSCALL) {
		add_child(
			scope, code,
			next_unless(scope, node,
				    compare(scope, node, number, ARITHMETIC_GREATER_OR_EQUAL, 0)));
	} else if (count == 1) {
		add_child(scope, code, search(scope, node, number, (ir_list){ 0 }, 0, 1));
	}
	if (registers.mode_mask)
		add_child(scope, code, next_unless(scope, node, is_native));
	if (count > 1)
		add_child(scope, code, search(scope, node, number, branches, 0, count));

	/* What @entry kept for these would stay for ever. */
	for (int i = 0; scope->handler->exit && i < 2; i++)
		add_child(scope, code,
			  next_unless(scope, node,
				      compare(scope, node, number, ARITHMETIC_UNEQUAL,
					      number_of(elaborator, i ? "exit" : "exit_group"))));
	return code;
}
