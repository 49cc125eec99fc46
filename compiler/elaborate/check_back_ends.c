/* Checks that each handler does only what its back end can: BPF in the kernel, or the VM. */
#include "compiler/elaborate/elaborator.h"

enum {
	MAX_KERNEL_CALL_DEPTH = 32,
	MAX_INLINED_NODES = 200 * 1000,
	SHARED_CODE_DISCOUNT = 16, /* the handlers of a wildcard mostly come to the same code */
};

#define USE_TIMER "do it in a timer or an end probe, from a global that this probe fills"

struct visit {
	struct elaborator *elaborator;
	const struct ir_function *calls[MAX_KERNEL_CALL_DEPTH];
	size_t depth, nodes;
	const struct ir_handler *handler;
};

/* A kernel probe sorts the array itself, and would meet such an element again. */
static bool changes_values(const struct ir_node *node, const struct ir_variable *array, int depth)
{
	EACH (below, node->children)
		if (changes_values(below, array, depth))
			return true;
	if (node->kind == IR_CALL && node->function->effects & EFFECT_GLOBAL)
		return !depth || changes_values(node->function->body.code, array, depth - 1);
	return node->kind != IR_DELETE && ir_writes(node) == array;
}

static const char *kernel_lacks(struct arena *arena, const struct ir_node *node)
{
	if (node->kind == IR_FOREACH && llabs(node->number) == 1 &&
	    node->extractor > EXTRACT_AVERAGE)
		return "sorting by this operator";
	if (node->kind == IR_FOREACH && llabs(node->number) == 1 &&
	    changes_values(child(node, FOREACH_BODY), node->variable, MAX_KERNEL_CALL_DEPTH))
		return "changing an array's values in a foreach that sorts by them";
	if (node->kind == IR_STATISTIC && node->extractor == EXTRACT_CHART_TEXT)
		return "a histogram as a string";
	if (node->kind == IR_STATISTIC && node->extractor == EXTRACT_PERCENTILE)
		return node->text;
	if (node->kind == IR_BUILTIN && node->builtin->form == FORM_NONE)
		return arena_printf(arena, "%s()", node->builtin->name);
	return NULL;
}

/* Two tokens are equal if what they stand for is, and none is empty. */
static bool looks_into_token(const struct ir_node *node)
{
	bool compares = node->kind == IR_ARITHMETIC && is_comparison(node->operation);
	size_t tokens = 0, blanks = 0;

	EACH (operand, node->children) {
		tokens += operand->type.is_deferred;
		blanks += operand->kind == IR_STRING && !operand->text[0];
	}
	if (compares && tokens)
		return node->operation > ARITHMETIC_UNEQUAL || tokens + blanks < 2;
	return tokens && node->kind == IR_BUILTIN && !(node->builtin->flags & BUILTIN_TAKES_TOKENS);
}

/* Why 32-bit ARM cannot take this backtrace; or NULL. */
static const char *arm_cannot_walk(const struct visit *visit, const struct ir_node *node)
{
	const struct manifest_site *place = visit->handler->site.place;
	const char *name = node->kind == IR_BUILTIN ? node->builtin->name : "";

	if (!same(architecture_of(visit->elaborator)->name, "arm"))
		return NULL;
	if (same(name, "@ubacktrace") || same(name, "@ustack"))
		return "a program's backtrace cannot be taken on arm: Thumb code keeps no chain of "
		       "frames";
	if ((same(name, "@backtrace") || same(name, "@stack")) && place &&
	    place->kind == SITE_KERNEL_FUNCTION && place->is_return)
		return "a backtrace cannot be taken at a function's return on arm: the kernel does "
		       "not give the stack pointer there";
	return NULL;
}

static void check_kernel_node(const struct visit *visit, const struct ir_node *node)
{
	struct diagnostics *diagnostics = visit->elaborator->diagnostics;
	const char *lack = kernel_lacks(visit->elaborator->arena, node);

	if (lack) {
		report_error(diagnostics, node->span, "%s is not possible in a kernel probe", lack);
		add_help(diagnostics, "%s",
			 node->builtin && node->builtin->instead ? node->builtin->instead
								 : USE_TIMER);
	} else if (arm_cannot_walk(visit, node)) {
		report_error(diagnostics, node->span, "%s", arm_cannot_walk(visit, node));
		add_help(diagnostics, "uaddr() gives the program's place, and "
				      "@entry(backtrace()) the kernel's frames at the call");
	} else if (node->kind == IR_BUILTIN && same(node->builtin->name, "syscall_nr") &&
		   architecture_of(visit->elaborator)->syscall.number == IN_THREAD_INFO) {
		report_error(diagnostics, node->span,
			     "syscall_nr() is not possible on arm: no register keeps the number");
		add_help(diagnostics, "a probe on a system call has $syscall_nr");
	} else if (looks_into_token(node)) {
		report_error(
			diagnostics, node->span,
			"a kernel probe cannot look inside a backtrace or the name of a user address");
		add_help(diagnostics, "it can print one, or use it as a key; " USE_TIMER);
	} else if (node->kind == IR_BUILTIN && node->builtin->flags & BUILTIN_NEEDS_HIT &&
		   !visit->handler->site.place) {
		report_error(diagnostics, node->span, "%s() is not possible when a flight ends",
			     node->builtin->name);
		add_help(diagnostics, "call it in a mark, and keep the result in a field");
	}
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
	const struct trail *outer = diagnostics->trail;

	if (++visit->nodes > MAX_INLINED_NODES)
		return;
	diagnostics->trail = node->trail ?: outer;
	check_kernel_node(visit, node);
	EACH (below, node->children)
		check_kernel_code(visit, below);
	if (node->kind == IR_CALL)
		check_kernel_call(visit, node);
	diagnostics->trail = outer;
}

/* Code that the VM runs, and the functions that it calls. */
struct vm_code {
	ir_list pending;
	bool is_in_program; /* it is a survey of one */
};

static void check_vm_node(struct elaborator *elaborator, const struct ir_node *node,
			  struct vm_code *code)
{
	elaborator->diagnostics->trail = node->trail ?: elaborator->diagnostics->trail;
	if (node->kind == IR_ARGUMENT && code->is_in_program &&
	    node->number != architecture_of(elaborator)->instruction_pointer_word &&
	    node->number != running_mark_word(0)) {
		report_error(elaborator->diagnostics, node->span,
			     "a survey has its program's globals, but no call's variables");
		return;
	}
	if (node->kind == IR_READ && node->reads_user && !code->is_in_program) {
		report_error(elaborator->diagnostics, node->span,
			     "begin, end and timer probes cannot read a program's memory");
		add_help(elaborator->diagnostics,
			 "read it in a kernel probe, and keep it in a global");
		return;
	}
	if (node->kind == IR_BUILTIN && node->builtin->native == NOT_NATIVE &&
	    !(code->is_in_program ? reads_memory : reads_kernel)(node->builtin)) {
		report_error(elaborator->diagnostics, node->span,
			     "%s%s is not possible in a begin, end or timer probe",
			     node->builtin->name, node->builtin->name[0] == '%' ? "" : "()");
		add_help(elaborator->diagnostics, "%s",
			 node->builtin->instead
				 ?: "call it in a kernel probe, and keep the answer in a global");
	}
	EACH (below, node->children)
		check_vm_node(elaborator, below, code);
	if (node->kind == IR_CALL && node->function->last_walk != elaborator->walk) {
		node->function->last_walk = elaborator->walk;
		PUSH(elaborator->arena, code->pending, node->function->body.code);
	}
}

static void check_vm_code(struct elaborator *elaborator, struct vm_code *code)
{
	elaborator->walk++;
	EACH (block, code->pending) {
		EACH (statement, block->children) {
			check_vm_node(elaborator, statement, code);
			elaborator->diagnostics->trail = NULL;
		}
	}
}

void check_back_ends(struct elaborator *elaborator)
{
	struct visit visit = { .elaborator = elaborator };
	struct vm_code plain = { 0 }, in_programs = { .is_in_program = true };

	EACH (handler, elaborator->handlers) {
		if (runs_in_vm(handler)) {
			const struct manifest_site *place = handler->site.place;
			struct vm_code *code = (place && is_breakpoint(place)) ||
							       handler->trigger.kind == TRIGGER_RING
						       ? &in_programs
						       : &plain;

			PUSH(elaborator->arena, code->pending, handler->body.code);
			continue;
		}
		if (handler->kind == HANDLER_NEVER)
			continue;

		size_t before = visit.nodes;

		visit.handler = handler;
		check_kernel_code(&visit, handler->body.code);
		if (visit.nodes <= MAX_INLINED_NODES && handler->site.place &&
		    handler->site.place->is_matched)
			visit.nodes = before + (visit.nodes - before) / SHARED_CODE_DISCOUNT;
		if (visit.nodes > MAX_INLINED_NODES) {
			report_error(
				elaborator->diagnostics, handler->span,
				"with their calls expanded, the kernel probes have more than %d terms",
				MAX_INLINED_NODES);
			return;
		}
	}
	check_vm_code(elaborator, &plain);
	check_vm_code(elaborator, &in_programs);
}
