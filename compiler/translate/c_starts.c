/* The mark that starts a flight. If the flight is not sampled, only the opening runs. */
#include "compiler/translate/c_marks.h"

void c_identity(struct c_writer *writer, const struct ir_pipeline *pipeline,
		struct c_value (*value_of)(struct c_writer *, const struct ir_variable *))
{
	int position = 0;

	c_line(writer, "u64 identity = NTAP_HASH_SEED;");
	EACH (variable, pipeline->variables) {
		if (!variable->is_identity)
			continue;

		struct c_value value = value_of(writer, variable);
		const char *number =
			value.words
				? arena_printf(writer->arena,
					       "ntap_hash_string(NTAP_HASH_SEED, %s, %d)",
					       value.text, value.words)
				: arena_printf(writer->arena, "ntap_known_or_zero(%s)", value.text);

		c_line(writer, "identity += ntap_identity_term(%d, %s);", position++, number);
	}
}

static bool has_mark_that_samples(const struct ir_pipeline *pipeline)
{
	EACH (handler, pipeline->unit->handlers)
		if (handler->site.place && handler->site.place->is_sampled)
			return true;
	return false;
}

/* A point of the start may leave part of the identity unknown. */
static struct c_value value_at_start(struct c_writer *writer, const struct ir_variable *field)
{
	if (sets(writer, field))
		return c_variable(writer, field);
	return width_of(&field->type) ? (struct c_value){ "(u64[1]){ 0 }", 1 }
				      : (struct c_value){ .text = "0" };
}

static void write_sampling(struct c_writer *writer)
{
	const struct ir_pipeline *pipeline = writer->handler->pipeline;
	long long index = pipeline->index;

	if (writer->handler->site.place->is_sampled)
		c_line(writer, "ntap_count_many(%lld, hit->bank, NTAP_UNSAMPLED, %s);", index,
		       c_site_constant(writer, arena_printf(writer->arena,
							    "ntap_mark_argument(context, %d)",
							    PASSED_OVER_ARGUMENT)));
	if (pipeline->is_awaited) { /* any of its flights may be one that a sampled one waits for */
		c_line(writer, "bool is_sampled = true;");
		return;
	}

	/* A ring's first record may tell so little that whole queues would be picked. */
	if (!pipeline->has_identity || pipeline->inherits_identity ||
	    writer->handler->site.place->kind == SITE_RING) {
		c_line(writer, "bool is_sampled = ntap_is_sampled_at_random();");
		return;
	}
	c_line(writer, "u64 sample = %s;",
	       has_mark_that_samples(pipeline)
		       ? arena_printf(writer->arena, "ntap_sample_like_marks(%lld)", index)
		       : "ntap_config.sample");
	c_line(writer, "bool is_sampled = true;");
	c_open(writer, "if (sample > 1)");
	c_identity(writer, pipeline, value_at_start);
	c_line(writer, "is_sampled = ntap_picks(sample, identity);");
	c_close(writer);
}

void c_store_unknown(struct c_writer *writer, struct c_value stored)
{
	if (stored.words)
		c_line(writer, "ntap_clear(%s, %d);", stored.text, stored.words);
	else
		c_line(writer, "%s = NTAP_UNKNOWN;", stored.text);
}

static void write_first_value(struct c_writer *writer, const struct ir_variable *field)
{
	struct c_value stored = c_field(writer, field);

	if (!sets(writer, field)) {
		c_store_unknown(writer, stored);
		return;
	}
	c_open(writer, "if (set_%s)", field->name);
	if (stored.words)
		c_line(writer, "ntap_replace(%s, v_%s, %d);", stored.text, field->name,
		       stored.words);
	else
		c_store(writer, stored, c_variable(writer, field));
	c_else(writer);
	c_store_unknown(writer, stored);
	c_close(writer);
}

static void write_new_flight(struct c_writer *writer)
{
	const struct ir_pipeline *pipeline = writer->handler->pipeline;
	const struct ir_variable *at = writer->handler->at;

	EACH (variable, pipeline->variables) {
		if (is_key(variable))
			c_store(writer, c_field(writer, variable), c_variable(writer, variable));
		else if (is_stored_field(variable))
			write_first_value(writer, variable);
	}
	if (pipeline->is_per_process)
		c_line(writer, "flight->process = process;");
	c_line(writer, "ntap_clear(flight->stamps + 1, %zu);", pipeline->marks.count - 1);
	if (pipeline->summed_marks)
		c_line(writer, "ntap_clear((u64 *)&flight->waits, sizeof(flight->waits) / 8);");
	if (at)
		c_line(writer, "flight->stamps[0] = ntap_start_time(hit, %lld, v_%s);",
		       (long long)pipeline->index, at->name);
	else
		c_line(writer, "flight->stamps[0] = ntap_hit_ns(hit);");
	c_take_readings(writer, 0);
}

void c_start(struct c_writer *writer)
{
	const struct ir_handler *handler = writer->handler;
	struct mark_code code = split_mark(handler);
	long long index = handler->pipeline->index;

	c_begin_handler(writer, handler->body.variables, &code.opening);
	c_back_to_pipeline(writer);
	c_hash_key(writer, handler->pipeline);
	write_sampling(writer);
	c_open(writer, "if (%s)",
	       ir_effects(&code.rest) & (EFFECT_LASTING | EFFECT_NEXT) ? "true" : "is_sampled");
	c_statement(writer, &code.rest);
	c_close(writer);

	c_line(writer,
	       "struct ntap_berth berth = ntap_flight_start(%s, %lld, hit->bank, hash, is_sampled);",
	       c_flight_table(writer, handler->pipeline), index);
	c_line(writer, "struct flight_%lld *flight = berth.flight;", index);
	c_line(writer, "if (!flight) NTAP_NEXT;");
	write_new_flight(writer);
	c_line(writer, "ntap_flight_publish(berth.word, hash);");
}
