/*
 * The marks after the start. The flight is looked up as soon as its key is set. If there is none,
 * as for a request of another driver or one that is not sampled, the rest of the handler is skipped
 * unless it changes something.
 *
 * Marks of one site often come from one alias. Those with the same opening run it, and look their
 * flight up, only once.
 */
#include "compiler/translate/c_marks.h"

static const struct ir_pipeline *pipeline_of(const struct c_writer *writer)
{
	return writer->handler->pipeline;
}

/* Not to the mark's point, so that the code comes out the same for all of its points. */
void c_back_to_pipeline(struct c_writer *writer)
{
	writer->line = pipeline_of(writer)->item->name->span;
}

struct mark_code split_mark(const struct ir_handler *handler)
{
	struct mark_code code = { *handler->body.code, *handler->body.code };
	size_t length = 0;

	EACH (statement, handler->body.code->children)
		EACH (variable, handler->pipeline->variables)
			if ((is_key(variable) ||
			     (variable->is_identity && handler->mark->flags & MARK_START)) &&
			    ir_mentions(statement, variable, ir_writes))
				length = statement_index + 1;
	code.opening.children.count = length;
	code.rest.children.items += length;
	code.rest.children.count -= length;
	return code;
}

void c_hash_key(struct c_writer *writer, const struct ir_pipeline *pipeline)
{
	c_line(writer, "u64 hash = NTAP_HASH_SEED;");
	EACH (key, pipeline->variables) {
		if (!is_key(key))
			continue;

		struct c_value value = c_variable(writer, key);

		if (value.words)
			c_line(writer, "hash = ntap_hash_string(hash, %s, %d);", value.text,
			       value.words);
		else
			c_line(writer, "hash = ntap_hash_key(hash, %s);", value.text);
	}
	if (!pipeline->is_per_process)
		return;
	c_line(writer, "u64 process = %s;",
	       has_ring_mark(pipeline_of(writer)) ? "hit->era"
						  : "bpf_get_current_pid_tgid() >> 32");
	c_line(writer, "hash = ntap_hash_key(hash, process);");
}

static void write_fields(struct c_writer *writer)
{
	EACH (field, pipeline_of(writer)->variables) {
		if (!is_stored_field(field) || !sets(writer, field))
			continue;
		c_open(writer, "if (set_%s)", field->name);
		c_store(writer, c_field(writer, field), c_variable(writer, field));
		c_close(writer);
	}
}

static bool always_runs(const struct mark_code *code)
{
	return ir_effects(&code->rest) & EFFECT_LASTING;
}

void c_find_flight(struct c_writer *writer, const struct ir_pipeline *pipeline, const char *on_miss)
{
	c_hash_key(writer, pipeline);
	c_line(writer, "struct ntap_berth berth = ntap_flight_find(%s, hash);",
	       c_flight_table(writer, pipeline));
	c_line(writer, "struct flight_%lld *flight = berth.flight;", (long long)pipeline->index);
	c_line(writer, "if (!flight%s) %s;",
	       pipeline->is_per_process ? " || flight->process != process" : "", on_miss);
	EACH (key, pipeline->variables) {
		if (!is_key(key))
			continue;

		struct c_value stored = c_field(writer, key);

		if (stored.words)
			c_line(writer, "if (flight && ntap_strings_differ(%s, v_%s, %d)) %s;",
			       stored.text, key->name, stored.words, on_miss);
		else
			c_line(writer, "if (flight && %s != v_%s) %s;", stored.text, key->name,
			       on_miss);
	}
}

static void write_stamp(struct c_writer *writer)
{
	const struct ir_handler *handler = writer->handler;
	const struct ir_pipeline *pipeline = handler->pipeline;
	const struct ir_mark *mark = handler->mark;
	bool ends = mark->index + 1 == pipeline->marks.count;
	long long index = pipeline->index;

	if (ends)
		c_line(writer,
		       "if (!ntap_flight_finish(%lld, hit->bank, berth.word, hash)) NTAP_NEXT;",
		       index);
	else if (handler->at)
		c_line(writer, "if (!v_%s) NTAP_NEXT;", handler->at->name);
	if (!ends && !(mark->flags & MARK_LAST))
		c_line(writer, "if (flight->stamps[%u]) NTAP_NEXT;", mark->index);
	if (mark->flags & MARK_AGAIN)
		c_line(writer, "ntap_clear(flight->stamps + %u, %zu);", mark->index,
		       pipeline->marks.count - mark->index);
	write_fields(writer);
	c_line(writer, "flight->stamps[%u] = %s;", mark->index,
	       handler->at ? c_variable(writer, handler->at).text : "ntap_hit_ns(hit)");
	c_take_readings(writer, mark->index);
	if (!ends)
		return;
	c_line(writer, "flight_%lld_end(flight, hit->bank, ntap_hit_ns(hit), %s);", index,
	       mark->flags & MARK_ABORT ? "true" : "false");
	c_line(writer, "ntap_flight_release(%lld, berth.word);", index);
}

static void write_wait(struct c_writer *writer)
{
	const struct ir_handler *handler = writer->handler;

	c_line(writer, "if (!v_%s) NTAP_NEXT;", handler->at->name);
	write_fields(writer);
	c_line(writer, "flight_%lld_wait(berth.slot, v_%s, ntap_hit_ns(hit), %u);",
	       (long long)handler->pipeline->index, handler->at->name, handler->mark->index);
}

/* What an entry has saved is recalled first of all. */
static bool is_of_opening(const struct ir_handler *handler, const struct mark_code *code,
			  struct ir_variable *variable)
{
	return ir_uses(&code->opening, variable) || HAS(handler->saved, variable);
}

static bool can_share(const struct ir_handler *handler)
{
	if (!handler->mark || handler->mark->flags & MARK_START || handler->entry ||
	    handler->site.place->is_matched || ir_effects(handler->body.code) & EFFECT_LASTING)
		return false;

	struct mark_code code = split_mark(handler);

	EACH (variable, handler->body.variables)
		if (ir_uses(&code.opening, variable) &&
		    ir_mentions(&code.rest, variable, ir_writes))
			return false;
	return true;
}

static bool may_end_flight(const struct ir_handler *handler)
{
	return handler->mark->flags & MARK_WITHDRAW ||
	       handler->mark->index + 1 == handler->pipeline->marks.count;
}

bool c_shares_opening(const struct ir_handler *earlier, const struct ir_handler *later)
{
	if (earlier->pipeline != later->pipeline || !can_share(earlier) || !can_share(later) ||
	    may_end_flight(earlier))
		return false;

	struct mark_code first = split_mark(earlier), second = split_mark(later);

	return ir_is_same(&first.opening, &second.opening);
}

static void write_rest(struct c_writer *writer)
{
	const struct ir_handler *handler = writer->handler;
	struct mark_code code = split_mark(handler);

	c_back_to_pipeline(writer);
	EACH (variable, handler->body.variables)
		if (!is_of_opening(handler, &code, variable))
			c_declare(writer, variable, &code.rest);
	EACH (field, handler->pipeline->variables) {
		if (!is_stored_field(field) || !ir_mentions(&code.rest, field, ir_reads))
			continue;
		c_open(writer, "if (flight && !set_%s)", field->name);
		c_load_field(writer, field);
		c_close(writer);
	}
	c_statement(writer, &code.rest);
	if (always_runs(&code))
		c_line(writer, "if (!flight) NTAP_NEXT;");
	if (handler->mark->flags & MARK_NOTE)
		write_fields(writer);
	else if (handler->mark->flags & MARK_WAIT)
		write_wait(writer);
	else if (handler->mark->flags & MARK_WITHDRAW)
		c_line(writer, "ntap_flight_withdraw(%lld, hit->bank, berth.word, hash);",
		       (long long)handler->pipeline->index);
	else
		write_stamp(writer);
}

void c_later_marks(struct c_writer *writer, handler_list marks)
{
	struct mark_code code = split_mark(writer->handler);
	variable_list of_opening = { 0 };

	if (!writer->handler->entry && !(ir_effects(writer->handler->body.code) & EFFECT_LASTING))
		c_line(writer, "if (ntap_has_no_flights(%lld)) NTAP_NEXT;",
		       (long long)pipeline_of(writer)->index);
	EACH (variable, writer->handler->body.variables)
		if (is_of_opening(writer->handler, &code, variable))
			PUSH(writer->arena, of_opening, variable);
	c_begin_handler(writer, of_opening, &code.opening);
	c_back_to_pipeline(writer);
	c_find_flight(writer, pipeline_of(writer),
		      always_runs(&code) ? "flight = NULL" : "NTAP_NEXT");
	c_extend_guard(writer);

	size_t frame_top = writer->frame_top, layouts = writer->layouts.count;

	EACH (mark, marks) {
		writer->handler = mark;
		c_open(writer, "if (%s)", marks.count == 1 ? "true" : c_is_enabled(writer, mark));
		c_line(writer, "__label__ failed;");
		write_rest(writer);
		c_line(writer, "failed:;");
		c_close(writer);
		c_hand_in_layouts(writer, mark);
		writer->frame_top = frame_top;
		writer->layouts.count = layouts;
	}
}
