/* A trimmed program must do what the whole one does. The kernel runs both. */
#include <bpf/bpf.h>
#include <string.h>
#include <unistd.h>

#include "runtime/run/trim/trim.h"
#include "runtime/system/kernel/access.h"
#include "testsuite/unit/rig.h"
#include "testsuite/unit/rounds.h"

enum {
	MOST = 4096,
	WORDS = 8,
	NUMBERS = 8, /* r0 to r7 */
	ADDRESS = BPF_REG_8,
	TURNS = BPF_REG_9,
};

#define DO(operation, target, ...)                                                                 \
	((struct bpf_insn){ .code = (operation), .dst_reg = (target), __VA_ARGS__ })
#define SET(target, number) DO(BPF_ALU64 | BPF_MOV | BPF_K, target, .imm = (number))
#define LEAVE DO(BPF_JMP | BPF_EXIT, 0)

struct program {
	struct bpf_insn code[MOST];
	uint32_t count;
	section_list sections;
	LIST(uint32_t) calls;
	struct arena *arena;
};

static uint32_t add(struct program *program, struct bpf_insn instruction)
{
	assert_true(program->count < MOST);
	program->code[program->count] = instruction;
	return program->count++;
}

static void add_wide(struct program *program, uint8_t target, uint8_t kind, uint64_t halves)
{
	add(program,
	    DO(BPF_LD | BPF_IMM | BPF_DW, target, .src_reg = kind, .imm = (int32_t)halves));
	add(program, DO(0, 0, .imm = (int32_t)(halves >> 32)));
}

static void land(struct program *program, uint32_t jump)
{
	program->code[jump].off = (int16_t)(program->count - jump - 1);
}

static uint64_t edgy_number(void)
{
	static const uint64_t edges[] = { 0, 32, 64, 1ULL << 31, 1ULL << 32, 1ULL << 63 };

	return PICK(edges) + random_below(5) - 2;
}

static uint8_t any_register(void)
{
	return random_below(NUMBERS);
}

static struct bpf_insn with_operand(uint8_t operation)
{
	return one_in(2) ? DO(operation | BPF_X, any_register(), .src_reg = any_register())
			 : DO(operation | BPF_K, any_register(), .imm = (int32_t)edgy_number());
}

static void add_arithmetic(struct program *program)
{
	static const uint8_t operations[] = { BPF_MOV, BPF_MOV, BPF_ADD, BPF_SUB, BPF_MUL,
					      BPF_DIV, BPF_MOD, BPF_AND, BPF_OR,  BPF_XOR,
					      BPF_LSH, BPF_RSH, BPF_ARSH };
	uint8_t operation = PICK(operations), width = one_in(2) ? BPF_ALU : BPF_ALU64;
	struct bpf_insn instruction = with_operand(width | operation);
	bool is_shift = operation == BPF_LSH || operation == BPF_RSH || operation == BPF_ARSH;

	if (BPF_SRC(instruction.code) == BPF_K && is_shift)
		instruction.imm &= 31;
	if (BPF_SRC(instruction.code) == BPF_K && (operation == BPF_DIV || operation == BPF_MOD))
		instruction.imm |= 1;
	if (one_in(20))
		instruction =
			one_in(2) ? DO(width | BPF_NEG, any_register())
				  : DO(BPF_ALU | BPF_END | BPF_TO_BE, any_register(), .imm = 32);
	add(program, instruction);
}

static void add_load(struct program *program)
{
	static const uint8_t sizes[] = { BPF_B, BPF_H, BPF_W, BPF_DW };
	const struct data_section *section = program->sections.items[random_below(2)];

	add_wide(program, ADDRESS, BPF_PSEUDO_MAP_VALUE,
		 (uint64_t)(8 * random_below(2)) << 32 | section->descriptor);
	if (one_in(2))
		add(program, DO(BPF_ALU64 | BPF_ADD | BPF_K, ADDRESS, .imm = 8 * random_below(3)));
	add(program, DO(BPF_LDX | BPF_MEM | PICK(sizes), any_register(), .src_reg = ADDRESS,
			.off = 8 * random_below(4)));
}

static void add_exchange(struct program *program)
{
	static const int32_t kinds[] = { BPF_ADD, BPF_ADD | BPF_FETCH, BPF_XCHG, BPF_CMPXCHG };

	add(program,
	    DO(BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, .src_reg = any_register(), .off = -8));
	add(program, DO(BPF_STX | BPF_ATOMIC | BPF_DW, BPF_REG_10, .src_reg = any_register(),
			.off = -8, .imm = PICK(kinds)));
	add(program,
	    DO(BPF_LDX | BPF_MEM | BPF_DW, any_register(), .src_reg = BPF_REG_10, .off = -8));
}

static void add_call(struct program *program)
{
	PUSH(program->arena, program->calls,
	     add(program, DO(BPF_JMP | BPF_CALL, 0, .src_reg = BPF_PSEUDO_CALL)));
	for (int lost = BPF_REG_1; lost <= BPF_REG_5; lost++)
		add(program, SET(lost, (int32_t)edgy_number()));
}

static void add_statements(struct program *program, int depth);

static void add_choice(struct program *program, int depth)
{
	static const uint8_t tests[] = { BPF_JEQ,  BPF_JNE,  BPF_JGT,  BPF_JGE,	 BPF_JLT, BPF_JLE,
					 BPF_JSGT, BPF_JSGE, BPF_JSLT, BPF_JSLE, BPF_JSET };
	uint32_t jump = add(program, with_operand((one_in(2) ? BPF_JMP : BPF_JMP32) | PICK(tests)));

	add_statements(program, depth + 1);
	if (one_in(2)) {
		uint32_t past_else = add(program, DO(BPF_JMP | BPF_JA, 0));

		land(program, jump);
		add_statements(program, depth + 1);
		jump = past_else;
	}
	land(program, jump);
}

static void add_loop(struct program *program)
{
	uint32_t before = add(program, SET(TURNS, 2));

	add_statements(program, 2);
	add(program, DO(BPF_ALU64 | BPF_SUB | BPF_K, TURNS, .imm = 1));
	add(program,
	    DO(BPF_JMP | BPF_JNE | BPF_K, TURNS, .off = (int16_t)(before - program->count)));
}

static void add_statements(struct program *program, int depth)
{
	for (int64_t left = random_below(depth ? 4 : 16); left > 0; left--) {
		if (depth < 3 && one_in(4))
			add_choice(program, depth);
		else if (!depth && one_in(10))
			add_loop(program);
		else if (one_in(4))
			add_load(program);
		else if (one_in(10))
			add_exchange(program);
		else if (one_in(10))
			add_call(program);
		else
			add_arithmetic(program);
	}
}

/* The result has both halves of some of the registers. */
static void add_return(struct program *program, uint8_t last)
{
	for (uint8_t mixed = BPF_REG_1; mixed <= last; mixed++) {
		if (one_in(4))
			continue;
		add(program, DO(BPF_ALU64 | BPF_MUL | BPF_K, 0, .imm = 1000003));
		add(program, DO(BPF_ALU64 | BPF_ADD | BPF_X, 0, .src_reg = mixed));
	}
	add(program, DO(BPF_ALU64 | BPF_MOV | BPF_X, 1));
	add(program, DO(BPF_ALU64 | BPF_RSH | BPF_K, 1, .imm = 32));
	add(program, DO(BPF_ALU64 | BPF_XOR | BPF_X, 0, .src_reg = 1));
	add(program, LEAVE);
}

static void write_program(struct program *program)
{
	add(program, DO(BPF_ALU64 | BPF_MOV | BPF_X, ADDRESS, .src_reg = BPF_REG_1));
	for (int i = 0; i < NUMBERS; i++)
		if (one_in(4))
			add(program,
			    DO(BPF_LDX | BPF_MEM | BPF_DW, i, .src_reg = ADDRESS, .off = 8 * i));
		else
			add_wide(program, i, 0, edgy_number());
	add_statements(program, 0);
	add_return(program, NUMBERS - 1);
	EACH (call, program->calls) {
		program->code[call].imm = (int32_t)(program->count - call - 1);
		add(program, SET(0, (int32_t)edgy_number()));
		add_return(program, BPF_REG_5);
	}
}

static struct data_section *make_section(struct arena *arena, bool is_frozen)
{
	LIBBPF_OPTS(bpf_map_create_opts, how, .map_flags = is_frozen ? BPF_F_RDONLY_PROG : 0);
	uint64_t *words = arena_alloc(arena, WORDS * sizeof(*words));
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, WORDS * sizeof(*words), 1, &how);

	for (size_t i = 0; i < WORDS; i++)
		words[i] = edgy_number();
	assert_int_equal(bpf_map_update_elem(map, &(uint32_t){ 0 }, words, BPF_ANY), 0);
	assert_int_equal(is_frozen ? bpf_map_freeze(map) : 0, 0);
	return NEW(arena, struct data_section, map, WORDS * sizeof(*words),
		   .frozen = is_frozen ? (char *)words : NULL);
}

static int load(const struct program *program)
{
	int loaded = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", program->code,
				   program->count, NULL);

	assert_true(loaded >= 0);
	return loaded;
}

static uint32_t run(int loaded, const uint64_t arguments[NUMBERS])
{
	LIBBPF_OPTS(bpf_test_run_opts, once, .ctx_in = arguments,
		    .ctx_size_in = NUMBERS * sizeof(*arguments));

	assert_int_equal(bpf_prog_test_run_opts(loaded, &once), 0);
	return once.retval;
}

static void trim_whole(struct program *program)
{
	const uint32_t *moved =
		trim(program->arena, program->code, program->count, program->sections);

	assert_non_null(moved);
	program->count = moved[program->count];
}

static void compare_with_whole(struct arena *arena)
{
	struct program *program = NEW(arena, struct program, .arena = arena);
	uint64_t arguments[NUMBERS];

	if (!check_privileges(&(struct error){ 0 })) {
		print_message("loading BPF takes root, or CAP_BPF and CAP_PERFMON\n");
		skip();
	}
	PUSH(arena, program->sections, make_section(arena, true));
	PUSH(arena, program->sections, make_section(arena, false));
	write_program(program);

	int whole = load(program);

	trim_whole(program);

	int trimmed = load(program);

	for (int runs = 0; runs < 8; runs++) {
		for (size_t i = 0; i < NUMBERS; i++)
			arguments[i] = edgy_number();
		assert_int_equal(run(trimmed, arguments), run(whole, arguments));
	}
	close(whole);
	close(trimmed);
	EACH (section, program->sections)
		close(section->descriptor);
}

PROPERTY(trimming_changes_no_result, 3000, compare_with_whole)

/* if (flag) return 7; else return function(); */
static uint32_t length_after_trimming(const char *frozen_flag)
{
	struct arena *arena = arena_new();
	struct program *program = NEW(arena, struct program, .arena = arena);

	PUSH(arena, program->sections, NEW(arena, struct data_section, 3, 1, frozen_flag));
	add_wide(program, 1, BPF_PSEUDO_MAP_VALUE, 3);
	add(program, DO(BPF_LDX | BPF_MEM | BPF_B, 1, .src_reg = 1));
	add(program, SET(0, 7));
	add(program, DO(BPF_JMP | BPF_JNE | BPF_K, 1, .off = 1));
	add(program, DO(BPF_JMP | BPF_CALL, 0, .src_reg = BPF_PSEUDO_CALL, .imm = 1));
	add(program, LEAVE);
	add(program, SET(0, 8));
	add(program, LEAVE);
	trim_whole(program);

	uint32_t count = program->count;

	arena_free(arena);
	return count;
}

static void a_setting_leaves_no_trace_and_a_variable_stays(void **state)
{
	(void)state;
	assert_int_equal(length_after_trimming("\1"), 2);
	assert_int_equal(length_after_trimming(NULL), 9);
}

static void damage_and_trim(struct arena *arena)
{
	struct program *program = NEW(arena, struct program, .arena = arena);

	for (int descriptor = 0; descriptor < 2; descriptor++)
		PUSH(arena, program->sections,
		     NEW(arena, struct data_section, descriptor, 8, arena_alloc(arena, 8)));
	write_program(program);

	size_t bytes = program->count * sizeof(*program->code);

	for (int64_t left = 1 + random_below(3); left > 0; left--)
		((unsigned char *)program->code)[random_below((int64_t)bytes)] = random_below(256);

	struct bpf_insn *code = arena_copy(arena, program->code, bytes);
	const uint32_t *moved = trim(arena, code, program->count, program->sections);

	if (moved)
		assert_in_range(moved[program->count], 0, program->count);
	else
		assert_memory_equal(code, program->code, bytes);
}

PROPERTY(damaged_code_is_trimmed_or_left_as_it_is, 20000, damage_and_trim)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		RANDOM_TEST(trimming_changes_no_result),
		cmocka_unit_test(a_setting_leaves_no_trace_and_a_variable_stays),
		RANDOM_TEST(damaged_code_is_trimmed_or_left_as_it_is),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
