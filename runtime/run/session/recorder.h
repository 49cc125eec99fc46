/* What a session does besides, or in place of reports, under `record`. */
#pragma once

#include "runtime/report/episodes.h"
#include "runtime/run/load/probes.h"
#include "runtime/run/profile/stream.h"
#include "runtime/run/session/settings.h"

/* With a drain, and the stream's own period, it keeps what kill -9 can lose under a second. */
#define RECORDING_PERIOD_NS 750000000LL

struct recorder;

/* Whether the bundle can record. */
bool recorder_check(const struct manifest *manifest, struct error *error);

/* It makes the file, so call it when nothing else can keep the run from starting. */
struct recorder *recorder_new(const struct manifest *manifest, const struct plan *plan,
			      const struct probes *probes, const struct stream *stream,
			      const struct session_settings *settings, struct error *error);

/* All that follow, but recorder_save(), do nothing for a recorder of NULL. */
void recorder_free(struct recorder *recorder);

void recorder_add_flight(struct recorder *recorder, const struct flight *flight);
void recorder_add_episode(struct recorder *recorder, const struct episode *episode);

/* Around all that may print, so that it does not run into the line of progress. */
void recorder_hide_progress(struct recorder *recorder);
void recorder_show_progress(struct recorder *recorder);

/* The flights since the start that could not be written. */
void recorder_add_losses(struct recorder *recorder, struct arena *arena, struct report *report);

/* Writes the flights so far, and the report of the time since the last call. */
bool recorder_save(struct recorder *recorder, struct arena *arena, struct report *report,
		   struct error *error);

/* Closes the file and sums the run up. If the command could not be run, no new file is left. */
bool recorder_finish(struct recorder *recorder, bool has_run, struct error *error);
