/* The report as one line of JSON. */
#include "runtime/base/text.h"
#include "runtime/report/explanation.h"
#include "runtime/report/fields.h"
#include "runtime/report/figures.h"
#include "runtime/report/tail.h"
#include "runtime/report/units.h"
#include "runtime/views/print/forms.h"

enum {
	JSON_FORMAT = 1,
	SHARE_PLACES = 6,
};

static void put_figures(struct json *json, figure_list figures)
{
	EACH (figure, figures)
		json_put_literal(json, figure->name, figure->value);
}

void json_put_field(struct json *json, const char *key, const struct report_field *field)
{
	if (!field->is_known)
		json_put_literal(json, key, NULL);
	else if (field->text)
		json_put_text(json, key, field->text);
	else
		json_put_signed(json, key, field->number);
}

/* A number stays a number. Its name is beside the fields, in `names`, if there are any. */
static void put_fields(struct json *json, const char *key, report_field_list fields)
{
	size_t named = 0;

	JSON_OBJECT (json, key)
		EACH (field, fields)
			json_put_field(json, field->name, field);
	EACH (field, fields) {
		if (!field->meaning)
			continue;
		if (!named++)
			json_open(json, "names", '{');
		json_put_text(json, field->name, field->meaning);
	}
	if (named)
		json_close(json, '}');
}

static void put_times(struct json *json, struct arena *arena, const struct histogram *times)
{
	put_figures(json, figures_of_times(arena, times));
	JSON_ARRAY (json, "buckets") {
		for (unsigned int bucket = 0; bucket < NTAP_BUCKETS; bucket++) {
			if (!times->buckets[bucket])
				continue;
			JSON_ARRAY (json, NULL) {
				json_put_unsigned(json, NULL, ntap_bucket_floor(bucket));
				json_put_unsigned(json, NULL, times->buckets[bucket]);
			}
		}
	}
}

/* A group has times for each row, and a flight one number. */
struct rows {
	const struct histogram *times;
	const uint64_t *ns;
	const struct ntap_tallies *use;
};

static void put_use(struct json *json, const struct ntap_tallies *use)
{
	static const char *const names[NTAP_COUNTED] = {
		[NTAP_CPU_NS] = "cpu_ns",
		[NTAP_SWITCHES] = "switches",
		[NTAP_PAGE_FAULTS] = "page_faults",
		[NTAP_CYCLES] = "cycles",
		[NTAP_INSTRUCTIONS] = "instructions",
		[NTAP_CACHE_MISSES] = "cache_misses",
	};

	JSON_OBJECT (json, "counters") {
		for (size_t i = 0; i < NTAP_COUNTED; i++) {
			if (!use->of[i].count) {
				json_put_literal(json, names[i], NULL);
				continue;
			}
			JSON_OBJECT (json, names[i]) {
				json_put_unsigned(json, "count", use->of[i].count);
				json_put_unsigned(json, "sum", use->of[i].sum);
			}
		}
	}
}

static void put_row(struct json *json, struct arena *arena, struct rows rows, size_t row)
{
	if (rows.times)
		put_times(json, arena, &rows.times[row]);
	if (rows.use)
		put_use(json, &rows.use[row]);
	if (rows.ns)
		json_put_literal(json, "ns",
				 rows.ns[row] == REPORT_NO_SAMPLE ? NULL : DIGITS(rows.ns[row]));
}

/* A stage with no parts has no such key. */
static void put_parts(struct json *json, struct arena *arena, const struct report_profile *profile,
		      size_t stage, struct rows rows)
{
	size_t count = 0;

	EACH (part, profile->parts) {
		if (part->stage != stage)
			continue;
		if (!count++)
			json_open(json, "parts", '[');
		JSON_OBJECT (json, NULL) {
			json_put_text(json, "name", part->name);
			put_row(json, arena, rows, profile->stages.count + part_index);
		}
	}
	if (count)
		json_close(json, ']');
}

static void put_stages(struct json *json, struct arena *arena, const struct report_profile *profile,
		       struct rows rows)
{
	JSON_ARRAY (json, "stages")
		EACH (stage, profile->stages)
			JSON_OBJECT (json, NULL) {
				json_put_text(json, "name", stage->name);
				json_put_flag(json, "remote", stage->is_remote);
				put_row(json, arena, rows, stage_index);
				put_parts(json, arena, profile, stage_index, rows);
			}
}

static void put_blame(struct json *json, struct blame blame)
{
	json_put_text(json, "stage", blame.stage ? blame.stage->name : NULL);
	json_put_text(json, "part", blame.part ? blame.part->name : NULL);
}

static void put_breakdown(struct json *json, struct arena *arena, const char *key,
			  const struct report_profile *profile, const struct breakdown *mean)
{
	if (!mean) {
		json_put_literal(json, key, NULL);
		return;
	}
	JSON_OBJECT (json, key) {
		json_put_unsigned(json, "count", mean->count);
		json_put_unsigned(json, "from_ns", mean->from_ns);
		json_put_unsigned(json, "total_ns", mean->total_ns);
		put_blame(json, mean->blame);
		json_put_unsigned(json, "added_ns", mean->blame.stage_ns);
		put_stages(json, arena, profile, (struct rows){ .ns = mean->rows_ns });
	}
}

void json_put_delays(struct json *json, const char *key, delay_list delays)
{
	JSON_ARRAY (json, key) {
		EACH (delay, delays) {
			JSON_OBJECT (json, NULL) {
				json_put_text(json, "cause", delay->cause);
				json_put_unsigned(json, "lost_ns", delay->lost_ns);
				json_put_text(json, "stage", delay->stage);
				json_put_text(json, "evidence", delay->evidence);
				json_put_text(json, "words", delay->words);
				json_put_unsigned(json, "first_ns", delay->first_ns);
				json_put_unsigned(json, "last_ns", delay->last_ns);
			}
		}
	}
}

static void put_flight(struct json *json, struct arena *arena, const struct report_profile *profile,
		       const struct report_flight *flight)
{
	JSON_OBJECT (json, NULL) {
		json_put_unsigned(json, "start_unix_ns", flight->start_unix_ns);
		json_put_unsigned(json, "total_ns", flight->total_ns);
		json_put_flag(json, "aborted", flight->is_aborted);
		json_put_flag(json, "clamped", flight->is_clamped);
		if (profile->counts_failures)
			json_put_flag(json, "failed", flight->is_failed);
		else
			json_put_literal(json, "failed", NULL);
		put_fields(json, "fields", fields_to_show(arena, flight->fields));
		put_stages(json, arena, profile, (struct rows){ .ns = flight->rows_ns });
		json_put_delays(json, "causes", flight->delays);
	}
}

static void put_tail(struct json *json, struct arena *arena, const struct report_profile *profile,
		     const struct report_group *group)
{
	struct tail tail = tail_of(arena, profile, group);

	if (!group->sums_by_total_ns) {
		json_put_literal(json, "tail", NULL);
		return;
	}
	JSON_OBJECT (json, "tail") {
		put_breakdown(json, arena, "median", profile, tail.median);
		put_breakdown(json, arena, "slowest_percent", profile, tail.slowest_percent);
		put_breakdown(json, arena, "outliers", profile, tail.outliers);
		put_breakdown(json, arena, "slow", profile, tail.slow);
		JSON_ARRAY (json, "slowest")
			EACH (flight, group->slowest)
				put_flight(json, arena, profile, flight);
	}
}

static void put_group(struct json *json, struct arena *arena, const struct report_profile *profile,
		      const struct report_group *group)
{
	figure_list figures = figures_of_group(arena, profile, group);

	JSON_OBJECT (json, NULL) {
		put_fields(json, "by", group->by);
		EACH (figure, figures)
			if (profile->has_bytes || !same(figure->name, "bytes"))
				json_put_literal(json, figure->name, figure->value);
		json_put_literal(json, "failed", figure_of_failed(arena, profile, group->failed));
		JSON_OBJECT (json, "total")
			put_times(json, arena, &group->total);
		put_stages(json, arena, profile,
			   (struct rows){ .times = group->stages,
					  .use = profile->has_counters ? group->use : NULL });
		put_tail(json, arena, profile, group);
		JSON_OBJECT (json, "most_time")
			put_blame(json, blame_of_group(profile, group));
	}
}

static void put_waiting(struct json *json, const struct report_stage *stage)
{
	JSON_OBJECT (json, NULL) {
		json_put_text(json, "stage", stage->name);
		json_put_unsigned(json, "count", stage->waiting);
		json_put_unsigned(json, "oldest_ns", stage->oldest_ns);
	}
}

static void put_stuck(struct json *json, struct arena *arena, const struct report_stuck *stuck)
{
	JSON_OBJECT (json, NULL) {
		put_fields(json, "fields", fields_to_show(arena, stuck->fields));
		json_put_unsigned(json, "age_ns", stuck->age_ns);
		json_put_text(json, "stage", stuck->stage);
		json_put_unsigned(json, "in_stage_ns", stuck->in_stage_ns);
		json_put_text(json, "last_stage", stuck->last_stage);
		json_put_delays(json, "causes", stuck->delays);
	}
}

static void put_join(struct json *json, const struct report_join *join, const char *own);

static void put_onward(struct json *json, const struct report_onward *onward)
{
	JSON_OBJECT (json, "onward") {
		json_put_text(json, "pipeline", onward->pipeline);
		json_put_unsigned(json, "followed", onward->followed);
		json_put_unsigned(json, "unfollowed", onward->unfollowed);
		json_put_unsigned(json, "unclaimed", onward->unclaimed);
		JSON_ARRAY (json, "servers") {
			EACH (server, onward->servers) {
				JSON_OBJECT (json, NULL) {
					put_fields(json, "fields", server->fields);
					json_put_unsigned(json, "count", server->count);
					json_put_unsigned(json, "raced", server->raced);
					json_put_unsigned(json, "lag_ns", server->lag_ns);
				}
			}
		}
		if (onward->join)
			put_join(json, onward->join, onward->pipeline);
	}
}

/* `own` is the pipeline that was joined with it. */
static void put_join(struct json *json, const struct report_join *join, const char *own)
{
	JSON_OBJECT (json, "join") {
		json_put_text(json, "pipeline", join->pipeline);
		json_put_unsigned(json, "matched", join->matched);
		json_put_unsigned(json, "overlapped", join->overlapped);
		JSON_ARRAY (json, "unmatched") {
			EACH (unmatched, join->unmatched) {
				if (!unmatched->count)
					continue;
				JSON_OBJECT (json, NULL) {
					json_put_text(json, "kind", unmatched->kind);
					json_put_text(json, "pipeline",
						      unmatched->is_other_end ? join->pipeline
									      : own);
					json_put_flag(json, "other_end", unmatched->is_other_end);
					json_put_unsigned(json, "count", unmatched->count);
					json_put_text(json, "reason", unmatched->reason);
				}
			}
		}
		if (join->onward)
			put_onward(json, join->onward);
	}
}

static void put_failures(struct json *json, struct arena *arena,
			 const struct report_profile *profile)
{
	json_put_literal(json, "failed", figure_of_failed(arena, profile, failed_count(profile)));
	if (!profile->counts_failures) {
		json_put_literal(json, "failures", NULL);
		return;
	}
	JSON_ARRAY (json, "failures") {
		EACH (failure, profile->failures) {
			JSON_OBJECT (json, NULL) {
				json_put_text(json, "field", failure->why->name);
				json_put_field(json, "value", failure->why);
				json_put_text(json, "name", failure->why->meaning);
				json_put_unsigned(json, "count", failure->count);
			}
		}
	}
}

static void put_profile(struct json *json, struct arena *arena, const struct report *report,
			const struct report_profile *profile)
{
	JSON_OBJECT (json, NULL) {
		json_put_text(json, "pipeline", profile->pipeline);
		put_figures(json, figures_of_profile(arena, profile));
		put_figures(json, figures_of_hangs(arena, profile));
		put_failures(json, arena, profile);
		json_put_texts(json, "causes", profile->causes);
		json_put_unsigned(json, "unexplained_ns", unexplained_ns(report, profile));
		if (profile->join)
			put_join(json, profile->join, profile->pipeline);
		JSON_ARRAY (json, "waiting")
			EACH (stage, profile->stages)
				if (stage->waiting)
					put_waiting(json, stage);
		JSON_ARRAY (json, "stuck")
			EACH (stuck, profile->stuck)
				put_stuck(json, arena, stuck);
		JSON_ARRAY (json, "groups")
			EACH (group, profile->groups)
				put_group(json, arena, profile, group);
	}
}

static void put_pieces(struct json *json, const struct report_finding *finding)
{
	JSON_ARRAY (json, "pieces") {
		EACH (piece, finding->evidence) {
			JSON_OBJECT (json, NULL) {
				json_put_text(json, "text", piece->text);
				json_put_unsigned(json, "count", piece->count);
				json_put_unsigned(json, "lost_ns", piece->lost_ns);
			}
		}
	}
	json_put_unsigned(json, "more_pieces", finding->more_evidence);
}

void json_put_finding(struct json *json, struct arena *arena, const struct report_finding *finding)
{
	uint64_t all_ns = profile_time_ns(finding->profile);
	double share = all_ns ? (double)finding->lost_ns / (double)all_ns : 0;

	json_put_text(json, "cause", finding->cause);
	json_put_unsigned(json, "count", finding->count);
	json_put_unsigned(json, "lost_ns", finding->lost_ns);
	json_put_text(json, "stage", finding->stage);
	json_put_text(json, "evidence", finding_evidence(arena, finding));
	json_put_text(json, "pipeline", finding->profile->pipeline);
	json_put_text(json, "words", finding->words);
	json_put_text(json, "headline", finding_headline(arena, finding));
	json_put_text(json, "advice", finding->advice && *finding->advice ? finding->advice : NULL);
	json_put_literal(json, "share", all_ns ? units_decimal(arena, share, SHARE_PLACES) : NULL);
	json_put_unsigned(json, "worst_ns", finding->worst_ns);
	json_put_unsigned(json, "failed", finding->failed);
	json_put_unsigned(json, "waiting", finding->waiting);
	json_put_unsigned(json, "waiting_ns", finding->waiting_ns);
	put_fields(json, "shared", finding->shared);
	put_pieces(json, finding);
}

static void put_findings(struct json *json, struct arena *arena, const struct report *report)
{
	JSON_ARRAY (json, "findings") {
		EACH (finding, report->findings) {
			JSON_OBJECT (json, NULL) {
				json_put_finding(json, arena, finding);
				json_put_unsigned(json, "profile",
						  profile_of_finding(report, finding));
			}
		}
	}
}

static void put_loss(struct json *json, const struct report_loss *loss)
{
	JSON_OBJECT (json, NULL) {
		json_put_text(json, "kind", loss->kind);
		json_put_unsigned(json, "count", loss->count);
		json_put_text(json, "message", loss->message);
	}
}

static void put_recordings(struct json *json, const struct report *report)
{
	JSON_ARRAY (json, "recordings") {
		EACH (recording, report->recordings) {
			JSON_OBJECT (json, NULL) {
				json_put_text(json, "path", recording->path);
				json_put_text(json, "machine", recording->machine);
				json_put_flag(json, "partial", recording->damage);
				json_put_text(json, "damage", recording->damage);
				json_put_text(json, "incident", incident_of(recording));
			}
		}
	}
}

void report_print_json(FILE *out, struct arena *arena, const struct report *report)
{
	struct json *json = &(struct json){ .out = out };

	JSON_OBJECT (json, NULL) {
		json_put_unsigned(json, "format", JSON_FORMAT);
		put_figures(json, figures_of_report(arena, report));
		if (report->recordings.count)
			put_recordings(json, report);
		put_findings(json, arena, report);
		if (report->resources.count)
			json_put_neighbours(json, arena, report);
		JSON_ARRAY (json, "profiles")
			EACH (profile, report->profiles)
				put_profile(json, arena, report, profile);
		JSON_ARRAY (json, "losses")
			EACH (loss, report->losses)
				put_loss(json, loss);
		json_put_texts(json, "warnings", report_warnings(arena, report));
	}
}
