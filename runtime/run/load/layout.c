#include "runtime/run/load/layout.h"

static bool has_expected_type(const struct manifest_layout *question, struct kernel_type type)
{
	const char *name;
	const struct btf_type *actual = kernel_type_resolve(&type, &name);

	switch (question->type) {
	case LAYOUT_ANY:
		return true;
	case LAYOUT_INTEGER:
		return (btf_is_int(actual) || btf_is_any_enum(actual)) && actual->size <= 8;
	case LAYOUT_ARRAY:
		return btf_is_array(actual);
	case LAYOUT_STRUCT:
		if (!btf_is_composite(actual))
			return false;
		break;
	case LAYOUT_POINTER:
		if (!btf_is_ptr(actual))
			return false;
		type.id = actual->type;
		kernel_type_resolve(&type, &name);
		break;
	}
	return !question->struct_name[0] || same(name, question->struct_name);
}

static bool resolve_member(struct kernel_type parent, const struct manifest_layout *question,
			   struct ntap_layout *answer, struct error *error)
{
	struct kernel_member member;

	if (!kernel_find_member(parent, question->name, &member))
		return fail(error, "this kernel's struct %s has no member '%s'", question->scope,
			    question->name);
	if (!has_expected_type(question, member.type))
		return fail(error, "member '%s' of struct %s has another type in this kernel",
			    question->name, question->scope);
	answer->value = member.bit_offset / 8;
	if (question->type != LAYOUT_INTEGER)
		return true;

	uint32_t bits = member.bit_size ?: 8 * kernel_type_resolve(&member.type, NULL)->size;
	uint32_t end_bit = member.bit_offset % 8 + bits;

	if (end_bit > 64)
		return fail(error, "member '%s' of struct %s spans more than 8 bytes",
			    question->name, question->scope);
	answer->bytes = (end_bit + 7) / 8;
	answer->left = 64 - end_bit;
	answer->right = 64 - bits;
	return true;
}

/*
 * A small struct passed by value takes two registers. A large one goes on the stack on x86, and by
 * reference on arm64; x86 also passes first where to put a large result.
 */
static int64_t words_before(const struct kernel_signature *signature, uint32_t parameter,
			    bool is_tracepoint)
{
	bool is_x86 = same(NATIVE_ARCH, "x86_64");
	int64_t words = is_x86 && btf__resolve_size(signature->btf, signature->return_type) > 16;

	if (is_tracepoint)
		return parameter;
	for (uint32_t i = 0; i < parameter; i++) {
		int64_t bytes = btf__resolve_size(signature->btf, signature->parameters[i].type);

		words += bytes > 16 ? !is_x86 : 1 + (bytes > 8);
	}
	return words;
}

static bool holds_64_bits(struct kernel_type type, int depth)
{
	const struct btf_type *actual = kernel_type_resolve(&type, NULL);

	if (depth > 8)
		return false;
	if (btf_is_array(actual))
		return holds_64_bits((struct kernel_type){ type.btf, btf_array(actual)->type },
				     depth + 1);
	for (int i = 0; btf_is_composite(actual) && i < btf_vlen(actual); i++)
		if (holds_64_bits((struct kernel_type){ type.btf, btf_members(actual)[i].type },
				  depth + 1))
			return true;
	return (btf_is_int(actual) || btf_is_any_enum(actual)) && actual->size == 8;
}

/*
 * On 32-bit ARM what has 64 bits begins at an even word, and a result that is a struct of more than
 * a word is pointed to by the first.
 */
static int64_t arm_words_before(const struct kernel_signature *signature, uint32_t parameter)
{
	struct kernel_type result = { signature->btf, signature->return_type };
	int64_t words = btf_is_composite(kernel_type_resolve(&result, NULL)) &&
			btf__resolve_size(result.btf, result.id) > 4;

	for (uint32_t i = 0;; i++) {
		struct kernel_type type = { signature->btf, signature->parameters[i].type };

		words += words % 2 && holds_64_bits(type, 0);
		if (i == parameter)
			return words;
		words += (btf__resolve_size(type.btf, type.id) + 3) / 4;
	}
}

/* For ntap_arm_argument(). The script may take it for wider than it is. */
static void measure(struct kernel_type type, struct ntap_layout *answer)
{
	const struct btf_type *actual = kernel_type_resolve(&type, NULL);

	answer->bytes = btf__resolve_size(type.btf, type.id) == 8 ? 8 : 4;
	if (answer->bytes == 4 && btf_is_int(actual) && btf_int_encoding(actual) & BTF_INT_SIGNED)
		answer->left = 32;
}

static bool resolve_parameter(struct kernel_types *types, const struct manifest_site *site,
			      const struct manifest_layout *question, struct ntap_layout *answer,
			      struct error *error)
{
	bool is_tracepoint = site->kind == SITE_TRACEPOINT;
	struct kernel_signature signature;
	int64_t index = question->position;

	answer->value = -1; /* the site loads nothing for a parameter that is not there */
	if (!kernel_borrow_signature(types, site->owner, site->name, is_tracepoint, &signature))
		return fail(error, "this kernel has no %s", site->name);
	if (question->kind == LAYOUT_RETURN) {
		answer->value = IS_ARM ? 0 : words_before(&signature, signature.count, false);
		measure((struct kernel_type){ signature.btf, signature.return_type }, answer);
		return has_expected_type(question, (struct kernel_type){ signature.btf,
									 signature.return_type }) ||
		       fail(error, "what %s returns cannot be read in this kernel", site->name);
	}
	for (uint32_t i = 0; i < signature.count; i++)
		if (same(btf__name_by_offset(signature.btf, signature.parameters[i].name_off) ?: "",
			 question->name))
			index = i;
	if (index < 0 || index >= signature.count ||
	    !has_expected_type(question, (struct kernel_type){ signature.btf,
							       signature.parameters[index].type }))
		return fail(error, "this kernel's %s has no parameter '%s' of the expected type",
			    site->name, question->name);
	answer->value = IS_ARM && !is_tracepoint ? arm_words_before(&signature, index)
						 : words_before(&signature, index, is_tracepoint);
	measure((struct kernel_type){ signature.btf, signature.parameters[index].type }, answer);
	return answer->value < MAX_LISTED_ARGUMENTS ||
	       fail(error, "parameter '%s' of %s is not among the first %d", question->name,
		    site->name, MAX_LISTED_ARGUMENTS);
}

/* A module that is not there must not be answered for by a namesake in the kernel. */
static bool resolve_symbol(struct running_kernel *kernel, const struct manifest_layout *question,
			   struct ntap_layout *answer, struct error *error)
{
	const struct kallsyms *symbols = running_symbols(kernel, error);
	uint64_t address;

	if (!running_has_module(kernel, question->module))
		return fail(error, "module %s is not loaded", question->module);
	if (!symbols ||
	    !kallsyms_address(symbols, question->module, question->name, &address, error))
		return false;
	answer->value = (int64_t)address;
	return true;
}

bool layout_resolve(struct running_kernel *kernel, const struct manifest *manifest,
		    const struct manifest_layout *question, struct ntap_layout *answer,
		    struct error *error)
{
	struct kernel_types *types = kernel->types;
	struct kernel_type parent;
	int64_t value;

	switch (question->kind) {
	case LAYOUT_MEMBER:
	case LAYOUT_SIZE:
		if (!kernel_find_struct(types, question->module, question->scope, &parent))
			return fail(error, "this kernel has no struct %s", question->scope);
		if (question->kind == LAYOUT_MEMBER)
			return resolve_member(parent, question, answer, error);
		answer->value = btf__resolve_size(parent.btf, parent.id);
		return true;
	case LAYOUT_ENUMERATOR:
		if (!kernel_find_enumerator(types, question->module, question->name, &value))
			return fail(error, "this kernel has no enumerator %s", question->name);
		answer->value = value;
		return true;
	case LAYOUT_PARAMETER:
	case LAYOUT_RETURN:
		return resolve_parameter(types, manifest->sites.items[question->site], question,
					 answer, error);
	case LAYOUT_SYMBOL:
		return resolve_symbol(kernel, question, answer, error);
	}
	return false;
}
