#include "testsuite/unit/random_pipeline.h"

#include "testsuite/unit/rounds.h"

const char *const words[WORDS] = {
	"",
	"read",
	"8 bytes!",
	"8 bytes!?",
	"nqn.2014-08.org.example:a",
	"nqn.2014-08.org.example:b",
};

static const char *const column_names[COLUMNS] = { "id", "label", "size", "name" };

static struct mark *random_mark(struct arena *arena, enum mark_kind kind, int tracepoint)
{
	struct mark *mark = NEW(arena, struct mark, kind, .tracepoint = tracepoint);

	mark->has_at = kind != NOTE && !one_in(4);
	mark->size = kind == START || one_in(4) ? SETS : one_in(6) ? ADDS : LEAVES;
	mark->name = kind == START || one_in(4) ? SETS : LEAVES;
	return mark;
}

static struct profile *random_profile(struct arena *arena, const struct pipeline *pipeline)
{
	const bool exists[COLUMNS] = { pipeline->has_id, pipeline->has_label, true, true };
	struct profile *profile = arena_alloc(arena, sizeof(*profile));
	int64_t first = random_below(COLUMNS);

	for (int i = 0; i < COLUMNS; i++)
		if (exists[(first + i) % COLUMNS] && one_in(3))
			PUSH(arena, profile->by, (first + i) % COLUMNS);
	profile->filter = one_in(3) ? KEEPS_ALL : random_below(FILTERS);
	return profile;
}

static int random_part(struct pipeline *pipeline, int stage)
{
	for (int part = 1; part <= pipeline->parts; part++)
		if (pipeline->stage_of_part[part] == stage && one_in(2))
			return part;
	if (pipeline->parts == MAX_PARTS || one_in(2))
		return 0;
	pipeline->stage_of_part[++pipeline->parts] = stage;
	return pipeline->parts;
}

struct pipeline *random_pipeline(struct arena *arena, int stage_marks, bool repeats_names)
{
	struct pipeline *pipeline = arena_alloc(arena, sizeof(*pipeline));
	int tracepoint = 0;

	pipeline->has_label = one_in(2);
	pipeline->has_id = !pipeline->has_label || !one_in(4);
	pipeline->name_is_identity = one_in(2);
	pipeline->prints = !one_in(4);
	pipeline->fails = one_in(2);
	PUSH(arena, pipeline->marks, random_mark(arena, START, tracepoint));
	for (int i = 1; i <= stage_marks; i++) {
		struct mark *mark = random_mark(arena, STAGE, tracepoint += !one_in(8));

		mark->stage = repeats_names && pipeline->stages && one_in(4)
				      ? (int)random_below(pipeline->stages)
				      : pipeline->stages++;
		mark->part = random_part(pipeline, mark->stage);
		if (i < stage_marks) {
			mark->is_again = one_in(8);
			mark->is_optional = mark->is_again || one_in(2);
			mark->is_last = mark->is_again || one_in(4);
		}
		PUSH(arena, pipeline->marks, mark);
	}
	for (int64_t i = random_below(4); i > 0; i--) {
		enum mark_kind kind = one_in(2) ? NOTE : ABORT;

		PUSH(arena, pipeline->extras,
		     random_mark(arena, kind, tracepoint += kind == ABORT || !one_in(4)));
	}
	for (int64_t i = random_below(3); i >= 0; i--)
		PUSH(arena, pipeline->profiles, random_profile(arena, pipeline));
	return pipeline;
}

const char *tracepoint_name(struct arena *arena, const struct mark *mark)
{
	return arena_printf(arena, "step%d", mark->tracepoint);
}

static void write_surroundings(struct text *out, const struct pipeline *pipeline)
{
	int last = pipeline->marks.items[pipeline->marks.count - 1]->tracepoint;

	EACH (extra, pipeline->extras)
		last = extra->tracepoint;
	for (int i = 0; i <= last; i++)
		text_printf(
			out,
			"declare kernel { trace step%d(long id, long label, long size, long name, "
			"long tag, long at_ns, long is_foreign) }\n"
			"probe kernel.trace(\"step%d\") { now_ns = hit_ns() }\n",
			i, i);
	text_printf(out, "global now_ns\nprobe end { print(now_ns) }\nfunction word(n) { return ");
	for (int i = 1; i < WORDS; i++)
		text_printf(out, "n == %d ? \"%s\" : ", i, words[i]);
	text_printf(out, "\"\" }\n");
}

static void write_mark(struct text *out, const struct pipeline *pipeline, const struct mark *mark)
{
	static const char *const heads[] = {
		[START] = "start", [NOTE] = "note", [ABORT] = "abort"
	};
	static const char *const size_updates[] = { "", "if ($size >= 0) size = $size; ",
						    "size += 512; " };

	if (mark->kind != STAGE)
		text_printf(out, "\t%s", heads[mark->kind]);
	else
		text_printf(out, "\t%sstage s%d",
			    mark->is_again	? "again "
			    : mark->is_optional ? "optional "
						: "",
			    mark->stage);
	if (mark->part)
		text_printf(out, ".p%d", mark->part);
	if (mark->kind == STAGE)
		text_printf(out, " until%s", mark->is_last && !mark->is_again ? " last" : "");
	text_printf(out, " kernel.trace(\"step%d\")%s { %s%s%s%s%sif ($is_foreign) next }\n",
		    mark->tracepoint, mark->has_at ? " at $at_ns" : "",
		    pipeline->has_id ? "id = $id; " : "",
		    pipeline->has_label ? "label = word($label); " : "",
		    mark->kind == START ? "tag = $tag; " : "",
		    mark->name == SETS ? "if ($name) name = word($name); " : "",
		    size_updates[mark->size]);
}

static void write_profile(struct text *out, const struct profile *profile)
{
	text_printf(out, "profile p");
	EACH (column, profile->by)
		text_printf(out, "%s %s", column_index ? "," : " by", column_names[column]);
	if (profile->filter == KEEPS_LARGE)
		text_printf(out, " if size >= %d", LARGE_SIZE);
	else if (profile->filter == KEEPS_NAMED)
		text_printf(out, " if name != \"\"");
	else if (profile->filter == KEEPS_SLOW_FIRST_STAGE)
		text_printf(out, " if s0 >= %d", SLOW_NS);
	else if (profile->filter == KEEPS_ODD_TOTAL)
		text_printf(out, " if total %% 2");
	text_printf(out, "\n");
}

static void write_done(struct text *out, const struct pipeline *pipeline)
{
	text_printf(
		out,
		"probe pipeline(\"p\").done { printf(\"%%d,%%s,%%d,%%s: %%d =\", %s, %s, size, name, total)",
		pipeline->has_id ? "id" : "0", pipeline->has_label ? "label" : "\"\"");

	/* There may be more than one print can take. */
	for (int i = 0; i < pipeline->stages; i++)
		text_printf(out, "; printf(\" %%d\", s%d)", i);
	for (int part = 1; part <= pipeline->parts; part++)
		text_printf(out, "; printf(\" %%d\", s%d_p%d)", pipeline->stage_of_part[part],
			    part);
	text_printf(out, "; print(\"\\n\") }\n");
}

const char *pipeline_script(struct arena *arena, const struct pipeline *pipeline)
{
	struct text out = { 0 };

	write_surroundings(&out, pipeline);
	text_printf(&out, "pipeline p (%s) {\n\tfield size: bytes, name, tag\n\tidentity tag%s\n",
		    !pipeline->has_label ? "id"
		    : pipeline->has_id	 ? "id, label"
					 : "label",
		    pipeline->name_is_identity ? ", name" : "");
	EACH (mark, pipeline->marks)
		write_mark(&out, pipeline, mark);
	EACH (extra, pipeline->extras)
		write_mark(&out, pipeline, extra);
	if (pipeline->fails)
		text_printf(&out, "\tfail if size %% %d by size\n", LARGE_SIZE);
	text_printf(&out, "}\n");
	EACH (profile, pipeline->profiles)
		write_profile(&out, profile);
	if (pipeline->prints)
		write_done(&out, pipeline);
	return text_finish(&out, arena);
}
