/* A pipeline's slot, and what happens when one of its flights ends. */
#include "compiler/translate/c_writer.h"

struct c_value c_field(struct c_writer *writer, const struct ir_variable *field)
{
	return (struct c_value){ arena_printf(writer->arena, "flight->v_%s", field->name),
				 (int)width_of(&field->type) };
}

const char *c_flight_table(struct c_writer *writer, const struct ir_pipeline *pipeline)
{
	return arena_printf(writer->arena, "&flights_%lld, sizeof(struct flight_%lld)",
			    (long long)pipeline->index, (long long)pipeline->index);
}

void c_load_field(struct c_writer *writer, const struct ir_variable *field)
{
	struct c_value stored = c_field(writer, field);

	if (!stored.words && field->kind == VARIABLE_FIELD)
		stored.text = arena_printf(writer->arena, "ntap_known_or_zero(%s)", stored.text);
	c_store(writer, c_variable(writer, field), stored);
}

static void write_members(struct text *out, const struct ir_pipeline *pipeline,
			  enum variable_kind kind)
{
	EACH (variable, pipeline->variables) {
		if (variable->kind != kind || !variable->is_stored)
			continue;
		if (variable->type.kind == VALUE_STRING)
			text_printf(out, "\tu64 v_%s[%lld];\n", variable->name,
				    (long long)width_of(&variable->type));
		else
			text_printf(out, "\tlong v_%s;\n", variable->name);
	}
}

/* In the order of lay_out_slot(), which tells the runtime. */
static void write_slot(struct c_file *file, const struct ir_pipeline *pipeline)
{
	struct text *out = &file->data;
	long long index = pipeline->index;

	text_printf(out, "\n/* pipeline %s */\nstruct flight_%lld {\n", pipeline->unit->name,
		    index);
	write_members(out, pipeline, VARIABLE_KEY);
	text_printf(out, "%s\tu64 stamps[%zu];\n",
		    pipeline->is_per_process ? "\tu64 process;\n" : "", pipeline->marks.count);
	write_members(out, pipeline, VARIABLE_FIELD);
	c_waiting_members(out, pipeline);
	c_reading_members(file, pipeline);
	text_printf(out, "} __attribute__((aligned(64)));\n");
	text_printf(out, "NTAP_FLIGHT_TABLE(flights_%lld, sizeof(struct flight_%lld));\n", index,
		    index);
}

static const struct manifest_pipeline *description(const struct c_file *file,
						   const struct ir_pipeline *pipeline)
{
	return file->translator->manifest->pipelines.items[pipeline->index];
}

static size_t part_row(const struct ir_pipeline *pipeline, const struct ir_mark *mark)
{
	EACH (part, pipeline->parts)
		if (part->marks >> mark->index & 1)
			return pipeline->stages.count + part_index;
	return 0;
}

static void write_shape(struct c_file *file, const struct ir_pipeline *pipeline)
{
	const struct manifest_pipeline *described = description(file, pipeline);
	long long index = pipeline->index;
	unsigned int estimated = 0;

	EACH (mark, pipeline->marks)
		estimated |= (unsigned int)mark->is_estimated << mark->index;
	text_printf(
		&file->data,
		"static const struct ntap_shape shape_%lld = {\n"
		"\t%lld, sizeof(struct flight_%lld), %lld, %zu, %zu, 0x%llx, 0x%x, 0x%llx, 0x%x, {",
		index, index, index, (long long)described->stamps_word, pipeline->marks.count,
		pipeline_rows(described), (long long)described->optional_marks, estimated,
		(long long)pipeline->summed_marks, remote_marks(described));
	EACH (mark, pipeline->marks)
		text_printf(&file->data, " %lld,", (long long)mark->stage);
	text_printf(&file->data, " }, {");
	EACH (mark, pipeline->marks)
		text_printf(&file->data, " %zu,", part_row(pipeline, mark));
	text_printf(&file->data, " }\n};\n");
}

/* The loader checks a hook's layouts, so those of the code at a flight's end go to its start. */
static void pass_on_layouts(struct c_writer *writer, const struct ir_pipeline *pipeline)
{
	EACH (handler, writer->file->translator->site_handlers)
		if (handler->pipeline == pipeline && handler->mark->flags & MARK_START)
			c_hand_in_layouts(writer, handler);
}

static bool can_stay_in_slot(const struct ir_handler *handler, const struct ir_variable *variable)
{
	return variable->kind == VARIABLE_FIELD && width_of(&variable->type) &&
	       ir_mentions(handler->body.code, variable, ir_reads) &&
	       !c_may_change(handler->body.code, variable);
}

const char *c_ending_handler(struct c_writer *caller, const struct ir_handler *handler)
{
	struct c_writer writer = c_writer_new(caller->file);
	long long index = handler->pipeline->index;
	size_t frame_top = caller->frame_top;

	writer.handler = handler;
	EACH (variable, handler->body.variables) {
		if (can_stay_in_slot(handler, variable)) {
			c_line(&writer, "u64 *v_%s = (u64 *)%s;", variable->name,
			       c_field(&writer, variable).text);
			continue;
		}
		c_declare(&writer, variable, handler->body.code);
		if (variable->kind == VARIABLE_LOCAL ||
		    !ir_mentions(handler->body.code, variable, ir_reads))
			continue;
		if (variable->kind == VARIABLE_TOTAL)
			c_line(&writer, "v_total = ending->total_ns;");
		else if (variable->kind == VARIABLE_STAGE)
			c_line(&writer, "v_%s = ntap_row_or_zero(ending, %lld);", variable->name,
			       (long long)variable->index);
		else
			c_load_field(&writer, variable);
	}
	if (handler->wait && ir_uses(handler->body.code, handler->wait->turn))
		c_line(&writer, "v_turn = turn;");
	c_statement(&writer, handler->body.code);
	if (handler->wait)
		c_tell_waiter(&writer);
	c_line(&writer, "return true;");
	pass_on_layouts(&writer, handler->pipeline);

	const char *name = c_define(
		&writer, "NTAP_INLINE", handler->kind == HANDLER_FILTER ? "filter" : "done",
		arena_printf(writer.arena,
			     "struct ntap_hit *hit, u64 *frame, const struct flight_%lld *flight,\n"
			     "\tconst volatile struct ntap_ending *ending%s",
			     index, handler->wait ? ", u32 turn" : ""),
		&caller->file->handlers);
	const char *frame = c_frame_take(caller, writer.frame_words);

	caller->frame_top = frame_top;
	return arena_printf(writer.arena, "%s(hit, %s, flight, ending%s)", name, frame,
			    handler->wait ? ", turn" : "");
}

static const char *write_group(struct c_writer *writer, const struct ir_profile *profile,
			       size_t index)
{
	size_t frame_top = writer->frame_top, words = 0;

	if (!profile->by.count)
		return "0";

	const char *key = c_frame_take(writer, 0);

	EACH (field, profile->by) {
		struct c_value stored = c_field(writer, field->source ?: field);

		c_store(writer, c_word_at(writer, key, words, stored.words), stored);
		words += width_words(stored.words);
	}
	c_frame_take(writer, words);
	writer->frame_top = frame_top;
	text_printf(&writer->file->data,
		    "NTAP_MAP(groups_%zu, BPF_HASH, %zu, sizeof(u32), 1, 0);\n", index, 8 * words);
	text_printf(&writer->file->data, "NTAP_TABLE(keys_%zu, %zu);\n", index, 8 * words);
	return arena_printf(writer->arena, "ntap_group(%zu, bank, &groups_%zu, &keys_%zu, %s, %zu)",
			    index, index, index, key, words);
}

static void write_profile(struct c_writer *writer, const struct ir_profile *profile, size_t index)
{
	const struct ir_pipeline *pipeline = profile->pipeline;
	size_t rows = pipeline_rows(description(writer->file, pipeline));

	text_printf(
		&writer->file->data,
		"NTAP_TABLE(blocks_%zu, %zu * sizeof(struct ntap_histogram));\n"
		"NTAP_TABLE(bands_%zu, %zu);\n"
		"NTAP_TABLE(slowest_%zu, sizeof(struct ntap_kept_flight) + sizeof(struct flight_%lld));\n",
		index, 1 + rows, index, 8 * rows, index, (long long)pipeline->index);
	if (profile->filter)
		c_open(writer, "if (%s)", c_ending_handler(writer, profile->filter));
	c_line(writer,
	       "int block_%zu = ntap_profile_add(%zu, %s, &blocks_%zu, &bands_%zu, &slowest_%zu, flight, ending, &shape_%lld, hit, %s);",
	       index, index, write_group(writer, profile, index), index, index, index,
	       (long long)pipeline->index,
	       pipeline->bytes ? c_field(writer, pipeline->bytes).text : "0");
	c_tally_use(writer, pipeline, index);
	if (pipeline->reason)
		c_line(writer,
		       "if (ending->flags & FLIGHT_FAILED) ntap_count_reason(%zu, bank, %s);",
		       index, c_field(writer, pipeline->reason).text);
	if (!profile->filter)
		return;
	c_else(writer);
	c_line(writer, "ntap_count(%lld, bank, NTAP_FILTERED + %zu);", (long long)pipeline->index,
	       index);
	c_close(writer);
}

static void write_sending(struct c_writer *writer, const struct ir_pipeline *pipeline)
{
	c_line(writer, "u32 suspicion = %s;",
	       pipeline->causes.count ? "ntap_suspicion(ending, bank)" : "0");
	c_line(writer,
	       "if ((ntap_is_recording() || suspicion) && ending->profiles) flight_%lld_send(area, flight, ending, suspicion);",
	       (long long)pipeline->index);
}

static void write_end(struct c_file *file, const struct ir_pipeline *pipeline)
{
	struct c_writer writer = c_writer_new(file);
	long long index = pipeline->index;

	c_line(&writer,
	       "struct ntap_hit *hit = &(struct ntap_hit){ .now_ns = now_ns, .bank = bank };");
	c_line(&writer, "u32 area;");
	c_line(&writer, "struct ntap_scratch *scratch = flight ? ntap_scratch_take(&area) : NULL;");
	c_open(&writer, "if (scratch)");
	c_line(&writer, "u64 *frame = scratch->words;");
	c_line(&writer, "volatile struct ntap_ending *ending = (void *)%s;",
	       c_frame_take(&writer, NTAP_ENDING_WORDS));
	if (pipeline->summed_marks)
		c_line(&writer, "ntap_lay_out_waits(%s);", c_waiter(&writer, pipeline));
	c_open(&writer, "if (ntap_settle(ending, &shape_%lld, flight->stamps, hit, is_aborted))",
	       index);
	if (pipeline->summed_marks)
		c_line(&writer, "ntap_own_up(%s, ending, bank);", c_waiter(&writer, pipeline));
	if (pipeline->failure)
		c_line(&writer, "if (%s) ending->flags |= FLIGHT_FAILED;",
		       c_ending_handler(&writer, pipeline->failure));
	EACH (profile, file->translator->program->profiles)
		if (profile->pipeline == pipeline)
			write_profile(&writer, profile, profile_index);
	if (pipeline->is_in_view)
		write_sending(&writer, pipeline);
	EACH (handler, pipeline->unit->handlers)
		if (handler->wait)
			c_call_wait_handler(&writer, handler);
		else if (handler->kind == HANDLER_DONE)
			c_line(&writer, "%s;", c_ending_handler(&writer, handler));
	c_close(&writer);
	c_line(&writer, "ntap_scratch_release(scratch);");
	c_else(&writer);
	c_line(&writer, "ntap_count(%lld, bank, NTAP_DROPPED);", index);
	c_close(&writer);
	c_line(&writer, "return 0;");
	c_needs_scratch(&writer, pipeline->item->name->span);
	c_finish(
		&writer,
		arena_printf(
			writer.arena,
			"NTAP_SHARED int flight_%lld_end(const struct flight_%lld *flight, u32 bank, u64 now_ns, u32 is_aborted)",
			index, index),
		&file->handlers);
}

void c_pipeline(struct c_file *file, const struct ir_pipeline *pipeline)
{
	write_slot(file, pipeline);
	write_shape(file, pipeline);
	c_wait_entries(file, pipeline);
	c_lane(file, pipeline);
	write_end(file, pipeline);
}
