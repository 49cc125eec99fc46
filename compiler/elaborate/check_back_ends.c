/* Checks that each handler does only what its back end can: BPF in the kernel, or the VM. */
#include "compiler/elaborate/elaborator.h"

enum {
	MAX_KERNEL_CALL_DEPTH = 32,
	MAX_INLINED_NODES = 100 * 1000,
};

#define USE_TIMER "do it in a timer or an end probe, from a global that this probe fills"

struct visit {
	struct elaborator *elaborator;
	const struct ir_function *calls[MAX_KERNEL_CALL_DEPTH];
	size_t depth, nodes;
};

static const char *kernel_lacks(struct arena *arena, const struct ir_node *node)
{
	if (node->kind == IR_FOREACH)
		return "foreach";
	if (node->kind == IR_DELETE && node->variable->keys.count && !node->children.count)
		return "deleting a whole array";

	if (node->kind == IR_BUILTIN && node->builtin->form == FORM_NONE)
		return arena_printf(arena, "%s()", node->builtin->name);
	return NULL;
}

static void check_kernel_code(struct visit *visit, const struct ir_node *node);

/* BPF gets a copy of a function for each call. */
static void check_kernel_call(struct visit *visit, const struct ir_node *call)
{
	struct diagnostics *diagnostics = visit->elaborator->diagnostics;

	for (size_t i = 0; i < visit->depth; i++) {
		if (visit->calls[i] != call->function)
			continue;
		report_error(diagnostics, call->span,
			     "a kernel probe cannot call a recursive function");
		add_help(diagnostics, "use a loop");
		return;
	}
	if (visit->depth == MAX_KERNEL_CALL_DEPTH) {
		report_error(diagnostics, call->span,
			     "in a kernel probe calls may nest at most %d deep",
			     MAX_KERNEL_CALL_DEPTH);
		return;
	}
	visit->calls[visit->depth++] = call->function;
	check_kernel_code(visit, call->function->body.code);
	visit->depth--;
}

static void check_kernel_code(struct visit *visit, const struct ir_node *node)
{
	struct diagnostics *diagnostics = visit->elaborator->diagnostics;
	const char *lack = kernel_lacks(visit->elaborator->arena, node);

	if (++visit->nodes > MAX_INLINED_NODES)
		return;
	if (lack) {
		report_error(diagnostics, node->span, "%s is not possible in a kernel probe", lack);
		add_help(diagnostics, USE_TIMER);
	}
	EACH (below, node->children)
		check_kernel_code(visit, below);
	if (node->kind == IR_CALL)
		check_kernel_call(visit, node);
}

static void check_vm_code(struct elaborator *elaborator, const struct ir_node *node,
			  ir_list *pending)
{
	if (node->kind == IR_READ || node->kind == IR_READ_MEMBER || node->kind == IR_LAYOUT) {
		report_error(
			elaborator->diagnostics, node->span,
			"begin, end and timer probes cannot read the traced program's types or memory");
		add_help(elaborator->diagnostics,
			 "read it in a kernel probe, and keep it in a global");
		return;
	}
	if (node->kind == IR_BUILTIN && node->builtin->native == NOT_NATIVE)
		report_error(elaborator->diagnostics, node->span,
			     "%s() is not possible in a begin, end or timer probe",
			     node->builtin->name);
	EACH (below, node->children)
		check_vm_code(elaborator, below, pending);
	if (node->kind == IR_CALL && node->function->last_walk != elaborator->walk) {
		node->function->last_walk = elaborator->walk;
		PUSH(elaborator->arena, *pending, node->function->body.code);
	}
}

void check_back_ends(struct elaborator *elaborator)
{
	struct visit visit = { .elaborator = elaborator };
	ir_list for_vm = { 0 };

	EACH (handler, elaborator->handlers) {
		if (handler->kind == HANDLER_TRIGGER) {
			PUSH(elaborator->arena, for_vm, handler->body.code);
			continue;
		}
		check_kernel_code(&visit, handler->body.code);
		if (visit.nodes > MAX_INLINED_NODES) {
			report_error(
				elaborator->diagnostics, handler->span,
				"with their calls expanded, the kernel probes have more than %d terms",
				MAX_INLINED_NODES);
			return;
		}
	}
	elaborator->walk++;
	EACH (code, for_vm)
		check_vm_code(elaborator, code, &for_vm);
}
