#include "compiler/types/kernel_ctype.h"

#define INTEGER(text, bytes, sign) { CTYPE_INTEGER, text, .is_signed = (sign), .size = (bytes) }

static const struct ctype plain_types[] = {
	{ CTYPE_VOID, .name = "void" }, INTEGER("bool", 1, false), INTEGER("char", 1, true),
	INTEGER("short", 2, true),	INTEGER("int", 4, true),   INTEGER("long", 8, true),
	INTEGER("u8", 1, false),	INTEGER("u16", 2, false),  INTEGER("u32", 4, false),
	INTEGER("u64", 8, false),	INTEGER("s8", 1, true),	   INTEGER("s16", 2, true),
	INTEGER("s32", 4, true),	INTEGER("s64", 8, true),
};

const struct ctype *plain_type(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(plain_types); i++)
		if (same(plain_types[i].name, name))
			return &plain_types[i];
	return NULL;
}

const struct ctype *kernel_long_type(const struct kernel_view *view, bool is_signed)
{
	return NEW(view->arena, struct ctype, CTYPE_INTEGER, is_signed ? "long" : "unsigned long",
		   is_signed, .size = view->word_bytes);
}

/* The types may be those of a machine with another word, as when -a comes alone. */
static bool is_long(const char *name)
{
	const char *first = name ? strstr(name, "long") : NULL;

	return first && !strstr(first + 1, "long");
}

bool is_plain_type_name(const char *name)
{
	return plain_type(name) != NULL;
}

bool declares(const struct ast_item *item, enum ast_item_kind kind, const char *module,
	      const char *name)
{
	return item->kind == kind && same(item->name->text, name) &&
	       (!module || same(item->declared.module, module));
}

const struct ast_item *find_declaration(const struct kernel_view *view, enum ast_item_kind kind,
					const char *module, const char *name)
{
	EACH (item, view->declarations)
		if (declares(item, kind, module, name))
			return item;
	return NULL;
}

static const struct ctype *declared_struct(struct kernel_view *view, const struct ast_type *type,
					   struct type_origin origin)
{
	if (type->body)
		return NEW(view->arena, struct ctype, CTYPE_STRUCT, .module = origin.module,
			   .root = origin.root, .path = origin.path, .declared = type->body);

	const struct ast_item *home =
		find_declaration(view, ITEM_STRUCT, origin.module, type->name)
			?: find_declaration(view, ITEM_STRUCT, NULL, type->name);

	return NEW(view->arena, struct ctype, CTYPE_STRUCT, type->name,
		   .module = home ? home->declared.module : origin.module);
}

const struct ctype *ctype_from_declaration(struct kernel_view *view, const struct ast_type *type,
					   struct type_origin origin)
{
	const struct ctype *made =
		type->is_struct ? declared_struct(view, type, origin) : plain_type(type->name);

	if (!type->is_struct && same(type->name, "long"))
		made = kernel_long_type(view, true);
	for (unsigned int i = 0; i < type->pointers; i++)
		made = NEW(view->arena, struct ctype, CTYPE_POINTER, .size = view->word_bytes,
			   .target = made);
	if (type->is_array)
		made = NEW(view->arena, struct ctype, CTYPE_ARRAY, .count = type->count,
			   .target = made);
	return made;
}

static const struct ctype *convert(struct kernel_view *view, struct kernel_type type,
				   struct type_origin origin, int depth)
{
	struct ctype *made = NEW(view->arena, struct ctype, .kind = CTYPE_OPAQUE);
	const struct btf_type *described = kernel_type_resolve(&type, &made->name);
	struct type_origin elsewhere = { .module = origin.module };

	/* A copy, since layouts carry the name on after the BTF is closed. */
	made->name = made->name[0] ? arena_strdup(view->arena, made->name) : NULL;
	if (depth > 16)
		return made;
	if (btf_is_void(described)) {
		made->kind = CTYPE_VOID;
	} else if ((btf_is_int(described) || btf_is_any_enum(described)) && described->size <= 8) {
		made->kind = CTYPE_INTEGER;
		made->size = btf_is_int(described) && is_long(made->name) ? view->word_bytes
									  : described->size;
		made->is_signed = btf_is_int(described)
					  ? btf_int_encoding(described) & BTF_INT_SIGNED
					  : btf_kflag(described);
	} else if (btf_is_ptr(described)) {
		made->kind = CTYPE_POINTER;
		made->size = view->word_bytes;
		type.id = described->type;
		made->target = convert(view, type, elsewhere, depth + 1);
	} else if (btf_is_array(described)) {
		made->kind = CTYPE_ARRAY;
		made->count = btf_array(described)->nelems;
		made->size = btf__resolve_size(type.btf, type.id);
		type.id = btf_array(described)->type;
		made->target = convert(view, type, elsewhere, depth + 1);
	} else if ((btf_is_composite(described) || btf_is_fwd(described)) &&
		   (made->name || origin.root)) {
		made->kind = CTYPE_STRUCT;
		made->module = origin.module;
		made->root = origin.root;
		made->path = origin.path;
	}
	return made;
}

const struct ctype *ctype_from_btf(struct kernel_view *view, struct kernel_type type,
				   struct type_origin origin)
{
	return convert(view, type, origin, 0);
}
