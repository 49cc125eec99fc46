#include "compiler/types/kernel_ctype.h"

static struct manifest_layout *new_layout(struct kernel_view *view, enum layout_kind kind,
					  const char *module, const char *scope, const char *name)
{
	/* The name may be BTF's own, and the layout outlives the BTF. */
	return NEW(view->arena, struct manifest_layout, kind, module, scope,
		   arena_strdup(view->arena, name), .struct_name = "");
}

/* The loader will hold the running kernel to the type that the script was compiled with. */
static struct kernel_value expect(const struct ctype *type, struct manifest_layout *layout)
{
	static const enum layout_type expected[] = {
		[CTYPE_VOID] = LAYOUT_ANY,	  [CTYPE_INTEGER] = LAYOUT_INTEGER,
		[CTYPE_POINTER] = LAYOUT_POINTER, [CTYPE_ARRAY] = LAYOUT_ARRAY,
		[CTYPE_STRUCT] = LAYOUT_STRUCT,	  [CTYPE_OPAQUE] = LAYOUT_ANY,
	};
	const struct ctype *named = type->kind == CTYPE_POINTER ? type->target : type;

	layout->type = expected[type->kind];
	if (named->kind == CTYPE_STRUCT && named->name)
		layout->struct_name = named->name;
	return (struct kernel_value){ type, layout };
}

const struct ctype *kernel_struct(struct kernel_view *view, const char *module, const char *name)
{
	const struct ast_item *declared = find_declaration(view, ITEM_STRUCT, module, name);
	struct kernel_type found;

	module = declared ? declared->declared.module : module ?: KERNEL_PROPER;
	if (!declared && !kernel_find_struct(view->btf, module, name, &found))
		return NULL;
	return NEW(view->arena, struct ctype, CTYPE_STRUCT, name, .module = module);
}

struct manifest_layout *kernel_enumerator(struct kernel_view *view, const char *name)
{
	const struct ast_item *declared = find_declaration(view, ITEM_ENUMERATOR, NULL, name);

	return declared ? new_layout(view, LAYOUT_ENUMERATOR, declared->declared.module, "", name)
			: NULL;
}

struct manifest_layout *kernel_any_enumerator(struct kernel_view *view, const char *module,
					      const char *name)
{
	const char *home = module ?: KERNEL_PROPER;
	int64_t value;

	if (!module && kernel_enumerator(view, name))
		return kernel_enumerator(view, name);
	if (find_declaration(view, ITEM_ENUMERATOR, home, name) ||
	    kernel_find_enumerator(view->btf, home, name, &value))
		return new_layout(view, LAYOUT_ENUMERATOR, home, "", name);
	return kernel_enumerator(view, name);
}

void kernel_global(struct kernel_view *view, const char *module, const char *name,
		   struct kernel_value *global)
{
	const struct ast_item *declared =
		find_declaration(view, ITEM_KERNEL_GLOBAL, module, name)
			?: find_declaration(view, ITEM_KERNEL_GLOBAL, KERNEL_PROPER, name);
	struct type_origin origin = {
		.module = declared ? declared->declared.module : module ?: KERNEL_PROPER,
	};

	global->layout = new_layout(view, LAYOUT_SYMBOL, origin.module, "", name);
	global->type = declared ? ctype_from_declaration(
					  view, declared->declared.members.items[0]->type, origin)
				: NULL;
}

struct manifest_layout *kernel_size(struct kernel_view *view, const struct ctype *type)
{
	return type->name ? new_layout(view, LAYOUT_SIZE, type->module, type->name, "") : NULL;
}

/* A struct may be declared in several places, each with the members that it needs. */
static ast_member_list declared_members(struct kernel_view *view, const struct ctype *parent)
{
	ast_member_list members = { 0 };

	if (!parent->name)
		return parent->declared ? parent->declared->members : members;
	EACH (item, view->declarations)
		if (declares(item, ITEM_STRUCT, parent->module, parent->name) ||
		    declares(item, ITEM_STRUCT, KERNEL_PROPER, parent->name))
			EACH (member, item->declared.members)
				PUSH(view->arena, members, member);
	return members;
}

static bool find_in_btf(struct kernel_view *view, const struct ctype *type,
			struct kernel_type *found)
{
	struct kernel_member member;

	if (!kernel_find_struct(view->btf, type->module, type->name ?: type->root, found))
		return false;
	if (type->name)
		return true;
	if (!kernel_find_member(*found, type->path, &member))
		return false;
	*found = member.type;
	return true;
}

bool kernel_member(struct kernel_view *view, const struct ctype *parent, const char *name,
		   struct kernel_value *member)
{
	struct type_origin origin = {
		.module = parent->module,
		.root = parent->name ?: parent->root,
		.path = parent->name ? name
				     : arena_printf(view->arena, "%s.%s", parent->path, name),
	};
	struct manifest_layout *layout =
		new_layout(view, LAYOUT_MEMBER, origin.module, origin.root, origin.path);
	ast_member_list declared = declared_members(view, parent);
	struct kernel_member described;
	struct kernel_type found;

	EACH (candidate, declared) {
		if (same(candidate->name->text, name)) {
			*member = expect(ctype_from_declaration(view, candidate->type, origin),
					 layout);
			return true;
		}
	}
	if (!find_in_btf(view, parent, &found) || !kernel_find_member(found, name, &described))
		return false;
	*member = expect(ctype_from_btf(view, described.type, origin), layout);
	return true;
}

static void add_member_names(struct arena *arena, struct kernel_type type, int depth,
			     name_list *names)
{
	const struct btf_type *described = kernel_type_resolve(&type, NULL);

	for (int i = 0; btf_is_composite(described) && depth < 16 && i < btf_vlen(described); i++) {
		const struct btf_member *member = &btf_members(described)[i];

		if (member->name_off)
			PUSH(arena, *names, btf__name_by_offset(type.btf, member->name_off) ?: "");
		else
			add_member_names(arena, (struct kernel_type){ type.btf, member->type },
					 depth + 1, names);
	}
}

static name_list names_of(struct arena *arena, ast_member_list members)
{
	name_list names = { 0 };

	EACH (member, members)
		PUSH(arena, names, member->name->text);
	return names;
}

name_list kernel_member_names(struct kernel_view *view, const struct ctype *parent)
{
	name_list names = { 0 };
	struct kernel_type found;

	if (!find_in_btf(view, parent, &found))
		return names_of(view->arena, declared_members(view, parent));
	add_member_names(view->arena, found, 0, &names);
	return names;
}

static ast_member_list declared_parameters(struct kernel_view *view,
					   const struct manifest_site *site)
{
	const struct ast_item *declared = find_declaration(
		view, hook_kind(site->kind == SITE_TRACEPOINT), site->owner, site->name);

	return declared ? declared->declared.members : (ast_member_list){ 0 };
}

static bool find_signature(struct kernel_view *view, const struct manifest_site *site,
			   struct kernel_signature *signature)
{
	return kernel_borrow_signature(view->btf, site->owner, site->name,
				       site->kind == SITE_TRACEPOINT, signature);
}

/* Where BTF has no names they are arg1, arg2 and so on. */
static const char *parameter_name(struct kernel_view *view,
				  const struct kernel_signature *signature, uint32_t index)
{
	const char *name =
		btf__name_by_offset(signature->btf, signature->parameters[index].name_off);

	return name && name[0] ? name : arena_printf(view->arena, "arg%u", index + 1);
}

bool kernel_parameter(struct kernel_view *view, const struct manifest_site *site, const char *name,
		      struct kernel_value *parameter)
{
	struct manifest_layout *layout = new_layout(view, LAYOUT_PARAMETER, site->owner, "", name);
	ast_member_list declared = declared_parameters(view, site);
	struct type_origin origin = { .module = site->owner };
	struct kernel_signature signature;

	EACH (candidate, declared) {
		if (same(candidate->name->text, name)) {
			layout->position = (int64_t)candidate_index;
			*parameter = expect(ctype_from_declaration(view, candidate->type, origin),
					    layout);
			return true;
		}
	}
	if (!find_signature(view, site, &signature))
		return false;

	struct kernel_type type = { signature.btf, signature.return_type };

	if (same(name, "return")) {
		layout->kind = LAYOUT_RETURN;
	} else {
		while (layout->position < signature.count &&
		       !same(parameter_name(view, &signature, layout->position), name))
			layout->position++;
		if (layout->position == signature.count)
			return false;
		type.id = signature.parameters[layout->position].type;
	}
	*parameter = expect(ctype_from_btf(view, type, origin), layout);
	return true;
}

name_list kernel_parameter_names(struct kernel_view *view, const struct manifest_site *site)
{
	struct kernel_signature signature;
	name_list names = { 0 };

	if (!find_signature(view, site, &signature))
		return names_of(view->arena, declared_parameters(view, site));
	for (uint32_t i = 0; i < signature.count; i++)
		if (signature.parameters[i].type) /* not the dots of a variadic function */
			PUSH(view->arena, names, parameter_name(view, &signature, i));
	return names;
}
