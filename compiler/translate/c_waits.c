/* The code of `wait` lines. runtime/bpf/waits.h says what they do. */
#include "compiler/translate/c_marks.h"

enum {
	MOST_TURNS = 512
};

void c_waiting_members(struct text *out, const struct ir_pipeline *pipeline)
{
	if (pipeline->summed_marks)
		text_printf(out, "\tstruct ntap_waits waits;\n\tu64 longest_ns[%d];\n",
			    __builtin_popcountll(pipeline->summed_marks));
}

const char *c_waiter(struct c_writer *writer, const struct ir_pipeline *pipeline)
{
	return arena_printf(writer->arena,
			    "(struct ntap_waiter){ &shape_%lld, (void *)&flight->waits, "
			    "(void *)flight->stamps, (void *)flight->longest_ns }",
			    (long long)pipeline->index);
}

/* They are apart, so that the verifier walks them once however many lines there are. */
static void write_entry(struct c_file *file, const struct ir_pipeline *pipeline, const char *name,
			const char *parameters, const char *statement)
{
	struct c_writer writer = c_writer_new(file);
	long long index = pipeline->index;

	c_line(&writer, "struct flight_%lld *flight = ntap_flight(%s, slot);", index,
	       c_flight_table(&writer, pipeline));
	c_line(&writer, "if (!flight) return false;");
	c_line(&writer, "struct ntap_waiter waiter = %s;", c_waiter(&writer, pipeline));
	c_line(&writer, "%s", statement);
	c_finish(&writer,
		 arena_printf(writer.arena, "NTAP_SHARED int flight_%lld_%s(u32 slot, %s)", index,
			      name, parameters),
		 &file->functions);
}

void c_wait_entries(struct c_file *file, const struct ir_pipeline *pipeline)
{
	if (!pipeline->summed_marks)
		return;
	c_include(file, "waits");
	write_entry(file, pipeline, "wait", "u64 from_ns, u64 to_ns, u32 mark",
		    "ntap_wait(waiter, from_ns, to_ns, mark); return false;");
	write_entry(file, pipeline, "follow", "struct ntap_news *news",
		    "return news && ntap_follow(waiter, news);");
}

static void write_inherited_field(struct c_writer *writer, const struct ir_wait *wait,
				  const struct ir_variable *field)
{
	struct c_value stored = c_field(writer, field);

	EACH (giver, field->givers) {
		if (!HAS(wait->awaited->variables, giver))
			continue;
		c_store(writer, stored,
			(struct c_value){ arena_printf(writer->arena, "awaited->v_%s", giver->name),
					  (int)width_of(&giver->type) });
		return;
	}
	c_store_unknown(writer, stored);
}

static void write_spans(struct c_writer *writer, const struct ir_wait *wait)
{
	c_line(writer, "news->total_ns = ending->total_ns;");
	EACH (mark, wait->waiter->marks) {
		const char *span = "NTAP_NO_SAMPLE";

		EACH (taker, wait->marks)
			if (taker == mark->index)
				span = arena_printf(writer->arena, "ending->rows_ns[%zu]",
						    taker_index);
		if (mark->flags & MARK_SUMMED)
			c_line(writer, "news->spans_ns[%u] = %s;", mark->index, span);
	}
}

void c_tell_waiter(struct c_writer *writer)
{
	const struct ir_handler *handler = writer->handler;
	const struct ir_wait *wait = handler->wait;

	c_line(writer, "u64 from_ns = %s;",
	       handler->at ? c_variable(writer, handler->at).text : "ending->stamps[0]");
	c_open(writer, "if (from_ns)");
	EACH (key, wait->keys)
		c_line(writer, "__auto_type v_%s = %s;",
		       wait->waiter->variables.items[key_index]->name,
		       c_variable(writer, key).text);
	c_find_flight(writer, wait->waiter, "return true");
	c_line(writer, "struct ntap_news *news = (void *)(ending + 1);");
	c_line(writer, "news->slot = berth.slot;");
	c_line(writer, "news->from_ns = from_ns;");
	c_line(writer, "news->to_ns = ending->stamps[0] + ending->total_ns;");
	if (wait->written->takes_stages)
		write_spans(writer, wait);
	c_close(writer);
}

/* The handler is a function apart, which finds the caller's scratch space again. */
static void write_handler(struct c_file *file, const struct ir_handler *handler, const char *name)
{
	struct c_writer writer = c_writer_new(file);
	long long index = handler->pipeline->index;

	c_line(&writer,
	       "struct ntap_hit *hit = &(struct ntap_hit){ .now_ns = now_ns, .bank = bank };");
	c_line(&writer, "struct ntap_scratch *scratch = ntap_element(&ntap_scratch, area);");
	c_line(&writer, "if (!flight || !scratch) return false;");
	c_line(&writer, "u64 *frame = scratch->words;");
	c_line(&writer, "volatile struct ntap_ending *ending = (void *)%s;",
	       c_frame_take(&writer, NTAP_ENDING_WORDS));
	c_line(&writer, "((struct ntap_news *)%s)->from_ns = 0;",
	       c_frame_take(&writer, NTAP_NEWS_WORDS));
	c_line(&writer, "return %s;", c_ending_handler(&writer, handler));
	c_needs_scratch(&writer, handler->span);
	c_finish(
		&writer,
		arena_printf(
			writer.arena,
			"NTAP_SHARED int %s(const struct flight_%lld *flight, u32 bank, u64 now_ns, u32 area, u32 turn)",
			name, index),
		&file->handlers);
}

static void write_bequest(struct c_file *file, const struct ir_wait *wait, const char *name)
{
	struct c_writer writer = c_writer_new(file);
	long long awaited = wait->awaited->index, waiter = wait->waiter->index;

	c_line(&writer, "struct flight_%lld *flight = ntap_flight(%s, slot);", waiter,
	       c_flight_table(&writer, wait->waiter));
	c_line(&writer, "if (!awaited || !flight) return 0;");
	EACH (field, wait->waiter->variables)
		if (is_stored_field(field) && field->givers.count)
			write_inherited_field(&writer, wait, field);
	c_line(&writer, "ntap_waits_unlock(&flight->waits);");
	c_line(&writer, "return 0;");
	c_finish(&writer,
		 arena_printf(
			 writer.arena,
			 "NTAP_SHARED int %s_fields(const struct flight_%lld *awaited, u32 slot)",
			 name, awaited),
		 &file->handlers);
}

/* The steps are called one after another, since calls within calls share 512 bytes of stack. */
void c_call_wait_handler(struct c_writer *caller, const struct ir_handler *handler)
{
	const struct ir_wait *wait = handler->wait;
	const char *name = arena_printf(caller->arena, "flight_%lld_tell_%zu",
					(long long)wait->awaited->index, ++caller->temporaries);
	long long waiter = wait->waiter->index;

	write_handler(caller->file, handler, name);
	c_line(caller, "NTAP_SELDOM");
	c_open(caller,
	       "for (u32 turn = 0; turn < %d && %s(flight, bank, now_ns, area, turn); turn++)",
	       ir_uses(handler->body.code, wait->turn) ? MOST_TURNS : 1, name);
	c_line(caller, "volatile struct ntap_news *news = (void *)(ending + 1);");
	if (wait->written->takes_stages) {
		write_bequest(caller->file, wait, name);
		c_line(caller,
		       "if (news->from_ns && flight_%lld_follow(news->slot, (void *)news)) %s_fields(flight, news->slot);",
		       waiter, name);
	} else {
		c_line(caller,
		       "if (news->from_ns) flight_%lld_wait(news->slot, news->from_ns, news->to_ns, %lld);",
		       waiter, (long long)wait->marks.items[0]);
	}
	c_close(caller);
}
