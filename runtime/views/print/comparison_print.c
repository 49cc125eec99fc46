/* A comparison for programs. JSON and CSV print the same figures, under the same names. */
#include <inttypes.h>
#include <math.h>

#include "runtime/base/escape.h"
#include "runtime/compare/sentences.h"
#include "runtime/report/units.h"
#include "runtime/views/print/forms.h"
#include "runtime/views/print/table.h"

enum {
	COMPARISON_FORMAT = 1
};

static const char *const figure_names[] = {
	"base_count",  "count",	 "base_mean_ns",      "mean_ns",  "amplification",
	"base_p99_ns", "p99_ns", "p99_amplification", "added_ns", "noise_ns",
};

static const char *const kind_names[] = {
	[CHANGE_NOISE] = "within_noise",
	[CHANGE_WORSE] = "slower",
	[CHANGE_BETTER] = "faster",
	[CHANGE_UNCERTAIN] = "uncertain",
};

static const char *const count_kind_names[] = {
	[CHANGE_NOISE] = "within_noise",
	[CHANGE_WORSE] = "more",
	[CHANGE_BETTER] = "fewer",
	[CHANGE_UNCERTAIN] = "uncertain",
};

static const char *const finding_names[] = {
	[FOUND_STOPPED] = "stopped",	 [FOUND_HANGS] = "hangs",
	[FOUND_FAILURES] = "failures",	 [FOUND_MEAN] = "mean",
	[FOUND_TAIL] = "tail",		 [FOUND_UNEVEN] = "uneven",
	[FOUND_TOO_FEW] = "too_few",	 [FOUND_NOTHING_SHARED] = "nothing_shared",
	[FOUND_NO_CHANGE] = "no_change",
};

static const char *const fate_names[] = {
	[CAUSE_NEW] = "new",
	[CAUSE_UNSOUGHT] = "uncertain",
	[CAUSE_IN_BOTH] = "in_both",
	[CAUSE_GONE] = "gone",
};

/* What a group or a whole has besides its means. */
static const struct {
	const char *name;
	bool is_text;
} extras[] = {
	{ "tail_one_in", false },	 { "base_tail_ns", false }, { "tail_ns", false },
	{ "tail_amplification", false }, { "tail_stage", true },    { "tail_change", true },
	{ "base_failed", false },	 { "failed", false },	    { "failed_change", true },
	{ "base_hung", false },		 { "hung", false },	    { "hung_change", true },
};

struct extra_figures {
	const char *values[ARRAY_SIZE(extras)]; /* NULL if unknown */
};

struct figures {
	const char *values[ARRAY_SIZE(figure_names)]; /* NULL if unknown */
};

static const char *integer(struct arena *arena, uint64_t value)
{
	return arena_printf(arena, "%" PRIu64, value);
}

static const char *rounded(struct arena *arena, double ns)
{
	return isnan(ns) ? NULL : arena_printf(arena, "%.0f", round(ns) + 0.0);
}

static const char *decimal(struct arena *arena, double ratio)
{
	return isnan(ratio) ? NULL : units_decimal(arena, ratio, 6);
}

static struct figures figures_of(struct arena *arena, const struct change *change)
{
	const struct histogram *base = change->base, *load = change->load;

	return (struct figures){ {
		integer(arena, base ? base->count : 0),
		integer(arena, load ? load->count : 0),
		base ? integer(arena, histogram_mean_ns(base)) : NULL,
		load ? integer(arena, histogram_mean_ns(load)) : NULL,
		decimal(arena, mean_ratio(change)),
		base ? integer(arena, histogram_percentile_ns(base, 990)) : NULL,
		load ? integer(arena, histogram_percentile_ns(load, 990)) : NULL,
		decimal(arena, p99_ratio(change)),
		rounded(arena, change->added_ns),
		rounded(arena, change->noise_ns),
	} };
}

/* Hangs are known only of a profile, so `hung` is NULL for a group. */
static struct extra_figures extras_of(struct arena *arena, const struct group_change *group,
				      const struct count_change *hung)
{
	const struct tail_change *tail = &group->tail;
	const struct count_change *failed = &group->failed;

	return (struct extra_figures){ {
		integer(arena, tail->one_in),
		group->total->base ? integer(arena, tail->base_ns) : NULL,
		group->total->load ? integer(arena, tail->load_ns) : NULL,
		decimal(arena, tail_ratio(tail)),
		tail->stage,
		kind_names[tail->kind],
		failed->base_is_known ? integer(arena, failed->base) : NULL,
		failed->load_is_known ? integer(arena, failed->load) : NULL,
		count_kind_names[failed->kind],
		hung ? integer(arena, hung->base) : NULL,
		hung ? integer(arena, hung->load) : NULL,
		hung ? count_kind_names[hung->kind] : NULL,
	} };
}

static void put_change(struct json *json, struct arena *arena, const char *key,
		       const struct change *change)
{
	struct figures figures = figures_of(arena, change);

	JSON_OBJECT (json, key) {
		json_put_text(json, "name", change->name);
		for (size_t i = 0; i < ARRAY_SIZE(figure_names); i++)
			json_put_literal(json, figure_names[i], figures.values[i]);
		json_put_text(json, "change", kind_names[change->kind]);
		if (change->parts.count)
			JSON_ARRAY (json, "parts")
				EACH (part, change->parts)
					put_change(json, arena, NULL, part);
	}
}

static void put_group(struct json *json, struct arena *arena, const struct group_change *group,
		      const struct count_change *hung)
{
	struct extra_figures figures = extras_of(arena, group, hung);

	JSON_OBJECT (json, NULL) {
		json_put_text(json, "pipeline", group->profile->pipeline);
		JSON_OBJECT (json, "by")
			EACH (field, group->load->by)
				json_put_field(json, field->name, field);
		json_put_flag(json, "other", group->load->is_other);
		for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
			(extras[i].is_text ? json_put_text : json_put_literal)(json, extras[i].name,
									       figures.values[i]);
		put_change(json, arena, "total", group->total);
		JSON_ARRAY (json, "stages")
			EACH (stage, group->stages)
				put_change(json, arena, NULL, stage);
	}
}

/* That of the first finding that has one. */
static const char *blamed_stage(const struct contrast *contrast)
{
	EACH (finding, contrast->findings) {
		if (finding->stage)
			return finding->stage->name;
		if (finding->kind == FOUND_TAIL)
			return finding->group->tail.stage;
	}
	return NULL;
}

static void put_finding(struct json *json, struct arena *arena, const char *key,
			const struct report_finding *finding)
{
	if (!finding) {
		json_put_literal(json, key, NULL);
		return;
	}
	JSON_OBJECT (json, key)
		json_put_finding(json, arena, finding);
}

static void put_cause(struct json *json, struct arena *arena, const struct cause_change *change)
{
	JSON_OBJECT (json, NULL) {
		json_put_text(json, "cause", (change->load ?: change->base)->cause);
		json_put_text(json, "change", fate_names[change->fate]);
		put_finding(json, arena, "finding", change->load);
		put_finding(json, arena, "base_finding", change->base);
	}
}

static void put_contrast(struct json *json, struct arena *arena, const struct contrast *contrast,
			 double fail_above)
{
	json_put_text(json, "run", contrast->name);
	json_put_text(json, "verdict", contrast_verdict(arena, contrast));
	json_put_text(json, "stage", blamed_stage(contrast));
	JSON_ARRAY (json, "findings")
		EACH (finding, contrast->findings)
			JSON_OBJECT (json, NULL) {
				json_put_text(json, "kind", finding_names[finding->kind]);
				json_put_flag(json, "worse", finding->is_worse);
			}
	JSON_ARRAY (json, "causes")
		EACH (change, contrast->causes)
			put_cause(json, arena, change);
	json_put_flag(json, "failed", contrast->breach);
	json_put_text(json, "failure",
		      contrast->breach ? contrast_failure(arena, contrast, fail_above) : NULL);
	JSON_ARRAY (json, "notes")
		EACH (note, contrast->remarks)
			JSON_OBJECT (json, NULL) {
				json_put_text(json, "kind", note->kind);
				json_put_text(json, "message", note->message);
			}
	JSON_ARRAY (json, "profiles")
		EACH (profile, contrast->profiles)
			put_group(json, arena, profile->whole, &profile->hung);
	JSON_ARRAY (json, "groups")
		EACH (group, contrast->groups)
			put_group(json, arena, group, NULL);
}

static void print_json(struct json *json, struct arena *arena, const struct comparison *comparison)
{
	JSON_OBJECT (json, NULL) {
		json_put_unsigned(json, "format", COMPARISON_FORMAT);
		json_put_text(json, "base", comparison->base_name);
		json_put_literal(json, "fail_above", decimal(arena, comparison->fail_above ?: NAN));
		JSON_ARRAY (json, "runs")
			EACH (contrast, comparison->contrasts)
				JSON_OBJECT (json, NULL)
					put_contrast(json, arena, contrast, comparison->fail_above);
	}
}

static const char *value_of(struct arena *arena, const struct report_field *field)
{
	if (!field->is_known)
		return "";
	return field->text ? escape_value(arena, field->text)
			   : arena_printf(arena, "%" PRId64, field->number);
}

static const char *by_cell(struct arena *arena, const struct group_change *group)
{
	name_list by = { 0 };

	EACH (field, group->load->by)
		PUSH(arena, by, arena_printf(arena, "%s=%s", field->name, value_of(arena, field)));
	return group->is_whole	       ? "all"
	       : group->load->is_other ? "other"
				       : join_names(arena, by, " ", " ");
}

static void put_row(struct table *table, struct arena *arena, const struct contrast *contrast,
		    const struct group_change *group, const struct change *change,
		    struct extra_figures more)
{
	struct figures figures = figures_of(arena, change);

	table_text(table, contrast->name);
	table_text(table, group->profile->pipeline);
	table_text(table, by_cell(arena, group));
	table_text(table, change->name);
	for (size_t i = 0; i < ARRAY_SIZE(figure_names); i++)
		table_literal(table, figures.values[i]);
	table_text(table, kind_names[change->kind]);
	for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
		(extras[i].is_text ? table_text : table_literal)(table, more.values[i]);
	table_end_row(table);
	EACH (part, change->parts)
		put_row(table, arena, contrast, group, part, more);
}

static void put_rows(struct table *table, struct arena *arena, const struct contrast *contrast,
		     const struct group_change *group, const struct count_change *hung)
{
	EACH (stage, group->stages)
		put_row(table, arena, contrast, group, stage, (struct extra_figures){ 0 });
	put_row(table, arena, contrast, group, group->total, extras_of(arena, group, hung));
}

static void print_csv(FILE *out, struct arena *arena, const struct comparison *comparison)
{
	static const char *const first_names[] = { "run", "pipeline", "by", "stage" };
	name_list columns = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(first_names); i++)
		PUSH(arena, columns, first_names[i]);
	for (size_t i = 0; i < ARRAY_SIZE(figure_names); i++)
		PUSH(arena, columns, figure_names[i]);
	PUSH(arena, columns, "change");
	for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
		PUSH(arena, columns, extras[i].name);

	struct table *table = table_new(arena, out, REPORT_CSV, columns);

	EACH (contrast, comparison->contrasts) {
		EACH (group, contrast->groups)
			put_rows(table, arena, contrast, group, NULL);
		EACH (profile, contrast->profiles)
			put_rows(table, arena, contrast, profile->whole, &profile->hung);
	}
}

void comparison_print(FILE *out, struct arena *arena, const struct comparison *comparison,
		      struct report_style style)
{
	switch (style.format) {
	case REPORT_TEXT:
		comparison_print_text(out, arena, comparison, style);
		break;
	case REPORT_JSON:
		print_json(&(struct json){ .out = out }, arena, comparison);
		break;
	case REPORT_CSV:
		print_csv(out, arena, comparison);
		break;
	}
}
