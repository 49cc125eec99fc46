/* Finds what an @operator means, and has those that name a C type or a constant. */
#include <fnmatch.h>

#include "compiler/elaborate/lower.h"

struct named_type {
	const struct ctype *ctype;
	bool is_user;
};

static const char *without_prefix(const char *name, const char *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static const struct ctype *find_kernel_type(struct scope *scope, const char *name,
					    const char *owner)
{
	struct kernel_view *kernel = &scope->elaborator->kernel;
	const struct manifest_site *site = scope->site ? scope->site->place : NULL;

	/* SystemTap's "kernel<linux/sched.h>" names a header, which BTF makes needless. */
	if (owner && strchr(owner, ':')) /* alternatives */
		return find_kernel_type(scope, name,
					arena_strndup(kernel->arena, owner, strcspn(owner, ":")))
			       ?: find_kernel_type(scope, name, strchr(owner, ':') + 1);
	if (owner &&
	    (same(owner, "kernel") || owner[0] == '<' || without_prefix(owner, "kernel<") != owner))
		return kernel_struct(kernel, KERNEL_PROPER, name);
	if (owner) {
		const char *module = arena_strndup(kernel->arena, owner, strcspn(owner, "<"));

		return kernel_struct(kernel, module_name(kernel->arena, module) ?: KERNEL_PROPER,
				     name);
	}

	const struct ctype *anywhere = kernel_struct(kernel, NULL, name);

	if (anywhere || !site || is_in_program(site))
		return anywhere;
	return kernel_struct(kernel, site->owner, name);
}

/* The type's name is argument `index`, and its module or program, if given, is `owner_index`. */
static struct named_type find_type(struct scope *scope, const struct ast_node *call, size_t index,
				   size_t owner_index)
{
	struct elaborator *elaborator = scope->elaborator;
	const struct ast_node *written = call->children.items[index];
	const struct ast_node *where =
		owner_index < call->children.count ? call->children.items[owner_index] : NULL;
	const char *name = constant_string(elaborator, written);
	const char *owner = where ? constant_string(elaborator, where) : NULL;
	const struct user_site *site = scope->site ? scope->site->user : NULL;
	struct user_file *file = site && !where ? site->file : NULL;
	struct named_type found = { 0 };
	struct error error = { 0 };

	if (!name || (where && !owner))
		return found;
	name = without_prefix(without_prefix(name, "struct "), "union ");
	if (site && owner && fnmatch("running<*>", owner, 0) == 0) {
		file = file_with_type(elaborator, site->file, name,
				      arena_strndup(elaborator->arena, owner + strlen("running<"),
						    strlen(owner) - strlen("running<>")));
	} else if (owner && strchr(owner, '/') && !strchr(owner, '<')) {
		file = open_user_file(elaborator, scope->site, owner, &error);
		if (!file) {
			report_failure(elaborator->diagnostics, where->span, &error);
			return found;
		}
	}
	found = (struct named_type){ file ? user_file_type(file, name) : NULL, true };
	if (!found.ctype && !(file && where))
		found = (struct named_type){ find_kernel_type(scope, name, owner), false };
	if (!found.ctype) {
		report_error(elaborator->diagnostics, written->span, "%s has no struct '%s'",
			     file ? file->path : owner ?: "the kernel", name);
		add_help(
			elaborator->diagnostics,
			"name its module, or its program's path, as the last argument; or declare it");
	}
	return found;
}

static struct ir_node *cast(struct scope *scope, struct span span, struct named_type type,
			    struct ir_node *address)
{
	struct arena *arena = scope->elaborator->arena;
	struct value_type pointer = { .ctype = pointer_to(scope->elaborator, type.ctype),
				      .is_user = type.is_user };

	return IR(arena, span, (IR_CAST, .type = pointer), address);
}

/* The address that the member has in a struct at address 0. */
static struct ir_node *offset_of(struct scope *scope, struct named_type type,
				 const struct ast_node *member)
{
	struct arena *arena = scope->elaborator->arena;
	bool is_bare = member->kind == AST_NAME || member->kind == AST_MEMBER;
	const char *name = is_bare ? member->text : constant_string(scope->elaborator, member) ?: "";
	struct ir_node *start =
		member->kind == AST_MEMBER
			? offset_of(scope, type, member->children.items[0])
			: cast(scope, member->span, type, IR(arena, member->span, (IR_NUMBER)));

	return IR(arena, member->span, (IR_MEMBER, .text = name, .wants_address = true), start);
}

static struct ir_node *lower_cast(struct scope *scope, const struct ast_node *call)
{
	struct ir_node *address = lower_expression(scope, call->children.items[0]);
	struct named_type type = find_type(scope, call, 1, 2);

	return type.ctype ? cast(scope, call->span, type, address) : NULL;
}

static struct ir_node *lower_container_of(struct scope *scope, const struct ast_node *call)
{
	struct ir_node *inner = lower_expression(scope, call->children.items[0]);
	struct named_type type = find_type(scope, call, 1, 3);

	if (!type.ctype)
		return NULL;
	return cast(scope, call->span, type,
		    IR(scope->elaborator->arena, call->span,
		       (IR_ARITHMETIC, .operation = ARITHMETIC_SUBTRACT), inner,
		       offset_of(scope, type, call->children.items[2])));
}

static struct ir_node *lower_offsetof(struct scope *scope, const struct ast_node *call)
{
	struct named_type type = find_type(scope, call, 0, 2);

	return type.ctype ? IR(scope->elaborator->arena, call->span, (IR_CAST),
			       offset_of(scope, type, call->children.items[1]))
			  : NULL;
}

static struct ir_node *lower_sizeof(struct scope *scope, const struct ast_node *call)
{
	struct named_type type = find_type(scope, call, 0, 1);
	struct ir_node *size =
		type.ctype ? size_of(scope->elaborator, type.ctype, call->span) : NULL;

	if (type.ctype && !size)
		report_error(scope->elaborator->diagnostics, call->span, "its size is not known");
	return size;
}

static struct ir_node *lower_constant(struct scope *scope, const struct ast_node *node)
{
	const struct manifest_site *place =
		scope->site && scope->site->place && !is_in_program(scope->site->place)
			? scope->site->place
			: NULL;
	const char *name = constant_string(scope->elaborator, PART(0));
	struct ir_node *declared =
		name ? declared_constant(scope->elaborator, scope->site, name, node->span) : NULL;

	if (declared)
		return declared;

	struct manifest_layout *layout =
		name ? kernel_any_enumerator(&scope->elaborator->kernel,
					     place ? place->owner : NULL, name)
		     : NULL;

	if (name && !layout) {
		ERROR(PART(0)->span, "the kernel has no enumerator '%s'", name);
		HELP("BTF does not have what #define gives; write the number");
	}
	return layout ? MAKE((IR_LAYOUT, .layout = layout)) : NULL;
}

static struct ir_node *lower_entry(struct scope *scope, const struct ast_node *node)
{
	return lower_at_entry(scope, PART(0), node->span);
}

static const struct {
	const char *name;
	size_t least, most; /* arguments */
	struct ir_node *(*lower)(struct scope *scope, const struct ast_node *call);
} operators[] = {
	{ "@cast", 2, 3, lower_cast },
	{ "@container_of", 3, 4, lower_container_of },
	{ "@offsetof", 2, 3, lower_offsetof },
	{ "@sizeof", 1, 2, lower_sizeof },
	{ "@const", 1, 1, lower_constant },
	{ "@entry", 1, 1, lower_entry },
	{ "@episode", 4, 4 + MAX_EPISODE_KEYS, lower_episode },
	{ "@var", 1, 2, lower_global_variable },
	{ "@defined", 1, 1, lower_defined },
	{ "@choose_defined", 2, 2, lower_choose_defined },
	{ "@syscall_name", 1, 1, lower_syscall_name },
	{ "@syscall_number", 1, 1, lower_syscall_number },
	{ "@count", 1, 1, lower_extractor },
	{ "@sum", 1, 1, lower_extractor },
	{ "@min", 1, 1, lower_extractor },
	{ "@max", 1, 1, lower_extractor },
	{ "@avg", 1, 1, lower_extractor },
	{ "@variance", 1, 2, lower_extractor },
	{ "@percentile", 2, 3, lower_extractor },
	{ "@hist_log", 1, 1, lower_extractor },
	{ "@hist_linear", 4, 4, lower_extractor },
};

struct ir_node *lower_operator(struct scope *scope, const struct ast_node *call)
{
	name_list names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (same(operators[i].name, call->text))
			return check_argument_count(scope, call, operators[i].least,
						    operators[i].most)
				       ? operators[i].lower(scope, call)
				       : NULL;
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		PUSH(scope->elaborator->arena, names, operators[i].name);
	ERROR(call->span, "unknown operator or macro '%s'", call->text);
	add_suggestion(scope->elaborator->diagnostics, call->text, names, "the operators are");
	return NULL;
}
