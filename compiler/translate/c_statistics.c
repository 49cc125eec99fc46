/* <<< and its extractors. */
#include "compiler/translate/c_writer.h"
#include "runtime/bpf/cells.h"

static const char *bucket_of(struct c_writer *writer, const struct manifest_histogram *histogram,
			     const char *value)
{
	if (histogram->kind != HISTOGRAM_LINEAR)
		return arena_printf(writer->arena, "ntap_%s_bucket(%s)",
				    histogram->kind == HISTOGRAM_LOG ? "log" : "fine", value);
	return arena_printf(writer->arena, "ntap_linear_bucket(%s, (long)%lluUL, %lld, %lld)",
			    value, (unsigned long long)histogram->low, (long long)histogram->step,
			    (long long)histogram->buckets);
}

static const char *writers_of(struct c_writer *writer, const struct ir_node *node, const char *cell)
{
	return arena_printf(writer->arena, "%s + %lld", cell,
			    (long long)node->variable->global->cell_words - 1);
}

/* With its result in use, the addition is ordered before and after the others on every machine. */
static void count_writer(struct c_writer *writer, const struct ir_node *node, const char *cell,
			 int change)
{
	if (node->variable->parts & NTAP_PART_WRITERS)
		c_line(writer, "ntap_opaque(__sync_fetch_and_add(%s, %d));",
		       writers_of(writer, node, cell), change);
}

void c_accumulate(struct c_writer *writer, const struct ir_node *node, const char *cell,
		  const char *value)
{
	unsigned int parts = node->variable->parts;

	c_include(writer->file, "statistics");
	EACH (histogram, node->variable->global->histograms)
		c_line(writer, "__sync_fetch_and_add(ntap_cell_bucket(%s, %lld, %lld, %s), 1);",
		       cell, (long long)histogram->word, (long long)histogram->buckets,
		       bucket_of(writer, histogram, value));
	count_writer(writer, node, cell, 1);
	c_line(writer, "ntap_cell_add(%s, %s, 0x%x, %lld);", cell, value, parts,
	       parts & (NTAP_PART_MIN | NTAP_PART_MAX) ? c_place(writer, node, FAULT_CONTENDED)
						       : 0);
	count_writer(writer, node, cell, -1);
}

static void print_chart(struct c_writer *writer, const struct ir_node *node, const char *cell)
{
	const struct manifest_histogram *histogram =
		node->variable->global->histograms.items[node->number];
	size_t event = ++writer->temporaries;

	writer->file->prints = true;
	c_line(writer,
	       "struct ntap_event *event_%zu = ntap_event_begin(NTAP_CHART, 2 + %lld, %lld);",
	       event, (long long)histogram->buckets, c_place(writer, node, FAULT_LOST_OUTPUT));
	c_open(writer, "if (event_%zu)", event);
	c_line(writer, "event_%zu->arguments[0] = %lld;", event, (long long)node->variable->index);
	c_line(writer, "event_%zu->arguments[1] = %lld;", event, (long long)node->number);
	c_line(writer,
	       "bpf_probe_read_kernel(event_%zu->arguments + 2, 8 * %lld, (long)(%s + %lld));",
	       event, (long long)histogram->buckets, cell, (long long)histogram->word);
	c_line(writer, "ntap_event_send(event_%zu);", event);
	c_close(writer);
}

static const char *read_bucket(struct c_writer *writer, const struct ir_node *node,
			       const char *cell, const char *index)
{
	const struct manifest_histogram *histogram =
		node->variable->global->histograms.items[node->number];

	c_line(writer, "NTAP_REQUIRE((u64)%s < %lld, %lld);", index, (long long)histogram->buckets,
	       c_place(writer, node, FAULT_OUT_OF_RANGE));
	return arena_printf(writer->arena, "*ntap_cell_bucket(%s, %lld, %lld, %s)", cell,
			    (long long)histogram->word, (long long)histogram->buckets, index);
}

static struct c_value variance(struct c_writer *writer, const struct ir_node *node,
			       const char *cell)
{
	const char *copy = c_frame_take(writer, NTAP_CELL_HEAD_WORDS);

	c_include(writer->file, "variance");
	c_line(writer, "NTAP_CHECK(ntap_copy_head((void *)%s, (void *)%s, %s), %lld);", copy, cell,
	       writers_of(writer, node, cell), c_place(writer, node, FAULT_UNSETTLED));
	c_line(writer, "ntap_work_out_variance((void *)%s);", copy);
	c_line(writer, "NTAP_REQUIRE((long)%s[0] >= 0, %lld);", copy,
	       c_place(writer, node, FAULT_WIDE_VARIANCE));
	return c_keep(writer, c_word_at(writer, copy, 0, 0));
}

const char *c_extractor_name(enum extractor extractor)
{
	static const char *const names[] = { [EXTRACT_COUNT] = "count",
					     [EXTRACT_SUM] = "sum",
					     [EXTRACT_MIN] = "min",
					     [EXTRACT_MAX] = "max",
					     [EXTRACT_AVERAGE] = "average" };

	return names[extractor];
}

struct c_value c_extract(struct c_writer *writer, const struct ir_node *node, const char *cell,
			 const struct c_value *arguments)
{
	c_include(writer->file, "statistics");
	writer->file->can_exit |= node->extractor > EXTRACT_SUM;
	if (node->extractor == EXTRACT_CHART) {
		print_chart(writer, node, cell);
		return (struct c_value){ "0L", 0 };
	}
	if (node->extractor == EXTRACT_BUCKET)
		return c_keep(
			writer,
			(struct c_value){ read_bucket(writer, node, cell, arguments[0].text), 0 });
	if (node->extractor > EXTRACT_SUM)
		c_line(writer, "NTAP_REQUIRE(ntap_cell_count(%s), %lld);", cell,
		       c_place(writer, node, FAULT_EMPTY_STATISTIC));
	if (node->extractor == EXTRACT_VARIANCE)
		return variance(writer, node, cell);
	if (node->extractor == EXTRACT_AVERAGE)
		c_line(writer, "NTAP_REQUIRE(!%s[NTAP_CELL_SUM_WRAPS], %lld);", cell,
		       c_place(writer, node, FAULT_WIDE_SUM));
	return c_keep(writer,
		      (struct c_value){ arena_printf(writer->arena, "ntap_cell_%s(%s)",
						     c_extractor_name(node->extractor), cell),
					0 });
}
