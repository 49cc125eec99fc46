#include "runtime/run/vm/derivation.h"

#include "runtime/base/hash_table.h"
#include "runtime/run/vm/machine.h"

enum {
	MAX_KNOWN = 1 << 16 /* values of one field; then all are worked out anew */
};

struct derivation {
	struct derivation *next;
	struct vm *vm;
	const struct manifest_field *field;
	struct arena *arena;
	TABLE(const char *) known;
	bool has_failed;
};

bool derivations_begin(struct vm *vm, struct error *error)
{
	EACH (pipeline, vm->manifest->pipelines) {
		EACH (field, pipeline->fields) {
			if (!field->is_derived)
				continue;
			if ((uint64_t)field->function >= vm->manifest->functions.count)
				return fail(error,
					    "the bundle is corrupt: nothing derives its field '%s'",
					    field->name);
			field->derivation = xcalloc(1, sizeof(*field->derivation));
			*field->derivation = (struct derivation){ vm->derivations, vm, field,
								  .arena = arena_new() };
			vm->derivations = field->derivation;
		}
	}
	return true;
}

void derivations_free(struct derivation *first)
{
	for (struct derivation *next; first; first = next) {
		next = first->next;
		arena_free(first->arena);
		free(first);
	}
}

/* It runs as a survey does, so that an error does not end the run. */
static const char *work_out(struct derivation *derivation, int64_t source)
{
	uint64_t words[1 + NTAP_STRING_WORDS] = { source };
	struct error error;
	const struct vm_survey run = { .function = derivation->field->function,
				       .slot = words,
				       .error = &error };

	if (!vm_run_survey(derivation->vm, &run) && !derivation->has_failed) {
		notice("warning: field '%s' is left empty: %s", derivation->field->name,
		       error.cause);
		derivation->has_failed = true;
	}
	return arena_strndup(derivation->arena, (char *)(words + 1),
			     strnlen((char *)(words + 1), NTAP_STRING_BYTES - 1));
}

const char *derive(struct derivation *derivation, int64_t source)
{
	const char *text =
		source == NTAP_UNKNOWN ? "" : TABLE_GET(derivation->known, number_key(source));

	if (text)
		return text;
	if (derivation->known.count == MAX_KNOWN) {
		arena_free(derivation->arena);
		derivation->arena = arena_new();
		derivation->known.untyped = (struct hash_table){ 0 };
	}
	text = work_out(derivation, source);
	*TABLE_PUT(derivation->arena, derivation->known, number_key(source)) = text;
	return text;
}

void vm_take_derivation(struct vm *vm, enum native native, int64_t place)
{
	if (!vm->survey || vm->survey->pipeline || !vm->survey->slot) {
		vm_fail(vm, place, "no field is being derived");
	} else if (native == NATIVE_SOURCE) {
		vm_push_number(vm, (int64_t)vm->survey->slot[0]);
	} else {
		vm_pop_words(vm, NTAP_STRING_WORDS, vm->survey->slot + 1);
		vm_push_number(vm, 0);
	}
}
