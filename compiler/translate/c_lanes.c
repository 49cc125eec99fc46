/* What sends a completed flight to the runtime. runtime/bpf/flight_stream.h explains lanes. */
#include "compiler/translate/c_writer.h"

/* By the identity that the flight ended with, which is what the other end saw. */
static void write_pick(struct c_writer *writer, const struct ir_pipeline *pipeline)
{
	c_line(writer, "bool is_picked = ntap_is_recording();");
	c_open(writer, "if (ntap_config.recorded_sample > 1)");
	if (pipeline->has_identity)
		c_identity(writer, pipeline, c_field);
	else
		c_line(writer, "u64 identity = bpf_get_prandom_u32();");
	if (pipeline->inherits_identity)
		c_line(writer,
		       "if (!ntap_went_away(ending, &shape_%lld)) identity = bpf_get_prandom_u32();",
		       (long long)pipeline->index);
	c_line(writer, "is_picked = ntap_picks(ntap_config.recorded_sample, identity);");
	c_close(writer);
}

/* Returns where the numbers end. */
static size_t write_fields(struct c_writer *writer, const struct manifest_pipeline *pipeline)
{
	size_t end = pipeline->stage_of_mark.count;

	EACH (field, pipeline->fields) {
		long long word = field->sent_word;

		if (field->is_derived)
			continue;
		if (field->width)
			c_line(writer, "ntap_lane_string(lane, %lld, flight->v_%s, %lld);", word,
			       field->name, (long long)field->width);
		else
			c_line(writer, "lane->words[%lld] = flight->v_%s;", word, field->name);
		end += !field->width;
	}
	return end;
}

void c_lane(struct c_file *file, const struct ir_pipeline *pipeline)
{
	long long index = pipeline->index;
	const struct manifest_pipeline *described =
		file->translator->manifest->pipelines.items[index];
	struct c_writer writer = c_writer_new(file);
	size_t words = pipeline_lane_words(described);

	/* In whole cache lines, since the next lane may be another CPU's. */
	text_printf(&file->data, "NTAP_TABLE(lanes_%lld, %zu);\n", index,
		    (sizeof(struct ntap_lane) + 8 * words + 63) & ~63UL);
	write_pick(&writer, pipeline);
	c_line(&writer,
	       "struct ntap_lane *lane = ntap_lane_begin(&lanes_%lld, area, is_picked, suspicion, ending, &shape_%lld);",
	       index, index);
	c_line(&writer, "if (!lane) return;");

	size_t least_words = write_fields(&writer, described);

	c_line(&writer, "ntap_lane_send(lane, %lld, %zu, %zu);", index, least_words, words);
	c_finish(
		&writer,
		arena_printf(
			writer.arena,
			"NTAP_INLINE void flight_%lld_send(u32 area, const struct flight_%lld *flight,\n"
			"\tconst volatile struct ntap_ending *ending, u32 suspicion)",
			index, index),
		&file->handlers);
}
