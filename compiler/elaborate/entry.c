/*
 * @entry. A return probe that uses it gets a hidden handler at the function's entry, which computes
 * the values into variables that the two handlers share. runtime/bpf/calls.h carries them across.
 */
#include "compiler/elaborate/lower.h"

static bool is_at_return(const struct scope *scope)
{
	return scope->site && scope->site->entry;
}

bool is_gone_at_return(const struct scope *scope, const struct ast_node *node)
{
	/* A system call's arguments stay in its saved registers. */
	if (!is_at_return(scope) || scope->site->syscalls.count)
		return false;
	while (node->kind == AST_MEMBER || node->kind == AST_ADDRESS || node->kind == AST_PRETTY)
		node = PART(0);
	return node->kind == AST_CONTEXT && !same(node->text, "return") &&
	       !same(node->text, "$return") && !same(node->text, "$name");
}

static struct ir_site *entry_site(struct arena *arena, const struct ir_site *site)
{
	struct ir_site *entry = arena_copy(arena, site, sizeof(*site));

	entry->place = site->entry;
	entry->entry = NULL;
	return entry;
}

static struct ir_handler *entry_handler(struct elaborator *elaborator, struct ir_handler *handler)
{
	if (handler->entry)
		return handler->entry;

	struct ir_handler *entry = new_handler(elaborator, HANDLER_PROBE, handler->span);

	entry->site = *entry_site(elaborator->arena, &handler->site);
	entry->point = arena_printf(elaborator->arena, "the entry for %s", handler->point);
	entry->exit = handler;
	handler->entry = entry;
	return entry;
}

struct ir_node *lower_at_entry(struct scope *scope, const struct ast_node *node, struct span use)
{
	struct elaborator *elaborator = scope->elaborator;

	if (!is_at_return(scope) || !scope->handler) {
		ERROR(use, scope->function ? "a function cannot use what @entry keeps"
					   : "@entry belongs in a probe on a return");
		HELP(scope->function ? "pass it to the function as an argument"
				     : "add .return to the probe point");
		return placeholder(scope, node->span);
	}

	struct scope at_entry = { elaborator, scope->body, .owner = scope->owner,
				  .site = entry_site(elaborator->arena, scope->site),
				  .is_trial = scope->is_trial };

	if (scope->is_trial)
		return lower_expression(&at_entry, node);
	at_entry.handler = entry_handler(elaborator, scope->handler);
	at_entry.body = &at_entry.handler->body;

	struct ir_node *value = lower_expression(&at_entry, node);
	struct ir_variable *kept = new_temporary(scope, node->span);

	kept->name = arena_printf(elaborator->arena, "%s_at_entry", kept->name);
	PUSH(elaborator->arena, at_entry.body->variables, kept);
	PUSH(elaborator->arena, scope->handler->saved, kept);
	add_child(scope, at_entry.body->code,
		  MAKE((IR_ASSIGN, .variable = kept, .trail = elaborator->diagnostics->trail),
		       value));
	return MAKE((IR_VARIABLE, .variable = kept, .pointer = value));
}

struct ir_node *call_frame(struct elaborator *elaborator, const struct ir_site *site,
			   struct span span)
{
	struct arena *arena = elaborator->arena;

	if (site->syscalls.count)
		return IR(arena, span, (IR_NUMBER));
	if (!site->user || site->place->is_return)
		return IR(arena, span, (IR_ARGUMENT, .number = FRAME_WORD));

	struct ir_node *frame = user_frame_address(elaborator, site, span);

	if (frame)
		return frame;
	report_error(elaborator->diagnostics, span,
		     "@entry cannot tell the calls of %s apart: it has no unwind information",
		     site->place->name);
	add_help(elaborator->diagnostics, "build it with -g");
	return IR(arena, span, (IR_NUMBER));
}
