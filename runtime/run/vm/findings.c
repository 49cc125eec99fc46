/* Runs a pipeline's survey, and passes on what it finds. */
#include "runtime/run/vm/machine.h"

bool vm_run_survey(struct vm *vm, const struct vm_survey *survey)
{
	int64_t most_steps = vm->most_steps;

	*survey->error = (struct error){ 0 };
	vm->survey = survey;
	vm->most_steps = VM_MAX_SURVEY_STEPS;
	vm_run(vm, survey->function);
	vm->most_steps = most_steps;
	vm->survey = NULL;
	return !survey->error->cause[0];
}

static void pop_fields(struct vm *vm, const struct vm_survey *survey)
{
	for (size_t i = survey->pipeline->fields.count; i-- > 0;) {
		const struct manifest_field *field = survey->pipeline->fields.items[i];

		if (!field->is_derived)
			vm_pop_words(vm, field->width, survey->slot + field->word);
	}
}

void vm_take_finding(struct vm *vm, enum native native, int64_t place)
{
	const struct vm_survey *survey = vm->survey;

	if (!survey || !survey->pipeline) {
		vm_fail(vm, place, "the bundle is corrupt: it finds a flight outside a survey");
		return;
	}
	if (native == NATIVE_FOUND)
		pop_fields(vm, survey);
	vm_pop_row(vm, survey->pipeline->key_widths, survey->slot);

	int64_t ns = vm_pop_number(vm);
	uint64_t stage = native == NATIVE_FOUND ? vm_pop_number(vm) : 0;

	if (vm->is_stopped || stage >= survey->pipeline->stages.count)
		return;
	if (native == NATIVE_FOUND)
		survey->found(survey->context, stage, ns);
	else
		survey->gone(survey->context, ns);
	vm_push_number(vm, 0);
}
