#include <stdlib.h>

#include "runtime/base/clock.h"
#include "runtime/run/vm/arithmetic.h"
#include "runtime/run/vm/machine.h"
#include "runtime/run/vm/peek.h"

enum {
	MAX_CALL_DEPTH = 256
};

struct frame {
	size_t numbers, strings, loops, tries; /* where its part of each stack begins */
	size_t next;			       /* instruction */
	bool has_returned;
};

struct vm *vm_new(const struct manifest *manifest, struct globals *globals, struct output *output,
		  pid_t target_pid)
{
	struct vm *vm = xcalloc(1, sizeof(*vm));

	vm->manifest = manifest;
	vm->globals = globals;
	vm->output = output;
	vm->target_pid = target_pid;
	vm->most_steps = VM_MAX_STEPS;
	vm->unix_offset_ns = clock_ns(CLOCK_REALTIME) - monotonic_ns();
	return vm;
}

void vm_free(struct vm *vm)
{
	if (!vm)
		return;
	native_state_free(vm->native_state);
	derivations_free(vm->derivations);
	peek_free(vm->peek);
	free(vm);
}

void vm_take_supply(struct vm *vm, struct supply *supply)
{
	vm->supply = supply;
}

void vm_follow_plan(struct vm *vm, const struct plan *plan)
{
	vm->plan = plan;
}

bool vm_wants_exit(const struct vm *vm)
{
	return vm->wants_exit;
}

static void arithmetic(struct vm *vm, enum arithmetic operation, int64_t place)
{
	int64_t b = vm_pop_number(vm), a = vm_pop_number(vm);

	if (b == 0 && divides(operation))
		vm_fail(vm, place, "division by zero");
	else
		vm_push_number(vm, calculate(operation, a, b));
}

static void join(struct vm *vm)
{
	const char *b = vm_pop_string(vm), *a = vm_pop_string(vm);
	char both[2 * NTAP_STRING_BYTES];

	vm_push_string(vm, both, stpcpy(stpcpy(both, a), b) - both);
}

static void order(struct vm *vm)
{
	const char *b = vm_pop_string(vm), *a = vm_pop_string(vm);

	vm_push_number(vm, strcmp(a, b));
}

static void print(struct vm *vm, const struct manifest_format *format, int64_t place)
{
	uint64_t arguments[MAX_PRINTED * NTAP_STRING_WORDS];

	vm_pop_row(vm, format->widths, arguments);
	if (format->channel == CHANNEL_ERROR) { /* a try may want the message */
		struct manifest_format as_string = { CHANNEL_STRING, format->text,
						     .widths = format->widths };

		output_print(vm->output, &as_string, arguments, place);
		vm_fail(vm, place, text_string(&vm->output->line));
		return;
	}
	output_print(vm->output, format, arguments, place);
	if (format->channel == CHANNEL_STRING)
		vm_push_string(vm, text_string(&vm->output->line), vm->output->line.length);
	else
		vm_push_number(vm, 0);
}

static void begin_loop(struct vm *vm, enum opcode opcode, struct global *global, int64_t order)
{
	struct selection selection = { .order = order };

	if (vm->loop_count == VM_MAX_LOOPS) {
		vm_fail(vm, NO_PLACE, "the script's loops are nested too deeply");
		return;
	}
	if (opcode == OP_FOREACH_SLICE)
		selection.extractor = (enum extractor)vm_pop_number(vm);

	struct rows rows = opcode == OP_FOREACH_SLICE
				   ? vm_pop_slice(vm, global, selection)
				   : rows_select(global->shape, global->array, selection);
	int64_t limit = vm_pop_number(vm);

	if (limit < (int64_t)rows.count)
		rows.count = limit > 0 ? limit : 0;
	vm->loops[vm->loop_count++] = (struct vm_loop){ .shape = global->shape, .rows = rows };
}

static bool step_loop(struct vm *vm)
{
	struct vm_loop *loop = vm->loop_count ? &vm->loops[vm->loop_count - 1] : NULL;

	if (!loop || loop->next == loop->rows.count)
		return false;

	const uint64_t *words = loop->rows.words + loop->next++ * loop->rows.row_words;

	EACH (width, loop->shape->key_widths) {
		vm_push_words(vm, width, words);
		words += width_words(width);
	}
	vm_push_words(vm, loop->shape->width, words);
	return true;
}

static void end_loops_above(struct vm *vm, size_t count)
{
	while (vm->loop_count > count)
		free(vm->loops[--vm->loop_count].rows.words);
}

static void begin_try(struct vm *vm, size_t target)
{
	if (vm->try_count == VM_MAX_TRIES)
		vm_fail(vm, NO_PLACE, "the script's tries are nested too deeply");
	else
		vm->tries[vm->try_count++] = (struct vm_try){ vm->number_count, vm->string_count,
							      vm->loop_count, target };
}

static void catch_error(struct vm *vm, struct frame *frame)
{
	const struct vm_try *attempt = &vm->tries[--vm->try_count];

	vm->is_stopped = vm->is_thrown = false;
	vm->number_count = attempt->numbers;
	vm->string_count = attempt->strings;
	end_loops_above(vm, attempt->loops);
	frame->next = attempt->target;
	frame->has_returned = false;
	vm_push_string(vm, vm->thrown.bytes, NTAP_STRING_BYTES);
}

static void load_local(struct vm *vm, const struct frame *frame, int64_t local, bool is_string)
{
	if (is_string)
		vm_push_string(vm, vm->strings[frame->strings + local].bytes, NTAP_STRING_BYTES);
	else
		vm_push_number(vm, vm->numbers[frame->numbers + local]);
}

static void store_local(struct vm *vm, const struct frame *frame, int64_t local, bool is_string)
{
	const char *string = is_string ? vm_pop_string(vm) : NULL;

	if (string)
		memmove(vm->strings[frame->strings + local].bytes, string, strlen(string) + 1);
	else
		vm->numbers[frame->numbers + local] = vm_pop_number(vm);
}

/* Takes the top value off, cuts the stacks back if `frame` is given, and pushes copies of it. */
static void replace_top(struct vm *vm, bool is_string, const struct frame *frame, int copies)
{
	const char *string = is_string ? vm_pop_string(vm) : NULL;
	int64_t number = is_string ? 0 : vm_pop_number(vm);

	if (frame) {
		vm->number_count = frame->numbers;
		vm->string_count = frame->strings;
	}
	for (int i = 0; i < copies; i++) {
		if (string)
			vm_push_string(vm, string, NTAP_STRING_BYTES);
		else
			vm_push_number(vm, number);
	}
}

static void call(struct vm *vm, const struct manifest_function *function, int64_t place);

static void execute(struct vm *vm, struct frame *frame, enum opcode opcode, int64_t a, int64_t b)
{
	const struct manifest *manifest = vm->manifest;

	switch (opcode) {
	case OP_NUMBER:
		vm_push_number(vm, a);
		break;
	case OP_STRING:
		vm_push_string(vm, manifest->strings.items[a], NTAP_STRING_BYTES);
		break;
	case OP_DROP:
		replace_top(vm, b, NULL, 0);
		break;
	case OP_DUPLICATE:
		replace_top(vm, b, NULL, 2);
		break;
	case OP_LOAD_LOCAL:
		load_local(vm, frame, a, b);
		break;
	case OP_STORE_LOCAL:
		store_local(vm, frame, a, b);
		break;
	case OP_LOAD_GLOBAL:
	case OP_STORE_GLOBAL:
	case OP_ADD_GLOBAL:
	case OP_CONTAINS:
	case OP_DELETE:
	case OP_CLEAR:
	case OP_ACCUMULATE:
		vm_access_global(vm, opcode, &vm->globals->each[a], b);
		break;
	case OP_CONTAINS_SLICE:
	case OP_DELETE_SLICE:
		vm_access_slice(vm, opcode, &vm->globals->each[a]);
		break;
	case OP_EXTRACT:
		vm_extract(vm, &vm->globals->each[a], b);
		break;
	case OP_READ:
		vm_read_kernel(vm, (enum kernel_read)a, b);
		break;
	case OP_READ_PROGRAM:
		vm_read_program(vm, (enum kernel_read)a, b);
		break;
	case OP_TRY:
		begin_try(vm, a);
		break;
	case OP_TRY_END:
		vm->try_count -= vm->try_count > frame->tries;
		break;
	case OP_ARITHMETIC:
		arithmetic(vm, (enum arithmetic)a, b);
		break;
	case OP_JOIN:
		join(vm);
		break;
	case OP_ORDER:
		order(vm);
		break;
	case OP_JUMP:
		frame->next = a;
		if (vm->steps > vm->most_steps)
			vm_fail(vm, b, "the handler has run too long; is this loop endless?");
		break;
	case OP_JUMP_IF_ZERO:
		if (!vm_pop_number(vm))
			frame->next = a;
		break;
	case OP_CALL:
		call(vm, manifest->functions.items[a], b);
		break;
	case OP_RETURN:
		replace_top(vm, b, frame, 1);
		frame->has_returned = true;
		break;
	case OP_NEXT:
		vm->is_stopped = true;
		break;
	case OP_NATIVE:
		vm_call_native(vm, (enum native)a, b);
		break;
	case OP_SYMBOL:
		vm_call_symbol_native(vm, (enum symbol_native)a, b);
		break;
	case OP_PRINT:
		print(vm, manifest->formats.items[a], b);
		break;
	case OP_FOREACH_BEGIN:
	case OP_FOREACH_SLICE:
		begin_loop(vm, opcode, &vm->globals->each[a], b);
		break;
	case OP_FOREACH_STEP:
		if (!step_loop(vm))
			frame->next = a;
		break;
	case OP_FOREACH_END:
		end_loops_above(vm, vm->loop_count ? vm->loop_count - 1 : 0);
		break;
	case OP_COUNT:
		break;
	}
}

static bool enter(struct vm *vm, const struct manifest_function *function, int64_t place,
		  struct frame *frame)
{
	*frame = (struct frame){ .numbers = vm->number_count - function->number_parameters,
				 .strings = vm->string_count - function->string_parameters,
				 .loops = vm->loop_count,
				 .tries = vm->try_count };
	if (frame->numbers > vm->number_count || frame->strings > vm->string_count)
		vm_fail(vm, place, "the bundle is corrupt: a call lacks its arguments");
	if (vm->depth == MAX_CALL_DEPTH)
		vm_fail(vm, place, "calls are nested more than 256 deep");
	if (vm->steps > vm->most_steps)
		vm_fail(vm, place, "the handler has run too long");
	for (int64_t i = function->number_parameters; i < function->number_locals; i++)
		vm_push_number(vm, 0);
	for (int64_t i = function->string_parameters; i < function->string_locals; i++)
		vm_push_string(vm, "", 0);
	return !vm->is_stopped;
}

static void call(struct vm *vm, const struct manifest_function *function, int64_t place)
{
	size_t length = function->code.count / INSTRUCTION_WORDS;
	struct frame frame;

	if (!enter(vm, function, place, &frame))
		return;
	vm->depth++;
	while (frame.next < length && !frame.has_returned && !vm->is_stopped) {
		const int64_t *words = &function->code.items[frame.next++ * INSTRUCTION_WORDS];

		vm->steps++;
		execute(vm, &frame, (enum opcode)words[0], words[1], words[2]);
		while (vm->is_thrown && vm->try_count > frame.tries)
			catch_error(vm, &frame);
	}
	vm->depth--;
	vm->try_count = frame.tries;
	end_loops_above(vm, frame.loops);
}

void vm_run(struct vm *vm, int64_t function)
{
	vm->is_stopped = false;
	vm->steps = 0;
	vm->number_count = vm->string_count = 0;
	call(vm, vm->manifest->functions.items[function], NO_PLACE);
}
