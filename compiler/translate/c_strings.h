/* What the BPF back end's built-ins and prints share. */
#pragma once

#include "compiler/translate/c_writer.h"

/* c_bench.c; see runtime/bpf/bench.h */

struct c_bench {
	const char *name;
	struct c_value result; /* if the node is a string */
	size_t frame_top;
};

/* Call it once the node's operands are computed. */
struct c_bench c_bench_begin(struct c_writer *writer, const struct ir_node *node,
			     const char *header);
void c_bench_end(struct c_writer *writer, const struct c_bench *bench);

/* As the bench's functions take it. */
const char *c_for_bench(struct c_writer *writer, struct c_value value);

/* c_tables.c */

struct c_value c_pick(struct c_writer *writer, const struct ir_node *print);
struct c_value c_match(struct c_writer *writer, const struct ir_node *node, struct c_value string);
