/* The code of --counters. runtime/bpf/readings.h says what it does. */
#include "compiler/translate/c_writer.h"

static bool has_counters(const struct c_file *file, const struct ir_pipeline *pipeline)
{
	return file->translator->program->has_counters && pipeline->is_in_view;
}

void c_reading_members(struct c_file *file, const struct ir_pipeline *pipeline)
{
	if (!has_counters(file, pipeline))
		return;
	c_include(file, "readings");
	text_printf(&file->data, "\tstruct ntap_readings readings[%zu];\n", pipeline->marks.count);
}

void c_take_readings(struct c_writer *writer, unsigned int mark)
{
	if (has_counters(writer->file, writer->handler->pipeline))
		c_line(writer,
		       "ntap_take_readings(flight->readings + %u, flight->stamps[%u], ntap_hit_ns(hit));",
		       mark, mark);
}

static void write_marks_of_rows(struct text *out, const struct ir_pipeline *pipeline,
				size_t profile)
{
	text_printf(out, "static const u32 marks_of_rows_%zu[] = {", profile);
	for (size_t stage = 0; stage < pipeline->stages.count; stage++)
		text_printf(out, " 0x%llx,", (long long)marks_of_stage(pipeline, stage));
	EACH (part, pipeline->parts)
		text_printf(out, " 0x%llx,", (long long)part->marks);
	text_printf(out, " };\n");
}

void c_tally_use(struct c_writer *writer, const struct ir_pipeline *pipeline, size_t profile)
{
	size_t frame_top = writer->frame_top;

	if (!has_counters(writer->file, pipeline))
		return;
	write_marks_of_rows(&writer->file->data, pipeline, profile);
	text_printf(&writer->file->data,
		    "NTAP_TABLE(use_%zu, %zu * sizeof(struct ntap_tallies));\n", profile,
		    pipeline->stages.count + pipeline->parts.count);
	c_line(writer,
	       "ntap_tally_flight(ntap_element(&use_%zu, block_%zu), (void *)%s, flight->readings, marks_of_rows_%zu, ending, &shape_%lld);",
	       profile, profile, c_frame_take(writer, 1 + NTAP_COUNTED), profile,
	       (long long)pipeline->index);
	writer->frame_top = frame_top;
}
