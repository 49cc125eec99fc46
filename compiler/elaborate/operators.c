/* The operators that name a C type: @cast, @container_of, @sizeof and @offsetof. */
#include "compiler/elaborate/elaborator.h"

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
	const struct manifest_site *site = scope->handler ? scope->handler->site.place : NULL;

	/* SystemTap's "kernel<linux/sched.h>" names a header, which BTF makes needless. */
	if (owner && (same(owner, "kernel") || without_prefix(owner, "kernel<") != owner))
		return kernel_struct(kernel, KERNEL_PROPER, name);
	if (owner)
		return kernel_struct(kernel, module_name(kernel->arena, owner) ?: KERNEL_PROPER,
				     name);

	const struct ctype *anywhere = kernel_struct(kernel, NULL, name);

	if (anywhere || !site || site->kind == SITE_USER_FUNCTION)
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
	const struct user_site *site = scope->handler ? scope->handler->site.user : NULL;
	struct user_file *file = site && !where ? site->file : NULL;
	struct named_type found = { 0 };
	struct error error = { 0 };

	if (!name || (where && !owner))
		return found;
	name = without_prefix(without_prefix(name, "struct "), "union ");
	if (owner && strchr(owner, '/') && !strchr(owner, '<')) {
		file = open_user_file(elaborator, owner, &error);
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
	struct value_type pointer = { .ctype = pointer_to(arena, type.ctype),
				      .is_user = type.is_user };

	return IR(arena, span, (IR_CAST, .type = pointer), address);
}

/* The address that the member has in a struct at address 0. */
static struct ir_node *offset_of(struct scope *scope, struct named_type type,
				 const struct ast_node *member)
{
	struct arena *arena = scope->elaborator->arena;
	const char *name = constant_string(scope->elaborator, member) ?: "";
	struct ir_node *start = cast(scope, member->span, type, placeholder(scope, member->span));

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

static const struct {
	const char *name;
	size_t arguments; /* and perhaps an owner */
	struct ir_node *(*lower)(struct scope *scope, const struct ast_node *call);
} operators[] = {
	{ "@cast", 2, lower_cast },
	{ "@container_of", 3, lower_container_of },
	{ "@offsetof", 2, lower_offsetof },
	{ "@sizeof", 1, lower_sizeof },
};

struct ir_node *lower_operator(struct scope *scope, const struct ast_node *call)
{
	struct elaborator *elaborator = scope->elaborator;
	struct ir_node *made = NULL;
	name_list names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		PUSH(elaborator->arena, names, operators[i].name);
		if (!same(operators[i].name, call->text))
			continue;
		if (check_argument_count(scope, call, operators[i].arguments,
					 operators[i].arguments + 1))
			made = operators[i].lower(scope, call);
		return made ?: placeholder(scope, call->span);
	}
	report_error(elaborator->diagnostics, call->span, "unknown operator '%s'", call->text);
	add_suggestion(elaborator->diagnostics, call->text, names, "the operators on types are");
	return placeholder(scope, call->span);
}
