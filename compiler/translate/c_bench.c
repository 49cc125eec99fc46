#include "compiler/translate/c_strings.h"
#include "runtime/bpf/spelling.h"

struct c_bench c_bench_begin(struct c_writer *writer, const struct ir_node *node,
			     const char *header)
{
	struct c_bench bench = { .name = arena_printf(writer->arena, "bench_%zu",
						      ++writer->temporaries) };

	if (is_string(node))
		bench.result = c_temporary(writer, (int)width_of(&node->type));
	bench.frame_top = writer->frame_top;
	c_include(writer->file, header);
	c_line(writer, "struct ntap_bench *%s = ntap_bench(%s);", bench.name,
	       c_frame_take(writer, NTAP_BENCH_WORDS));
	return bench;
}

void c_bench_end(struct c_writer *writer, const struct c_bench *bench)
{
	if (bench->result.words)
		c_line(writer, "ntap_take(%s, %d, %s);", bench->result.text, bench->result.words,
		       bench->name);
	writer->frame_top = bench->frame_top;
}

const char *c_for_bench(struct c_writer *writer, struct c_value value)
{
	return value.words ? arena_printf(writer->arena, "ntap_address(%s)", value.text)
			   : value.text;
}
