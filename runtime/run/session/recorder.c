#include "runtime/run/session/recorder.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/file.h"
#include "runtime/record/writer.h"
#include "runtime/report/figures.h"
#include "runtime/report/units.h"
#include "runtime/run/session/progress.h"
#include "runtime/run/session/provenance.h"

/* Of one pipeline, since the start. */
struct account {
	uint64_t kept, slow;
	uint64_t failed, stuck; /* the second at the last report */
	uint64_t completed, incomplete,
		dropped; /* the first with those that a program passed over */
};

struct recorder {
	struct arena *arena;
	const char *path;
	bool is_new_file;
	const struct recording *recording;
	const struct stream *stream;
	struct writer *writer;

	struct account accounts[NTAP_MAX_PIPELINES];
	uint64_t unprofiled_losses;
	struct text warnings; /* the latest losses, each with its NUL */
	struct progress progress;
	bool script_prints;
};

bool recorder_check(const struct manifest *manifest, struct error *error)
{
	if (!stream_is_offered(manifest, error))
		return false;
	if (manifest->has_counters)
		notice("a recording has no room for this bundle's counters, only for its times");
	if (!manifest->keeps_fields)
		notice("this bundle has only the fields that its script uses; "
		       "to record them all, compile it with --keep-fields");
	return true;
}

void recorder_add_episode(struct recorder *recorder, const struct episode *episode)
{
	if (recorder)
		writer_add_episode(recorder->writer, episode);
}

void recorder_add_flight(struct recorder *recorder, const struct flight *flight)
{
	if (!recorder)
		return;

	struct account *account = &recorder->accounts[flight->pipeline];

	account->kept++;
	account->slow += (flight->flags & FLIGHT_SLOW) != 0;
	writer_add_flight(recorder->writer, flight);
}

static bool prints_as_it_runs(const struct manifest *manifest)
{
	EACH (format, manifest->formats)
		if (format->channel != CHANNEL_STRING && format->channel != CHANNEL_ERROR &&
		    format->channel != CHANNEL_EPISODE)
			return true;
	return false;
}

struct recorder *recorder_new(const struct manifest *manifest, const struct plan *plan,
			      const struct probes *probes, const struct stream *stream,
			      const struct session_settings *settings, struct error *error)
{
	struct arena *arena = arena_new();
	struct recorder *recorder =
		NEW(arena, struct recorder, arena, settings->recording_path,
		    .is_new_file = !is_standard(settings->recording_path) &&
				   !file_exists(settings->recording_path),
		    .recording = describe_run(arena, manifest, plan, probes, settings),
		    .stream = stream, .script_prints = prints_as_it_runs(manifest));

	/* A limit on the file's size is then an error like a full disk, and not the end of ntap. */
	signal(SIGXFSZ, SIG_IGN);
	recorder->writer =
		writer_open(recorder->path, settings->overwrites, recorder->recording, error);
	if (recorder->writer)
		return recorder;
	recorder_free(recorder);
	return NULL;
}

void recorder_free(struct recorder *recorder)
{
	if (!recorder)
		return;
	progress_hide(&recorder->progress);
	writer_abandon(recorder->writer);
	text_free(&recorder->warnings);
	arena_free(recorder->arena);
}

void recorder_hide_progress(struct recorder *recorder)
{
	if (recorder && recorder->script_prints)
		progress_hide(&recorder->progress);
}

void recorder_show_progress(struct recorder *recorder)
{
	if (recorder)
		progress_show(&recorder->progress, NULL);
}

/* Profiles of one pipeline all count the same flights, so its first will do. */
static void add_to_accounts(struct recorder *recorder, const struct report *report)
{
	EACH (pipeline, recorder->recording->manifest->pipelines) {
		struct account *account = &recorder->accounts[pipeline_index];

		EACH (profile, report->profiles) {
			const struct report_counts *counts = &profile->counts;

			if (!same(profile->pipeline, pipeline->name))
				continue;
			account->completed += counts->completed + counts->unsampled;
			account->incomplete += incomplete_count(counts);
			account->dropped += counts->dropped;
			account->failed += failed_count(profile);
			account->stuck = profile->stuck_count;
			break;
		}
	}
}

/* A recording's losses are since its start, and the collector's only since its last report. */
static void sum_unprofiled_losses(struct recorder *recorder, struct arena *arena,
				  struct report *report)
{
	size_t others = 0;

	EACH (loss, report->losses) {
		if (same(loss->kind, "lost_flights"))
			recorder->unprofiled_losses += loss->count;
		else
			report->losses.items[others++] = loss;
	}
	report->losses.count = others;
	if (recorder->unprofiled_losses)
		PUSH(arena, report->losses,
		     NEW(arena, struct report_loss, "lost_flights", recorder->unprofiled_losses,
			 arena_printf(
				 arena,
				 "The done probes of pipelines with no profile missed %s. A profile shows why.",
				 units_things(arena, recorder->unprofiled_losses, "flights"))));
}

static void count_unrecorded(struct recorder *recorder, struct arena *arena,
			     struct recorded_totals *totals)
{
	EACH (pipeline, recorder->recording->manifest->pipelines) {
		uint64_t lost = totals->lost[pipeline_index] =
			stream_lost(recorder->stream, pipeline_index);

		if (lost)
			PUSH(arena, totals->report->losses,
			     NEW(arena, struct report_loss, "unrecorded_flights", lost,
				 arena_printf(
					 arena,
					 "%s: %s came faster than could be written, and are only in the "
					 "histograms. Record with a larger --sample, or to a faster disk.",
					 pipeline->name,
					 units_things(arena, lost, pipeline->flights_word))));
	}
}

void recorder_add_losses(struct recorder *recorder, struct arena *arena, struct report *report)
{
	if (recorder)
		count_unrecorded(recorder, arena, &(struct recorded_totals){ .report = report });
}

static const char *size_in_words(struct arena *arena, uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB" };
	double amount = (double)bytes / 1024;
	size_t unit = 0;

	for (; amount >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		amount /= 1024;
	return arena_printf(arena, "%s %s", units_amount(arena, amount), units[unit]);
}

static void update_progress(struct recorder *recorder, struct arena *arena,
			    const struct recorded_totals *totals)
{
	long long seconds = (monotonic_ns() - recorder->recording->start_ns) / NS_PER_SECOND;
	uint64_t completed = 0, lost = 0;

	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++) {
		completed += recorder->accounts[i].completed;
		lost += totals->lost[i] + recorder->accounts[i].dropped;
	}
	progress_show(&recorder->progress,
		      arena_printf(arena, "recording %lld:%02lld  %s of %s kept  %s lost  %s",
				   seconds / 60, seconds % 60,
				   units_count(arena, writer_flights(recorder->writer)),
				   units_count(arena, completed), units_count(arena, lost),
				   size_in_words(arena, writer_bytes(recorder->writer))));
}

static bool tell_what_is_left(struct recorder *recorder, uint64_t flights, struct error *error)
{
	progress_hide(&recorder->progress);
	if (error->help[0])
		return false;
	return with_help(
		error,
		"the %s written until then can be read; --sample N makes a recording smaller",
		units_things(recorder->arena, flights, "flights"));
}

bool recorder_save(struct recorder *recorder, struct arena *arena, struct report *report,
		   struct error *error)
{
	struct recorded_totals totals = { .report = report };

	add_to_accounts(recorder, report);
	sum_unprofiled_losses(recorder, arena, report);
	count_unrecorded(recorder, arena, &totals);
	writer_add_totals(recorder->writer, &totals);
	if (!writer_flush(recorder->writer, error))
		return tell_what_is_left(recorder, writer_flights(recorder->writer), error);
	text_clear(&recorder->warnings);
	EACH (loss, report->losses)
		text_add(&recorder->warnings, loss->message, strlen(loss->message) + 1);
	update_progress(recorder, arena, &totals);
	return true;
}

static void add_if_any(struct arena *arena, struct text *line, uint64_t count, const char *words)
{
	if (count)
		text_printf(line, "; %s %s", units_count(arena, count), words);
}

static void sum_up_pipeline(struct arena *arena, const struct recording *recording,
			    const struct manifest_pipeline *pipeline, const struct account *account)
{
	struct text line = { 0 };

	text_printf(&line, "%s: kept %s of %s", pipeline->name, units_count(arena, account->kept),
		    units_things(arena, account->completed, pipeline->flights_word));
	if (recording->sample > 1)
		text_printf(&line, " (1 in %lld)", (long long)recording->sample);
	if (recording->slower_than_ns)
		text_printf(&line, "; %s took %s or more", units_count(arena, account->slow),
			    units_time(arena, recording->slower_than_ns));
	add_if_any(arena, &line, account->failed, "failed");
	add_if_any(arena, &line, account->stuck, "stuck at the end");
	add_if_any(arena, &line, account->incomplete, "more did not complete");
	add_if_any(arena, &line, account->dropped, "more found no room (raise --max-flights)");
	notice("%s", line.bytes);
	text_free(&line);
}

static void sum_up(const struct recorder *recorder, uint64_t bytes)
{
	const struct recording *recording = recorder->recording;
	const struct text *warnings = &recorder->warnings;
	struct arena *arena = recorder->arena;
	uint32_t profiled = 0;

	EACH (profile, recording->manifest->profiles)
		profiled |= recording_has_pipeline(recording, profile->pipeline)
			    << profile->pipeline;
	EACH (pipeline, recording->manifest->pipelines)
		if (profiled >> pipeline_index & 1)
			sum_up_pipeline(arena, recording, pipeline,
					&recorder->accounts[pipeline_index]);
	for (size_t at = 0; at < warnings->length; at += strlen(warnings->bytes + at) + 1)
		notice("warning: %s", warnings->bytes + at);
	notice("wrote %s: %s, %s; next, '%s report %s'",
	       is_standard(recorder->path) ? "to standard output" : recorder->path,
	       units_time(arena, monotonic_ns() - recording->start_ns), size_in_words(arena, bytes),
	       program_invocation_short_name, recorder->path);
}

bool recorder_finish(struct recorder *recorder, bool has_run, struct error *error)
{
	if (!recorder)
		return true;

	struct writer *writer = recorder->writer;
	uint64_t flights = writer_flights(writer);

	progress_hide(&recorder->progress);
	recorder->progress.line[0] = '\0';
	if (!has_run && !flights && recorder->is_new_file) {
		unlink(recorder->path);
		return true;
	}
	writer_end(writer);

	uint64_t bytes = writer_bytes(writer);

	recorder->writer = NULL;
	if (!writer_close(writer, error))
		return tell_what_is_left(recorder, flights, error);
	sum_up(recorder, bytes);
	return true;
}
