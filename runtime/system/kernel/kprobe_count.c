#include "runtime/system/kernel/kprobe_count.h"

#include <bpf/bpf.h>
#include <stdlib.h>
#include <unistd.h>

/* Each step adds an offset to the word that the one before it read, and reads there. */
enum step {
	TO_FILES,
	TO_TABLE,
	TO_ENTRIES,
	TO_FILE,
	TO_EVENT,
	TO_CALL,
	TO_PROBE,
	TO_COUNT,
	STEPS,
};

enum {
	STEP_LENGTH = 9, /* in instructions */
	UNREADABLE = -1,
};

struct kprobe_counter {
	int program;
	int64_t steps[STEPS];
	int64_t to_counts[2]; /* of skipped hits, and of returns that found no room */
};

struct surveyor {
	struct kernel_types *types;
	bool found_all;
};

static int64_t offset_of(struct surveyor *surveyor, const char *parent, const char *name)
{
	struct kernel_member member = { 0 };
	struct kernel_type type;

	surveyor->found_all &= kernel_find_struct(surveyor->types, KERNEL_PROPER, parent, &type) &&
			       kernel_find_member(type, name, &member);
	return member.bit_offset / 8;
}

static bool find_steps(struct kprobe_counter *counter, struct kernel_types *types)
{
	struct surveyor kernel = { types, true };
	int64_t list = offset_of(&kernel, "trace_kprobe", "tp") +
		       offset_of(&kernel, "trace_probe", "list");
	int64_t kretprobe = offset_of(&kernel, "trace_kprobe", "rp") - list;

	counter->steps[TO_FILES] = offset_of(&kernel, "task_struct", "files");
	counter->steps[TO_TABLE] = offset_of(&kernel, "files_struct", "fdt");
	counter->steps[TO_ENTRIES] = offset_of(&kernel, "fdtable", "fd");
	counter->steps[TO_EVENT] = offset_of(&kernel, "file", "private_data");
	counter->steps[TO_CALL] = offset_of(&kernel, "perf_event", "tp_event");
	counter->steps[TO_PROBE] = offset_of(&kernel, "trace_probe_event", "probes") -
				   offset_of(&kernel, "trace_probe_event", "call");
	counter->to_counts[0] = kretprobe + offset_of(&kernel, "kretprobe", "kp") +
				offset_of(&kernel, "kprobe", "nmissed");
	counter->to_counts[1] = kretprobe + offset_of(&kernel, "kretprobe", "nmissed");
	return kernel.found_all;
}

bool kprobe_counter_fits(struct kernel_types *types)
{
	return find_steps(&(struct kprobe_counter){ 0 }, types);
}

/* From the word in r0 to the next. The offsets are the program's arguments, in r6. */
static void write_step(struct bpf_insn *to, int step)
{
	const struct bpf_insn code[STEP_LENGTH] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_3, BPF_REG_6, .off = (int16_t)(8 * step) },
		{ BPF_ALU64 | BPF_ADD | BPF_X, BPF_REG_3, .src_reg = BPF_REG_0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, .src_reg = BPF_REG_7 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_2, .imm = sizeof(void *) },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ BPF_JMP | BPF_JEQ, BPF_REG_0, .off = 2 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_0, .imm = UNREADABLE },
		{ .code = BPF_JMP | BPF_EXIT },
		{ BPF_LDX | BPF_MEM | (sizeof(void *) == 8 ? BPF_DW : BPF_W), BPF_REG_0,
		  .src_reg = BPF_REG_7 },
	};

	memcpy(to, code, sizeof(code));
}

/* It answers by its result alone: a system call on a map would itself make kprobes skip hits. */
static int load_program(void)
{
	enum {
		OPENING = 4,
		LENGTH = OPENING + STEPS * STEP_LENGTH + 1
	};
	struct bpf_insn code[LENGTH] = {
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_6, .src_reg = BPF_REG_1 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_7, .src_reg = BPF_REG_10 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_7, .imm = -8 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_task },
		[LENGTH - 1] = { .code = BPF_JMP | BPF_EXIT },
	};

	for (int step = 0; step < STEPS; step++)
		write_step(&code[OPENING + step * STEP_LENGTH], step);
	return bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "ntap_misses", "GPL", code, LENGTH,
			     NULL);
}

struct kprobe_counter *kprobe_counter_new(struct supply *supply)
{
	struct kprobe_counter *counter = xcalloc(1, sizeof(*counter));
	struct kernel_types *types = kernel_types_of_running(supply);

	counter->program = find_steps(counter, types) ? load_program() : -1;
	kernel_types_free(types);
	if (counter->program >= 0)
		return counter;
	free(counter);
	return NULL;
}

void kprobe_counter_free(struct kprobe_counter *counter)
{
	if (counter)
		close(counter->program);
	free(counter);
}

bool kprobe_count_misses(const struct kprobe_counter *counter, int event, uint32_t *misses)
{
	int64_t steps[STEPS];

	memcpy(steps, counter->steps, sizeof(steps));
	steps[TO_FILE] = event * (int64_t)sizeof(void *);
	*misses = 0;
	for (size_t i = 0; i < ARRAY_SIZE(counter->to_counts); i++) {
		LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = steps, .ctx_size_in = sizeof(steps));

		steps[TO_COUNT] = counter->to_counts[i];
		if (bpf_prog_test_run_opts(counter->program, &run) != 0 ||
		    run.retval == (uint32_t)UNREADABLE)
			return false;
		*misses += run.retval;
	}
	return true;
}
