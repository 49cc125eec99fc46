#include "runtime/run/session/watch.h"

#include <malloc.h>
#include <signal.h>

#include "runtime/analysis/end.h"
#include "runtime/base/clock.h"
#include "runtime/base/escape.h"
#include "runtime/record/archive.h"
#include "runtime/record/backlog.h"
#include "runtime/record/reader.h"
#include "runtime/report/explanation.h"
#include "runtime/report/findings.h"
#include "runtime/report/units.h"
#include "runtime/run/session/tripwire.h"

#define QUIET_NS (2 * NS_PER_SECOND)	/* ends an incident */
#define LONGEST_NS (60 * NS_PER_SECOND) /* of one that is saved */

enum {
	STEPS_AT_ONCE = 16, /* so that the ring is read in between */
};

/* The file of an incident. */
struct saving {
	struct arena *arena;
	const char *path;
	struct writer *writer;
	uint64_t limit_ns;
	uint64_t room_bytes; /* that has been made for it */
};

struct watch {
	struct arena *arena;
	const struct watch_settings *settings;
	struct archive *archive;
	uint64_t incidents, unsaved;

	/* Of the run. Between two, there is no backlog. */
	const struct recording *recording;
	const struct episodes *episodes;
	const struct stream *stream;
	struct arena *tripwire_arena;
	struct tripwire *tripwire;
	struct backlog *backlog;
	struct saving saving;		   /* zeroed between files */
	uint64_t tripped_ns;		   /* when the latest incident began */
	uint64_t quiet_ns;		   /* and when it is over, unless more comes */
	uint64_t lost[NTAP_MAX_PIPELINES]; /* by the stream, at the last report */
};

static bool set_tripwire(struct watch *watch, const struct recording *recording,
			 const struct episodes *episodes, struct error *error)
{
	arena_free(watch->tripwire_arena);
	watch->tripwire_arena = arena_new();
	watch->tripwire = tripwire_new(watch->tripwire_arena, watch->settings->condition, recording,
				       episodes, error);
	return watch->tripwire != NULL;
}

struct watch *watch_new(const struct manifest *manifest, const struct session_settings *settings,
			struct error *error)
{
	struct arena *arena = arena_new();
	struct watch *watch = NEW(arena, struct watch, arena, .settings = &settings->watch);

	/* A limit on a file's size is then an error like a full disk, and not the end of ntap. */
	signal(SIGXFSZ, SIG_IGN);

	/* The first run may be hours away, and a mistake must not wait for it. */
	if (set_tripwire(watch, NEW(arena, struct recording, .manifest = manifest), NULL, error))
		watch->archive =
			archive_open(settings->recording_path, settings->watch.folder_bytes, error);
	if (watch->archive)
		return watch;
	watch_free(watch);
	return NULL;
}

bool watch_begin(struct watch *watch, const struct recording *recording,
		 const struct episodes *episodes, const struct stream *stream, struct error *error)
{
	watch->recording = recording;
	watch->episodes = episodes;
	watch->stream = stream;
	watch->backlog = backlog_new(recording, watch->settings->buffer_bytes, stream_read_lane);
	watch->quiet_ns = 0;
	memset(watch->lost, 0, sizeof(watch->lost));
	return set_tripwire(watch, recording, episodes, error);
}

void watch_free(struct watch *watch)
{
	if (!watch)
		return;
	writer_abandon(watch->saving.writer);
	arena_free(watch->saving.arena);
	archive_close(watch->archive);
	backlog_free(watch->backlog);
	arena_free(watch->tripwire_arena);
	arena_free(watch->arena);
}

static void sum_up(const struct saving *saving, struct reader *reader)
{
	struct arena *arena = saving->arena;
	struct report *report = reader_totals(reader, arena).report;

	if (!report)
		return;
	findings_choose(arena, report);
	notice("saved %s: %s; %s", saving->path, units_time(arena, report->duration_ns),
	       report->findings.count
		       ? escape_unprintable(
				 arena, finding_headline(arena, report->findings.items[0]), false)
		       : "no cause was found");
}

/* `failure` is NULL if the file is whole. */
static void end_file(struct watch *watch, const struct error *failure)
{
	struct reader *reader =
		failure ? NULL : reader_open(watch->saving.path, &(struct error){ 0 });

	if (reader)
		sum_up(&watch->saving, reader);
	if (failure)
		notice("warning: the incident was not saved whole: %s", failure->cause);
	watch->unsaved += failure != NULL;
	reader_close(reader);
	backlog_end_file(watch->backlog);
	arena_free(watch->saving.arena);
	watch->saving = (struct saving){ 0 };
	malloc_trim(0); /* or the heap stays as large as its worst incident made it */
}

static void close_file(struct watch *watch)
{
	struct saving *saving = &watch->saving;
	struct error error = { 0 };

	writer_end(saving->writer);
	archive_make_room(watch->archive, saving->path, writer_bytes(saving->writer));
	end_file(watch, writer_close(saving->writer, &error) ? NULL : &error);
}

static void hear_episode(void *context, const struct episode *episode)
{
	writer_add_episode(context, episode);
}

static void tell_of_short_buffer(const struct watch *watch, uint64_t held_ns)
{
	struct arena *arena = watch->saving.arena;

	backlog_add_loss(
		watch->backlog,
		&(struct report_loss){
			"short_buffer", 1,
			arena_printf(
				arena,
				"The buffer held only %s of the %s before the incident. Raise --buffer.",
				units_time(arena, held_ns),
				units_time(arena, watch->settings->keep_ns)) });
}

/* The culprit had taken `total_ns` by then, and the episodes that explain it may be as old. */
static void open_file(struct watch *watch, struct arena *arena, const char *incident,
		      uint64_t now_ns, uint64_t total_ns)
{
	struct recording recording = *watch->recording;
	struct reach reach =
		backlog_begin_file(watch->backlog, less(now_ns, watch->settings->keep_ns));
	struct saving *saving = &watch->saving;
	struct error error = { 0 };

	watch->incidents++;
	watch->tripped_ns = now_ns;
	notice("incident: set off by %s", escape_unprintable(arena, incident, false));
	recording.incident = incident;
	recording.start_ns = (int64_t)reach.start_ns;
	*saving = (struct saving){ arena,
				   archive_new_path(watch->archive, arena, recording.machine,
						    (int64_t)now_ns + recording.unix_offset_ns),
				   .limit_ns = now_ns + LONGEST_NS };
	saving->writer = writer_open(saving->path, false, &recording, &error);
	if (!saving->writer) {
		end_file(watch, &error);
		return;
	}
	if (reach.is_cut_short)
		tell_of_short_buffer(watch, less(now_ns, reach.start_ns));
	episodes_retell(watch->episodes, less(reach.start_ns, total_ns), hear_episode,
			saving->writer);
}

/* Whatever comes before it has been quiet for a while is the same incident. */
static void trip(struct watch *watch, uint64_t now_ns)
{
	bool is_new = now_ns >= watch->quiet_ns && !watch->saving.writer;

	if (now_ns + QUIET_NS > watch->quiet_ns)
		watch->quiet_ns = now_ns + QUIET_NS;
	if (!is_new)
		return;

	struct arena *arena = arena_new();
	uint64_t total_ns;
	const char *culprit = tripwire_culprit(watch->tripwire, arena, &total_ns);

	open_file(watch, arena, culprit, now_ns, total_ns);
}

void watch_save_now(struct watch *watch)
{
	uint64_t now_ns = monotonic_ns();

	if (!watch)
		return;
	if (!watch->backlog) {
		notice("there is nothing to save, since nothing is traced yet");
		return;
	}
	watch->quiet_ns = now_ns + QUIET_NS;
	if (!watch->saving.writer)
		open_file(watch, arena_new(), "SIGUSR1", now_ns, LONGEST_NS);
}

bool watch_keep_flight(struct watch *watch, const struct sent_flight *sent)
{
	uint64_t end_ns = sent_end_ns(sent);

	backlog_add_flight(watch->backlog, sent, end_ns);
	return tripwire_is_near(watch->tripwire, sent, end_ns);
}

void watch_try_flight(struct watch *watch, const struct flight *flight)
{
	if (!watch)
		return;

	uint64_t end_ns = flight_end_ns(
		watch->recording->manifest->pipelines.items[flight->pipeline], flight);

	if (tripwire_try_flight(watch->tripwire, flight, end_ns))
		trip(watch, end_ns);
}

void watch_add_episode(struct watch *watch, const struct episode *episode)
{
	if (watch && watch->saving.writer)
		writer_add_episode(watch->saving.writer, episode);
}

void watch_cut(struct watch *watch)
{
	if (watch)
		backlog_cut(watch->backlog, monotonic_ns());
}

void watch_add_report(struct watch *watch, struct report *report)
{
	if (!watch)
		return;

	struct recorded_totals totals = { .report = report };
	uint64_t now_ns =
		report->start_unix_ns + report->duration_ns - watch->recording->unix_offset_ns;

	for (size_t i = 0; i < NTAP_MAX_PIPELINES; i++) {
		totals.lost[i] = stream_lost(watch->stream, i) - watch->lost[i];
		watch->lost[i] += totals.lost[i];
	}
	backlog_add_totals(watch->backlog, &totals);
	if (tripwire_try_stuck(watch->tripwire, report))
		trip(watch, now_ns);
	if (!watch->saving.writer)
		backlog_forget(watch->backlog, less(now_ns, watch->settings->keep_ns));
}

static bool file_is_complete(const struct watch *watch)
{
	uint64_t written_ns = backlog_written_ns(watch->backlog);

	return written_ns >= watch->quiet_ns || written_ns >= watch->saving.limit_ns;
}

static void make_room(struct watch *watch)
{
	struct saving *saving = &watch->saving;
	uint64_t bytes = writer_bytes(saving->writer);
	uint64_t step_bytes = watch->settings->folder_bytes / 16;

	if (bytes + step_bytes / 2 < saving->room_bytes)
		return;
	saving->room_bytes = bytes + step_bytes;
	archive_make_room(watch->archive, saving->path, saving->room_bytes);

	/* It ends with this increment, so that it cannot push all the others out. */
	if (bytes >= (uint64_t)watch->settings->folder_bytes / 2)
		saving->limit_ns = backlog_written_ns(watch->backlog) + 1;
}

bool watch_save_some(struct watch *watch)
{
	for (int step = 0; step < STEPS_AT_ONCE; step++) {
		if (!watch || !watch->saving.writer)
			return false;
		make_room(watch);
		if (!backlog_write_some(watch->backlog, watch->saving.writer))
			return false;
		if (file_is_complete(watch))
			close_file(watch);
	}
	return true;
}

void watch_report(const struct watch *watch, struct report *report)
{
	report->counts_incidents = watch != NULL;
	report->incidents = watch ? watch->incidents : 0;
}

/* The end of a hang is worth waiting for, but a flight that is lost never ends. */
bool watch_is_busy(const struct watch *watch)
{
	return watch && (watch->saving.writer ||
			 (tripwire_has_stuck(watch->tripwire) &&
			  (uint64_t)monotonic_ns() < watch->tripped_ns + LONGEST_NS));
}

void watch_end(struct watch *watch)
{
	if (!watch)
		return;
	while (watch_save_some(watch))
		continue;
	if (watch->saving.writer)
		close_file(watch);
	backlog_free(watch->backlog);
	watch->backlog = NULL;
}

bool watch_finish(struct watch *watch, struct error *error)
{
	if (!watch)
		return true;
	if (!watch->incidents)
		notice("there was no incident, so nothing was saved");
	return !watch->unsaved || fail(error, "%s could not be saved whole",
				       units_things(watch->arena, watch->unsaved, "incidents"));
}
