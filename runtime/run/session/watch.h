/* The flight recorder: it keeps the latest flights, and saves them around each incident. */
#pragma once

#include "runtime/record/recording.h"
#include "runtime/report/episodes.h"
#include "runtime/run/profile/stream.h"
#include "runtime/run/session/settings.h"

struct watch;

/* It checks the condition and takes the folder. Both arguments must outlive it. */
struct watch *watch_new(const struct manifest *manifest, const struct session_settings *settings,
			struct error *error);

/* For each run of the script. What it is given must last until watch_end(). */
bool watch_begin(struct watch *watch, const struct recording *recording,
		 const struct episodes *episodes, const struct stream *stream, struct error *error);

/* Returns whether it may meet the condition; if so, read it, and try it. */
bool watch_keep_flight(struct watch *watch, const struct sent_flight *sent);

/* All that follow do nothing for a watch of NULL. */
void watch_free(struct watch *watch);

void watch_try_flight(struct watch *watch, const struct flight *flight);
void watch_add_episode(struct watch *watch, const struct episode *episode);

/* Just before a bank is flipped. */
void watch_cut(struct watch *watch);

/* That of the time since the last. */
void watch_add_report(struct watch *watch, struct report *report);

/* For SIGUSR1. */
void watch_save_now(struct watch *watch);

/* Writes a little of an incident, and returns whether more is waiting. */
bool watch_save_some(struct watch *watch);

/* Adds what Prometheus is told of it. */
void watch_report(const struct watch *watch, struct report *report);

/* Whether an incident would be cut short if the run ended now. */
bool watch_is_busy(const struct watch *watch);

/* After a run's last report. */
void watch_end(struct watch *watch);

/* After the last run. It fails if some incident could not be saved. */
bool watch_finish(struct watch *watch, struct error *error);
