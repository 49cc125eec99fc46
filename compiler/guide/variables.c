/*
 * The variables that a handler could use. An alias's are found by lowering its code and inferring
 * the types, unheard; those whose values are then still unresolved are left out.
 */
#include <ctype.h>

#include "compiler/elaborate/lower.h"
#include "compiler/elaborate/routes.h"
#include "compiler/guide/survey.h"
#include "compiler/types/kernel_ctype.h"

/* The probe's own code is this one name, so the variables before it are those of the prologues. */
#define END_OF_PROLOGUES "<body>"

static const struct ctype plain_number = { CTYPE_INTEGER, "long", true, .size = 8 };

/* An alias's variables */

struct check {
	const struct ir_handler *handler;
	unsigned int walk;
};

static bool is_sound(const struct check *check, const struct ir_node *node);

static bool is_set_soundly(const struct check *check, const struct ir_node *code,
			   const struct ir_variable *variable)
{
	if (!ir_mentions(code, variable, ir_writes))
		return true;
	if (code->kind != IR_BLOCK && code->kind != IR_IF)
		return is_sound(check, code);
	if (code->kind == IR_IF && !is_sound(check, child(code, 0)))
		return false;
	EACH (statement, code->children)
		if (!is_set_soundly(check, statement, variable))
			return false;
	return true;
}

static bool resolves(const struct check *check, struct ir_variable *variable)
{
	const struct ir_handler *handler = check->handler;

	if (variable->kind != VARIABLE_LOCAL || variable->read_in_walk == check->walk)
		return true;
	variable->read_in_walk = check->walk;
	return is_set_soundly(check, handler->body.code, variable) &&
	       (!handler->entry || is_set_soundly(check, handler->entry->body.code, variable));
}

static bool is_sound(const struct check *check, const struct ir_node *node)
{
	if (is_unresolved(node) || (ir_reads(node) && !resolves(check, ir_reads(node))))
		return false;
	EACH (below, node->children)
		if (!is_sound(check, below))
			return false;
	if (node->kind != IR_CALL || node->function->last_walk == check->walk)
		return true;
	node->function->last_walk = check->walk;
	return is_sound(check, node->function->body.code);
}

static void add_alias_variables(struct elaborator *elaborator, const struct ir_handler *handler,
				offered_list *offered)
{
	EACH (variable, handler->body.variables) {
		const struct value_type *type = &variable->type;

		if (same(variable->name, END_OF_PROLOGUES))
			break;
		if (variable->kind == VARIABLE_LOCAL && variable->is_assigned &&
		    isalpha((unsigned char)variable->name[0]) &&
		    resolves(&(struct check){ handler, ++elaborator->walk }, variable))
			PUSH(elaborator->arena, *offered,
			     ((struct offered_variable){ variable->name, type->kind == VALUE_STRING,
							 .ctype = type->is_mixed ? NULL
										 : type->ctype }));
	}
}

static void lower_aliases(struct elaborator *elaborator, struct ir_handler *handler)
{
	struct arena *arena = elaborator->arena;
	struct ast_node body = { AST_BLOCK, .span = handler->span };
	unsigned int errors = elaborator->diagnostics->errors;

	PUSH(arena, body.children,
	     NEW(arena, struct ast_node, AST_NAME, handler->span, .text = END_OF_PROLOGUES));
	elaborator->nodes = 0; /* the limit is for one script, and these are not one */
	lower_handler(elaborator, handler, &(struct probe_text){ .body = &body });
	if (elaborator->diagnostics->errors > errors)
		notice("warning: %s has a mistake, which a script that probes it will show",
		       handler->name);
}

/* A tapset's own probes are often all that gives its globals a type. */
static void lower_tapset_probes(struct elaborator *elaborator, const struct ast_file *tapset)
{
	EACH (item, tapset->items) {
		elaborator->nodes = elaborator->points = 0;
		if (item->kind == ITEM_PROBE)
			expand_points(elaborator, item->probe.points,
				      &(struct probe_text){
					      NEW(elaborator->arena, struct ir_unit, .name = ""),
					      .body = item->probe.body });
	}
}

static void lower_what_is_used(struct elaborator *elaborator)
{
	size_t functions = 0;

	EACH (source, elaborator->used_sources) {
		EACH (file, elaborator->input->files)
			if (file->source == source && source->is_tapset)
				lower_tapset_probes(elaborator, file);
		for (; functions < elaborator->program->functions.count; functions++) {
			elaborator->nodes = 0;
			lower_function(elaborator, elaborator->program->functions.items[functions]);
		}
	}
}

static void infer_aliases(struct elaborator *elaborator, handler_list handlers)
{
	struct diagnostics *heard = elaborator->diagnostics,
			   unheard = { .arena = elaborator->arena };

	elaborator->diagnostics = &unheard;
	EACH (handler, handlers)
		if (handler->route->name)
			lower_aliases(elaborator, handler);
	lower_what_is_used(elaborator);
	infer_types(elaborator);
	elaborator->diagnostics = heard;
}

/* A site's variables */

static const struct ctype *syscall_parameter_type(struct kernel_view *kernel, const char *call,
						  const char *name)
{
	const struct ast_item *declared = find_declaration(kernel, ITEM_SYSCALL, NULL, call);

	if (!declared)
		return &plain_number;
	EACH (parameter, declared->declared.members)
		if (same(parameter->name->text, name))
			return ctype_from_declaration(
				kernel, parameter->type,
				(struct type_origin){ .module = KERNEL_PROPER });
	return &plain_number;
}

/* A lowered integer has lost its C type, so the site is asked again. */
static const struct ctype *context_type(struct kernel_view *kernel, const struct ir_site *site,
					const char *name)
{
	struct kernel_value of_kernel;
	struct user_variable of_user;
	struct error ignored;

	if (site->syscalls.count)
		return syscall_parameter_type(kernel, site->syscalls.items[0]->name, name);
	if (site->statement)
		return kernel_code_variable(kernel, site->place->owner, site->statement, name,
					    &of_user, &ignored)
			       ? of_user.type
			       : NULL;
	if (!site->user)
		return kernel_parameter(kernel, site->place, name, &of_kernel) ? of_kernel.type
									       : NULL;
	if (same(name, "return"))
		return user_site_return_type(site->user) ?: &plain_number;
	return user_site_variable(site->user, name, &of_user, &ignored) ? of_user.type : NULL;
}

static void add_context(struct elaborator *elaborator, struct ir_handler *handler, const char *name,
			bool is_local, offered_list *offered)
{
	struct scope scope = { elaborator, &handler->body, handler, .owner = handler,
			       .site = &handler->site };

	elaborator->nodes = 0;
	if (!try_lowering(&scope, &(struct ast_node){ AST_CONTEXT, handler->span, .text = name }))
		return;
	PUSH(elaborator->arena, *offered,
	     ((struct offered_variable){
		     arena_printf(elaborator->arena, "$%s", name), .is_local = is_local,
		     .ctype = context_type(&elaborator->kernel, &handler->site, name) }));
}

static void add_site_variables(struct elaborator *elaborator, struct ir_handler *handler,
			       offered_list *offered)
{
	const struct ir_site *site = &handler->site;

	if (!site->place || is_sampling(site->place))
		return;

	name_list parameters = parameter_names(elaborator, site), locals = { 0 };

	if (site->place->is_return)
		add_context(elaborator, handler, "return", false, offered);
	else if (site->user || site->statement)
		locals = user_local_names(site);
	EACH (name, parameters)
		add_context(elaborator, handler, name, false, offered);
	EACH (name, locals)
		add_context(elaborator, handler, name, true, offered);
}

offered_list *find_variables(struct elaborator *elaborator, handler_list handlers)
{
	offered_list *offered = arena_alloc(elaborator->arena, handlers.count * sizeof(*offered));

	infer_aliases(elaborator, handlers);
	EACH (handler, handlers) {
		add_alias_variables(elaborator, handler, &offered[handler_index]);
		add_site_variables(elaborator, handler, &offered[handler_index]);
	}
	return offered;
}

offered_list common_variables(struct arena *arena, offered_list first, offered_list second)
{
	offered_list common = { 0 };

	EACH (variable, first) {
		EACH (other, second) {
			if (same(variable.name, other.name) &&
			    variable.is_string == other.is_string) {
				PUSH(arena, common, variable);
				break;
			}
		}
	}
	return common;
}

const char *type_text(struct arena *arena, const struct ctype *type)
{
	char *text = ctype_text(arena, type), *space = strstr(text, " *");

	if (space)
		memmove(space, space + 1, strlen(space));
	return text;
}

const char *variable_type_text(struct arena *arena, struct offered_variable variable)
{
	return variable.is_string ? "string" : type_text(arena, variable.ctype ?: &plain_number);
}
