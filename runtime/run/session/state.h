/* A running script, as the files of this folder share it. */
#pragma once

#include <errno.h>

#include "runtime/base/destination.h"
#include "runtime/base/outlets.h"
#include "runtime/run/load/lookout.h"
#include "runtime/run/profile/collector.h"
#include "runtime/run/profile/inquiry.h"
#include "runtime/run/profile/rings.h"
#include "runtime/run/profile/stream.h"
#include "runtime/run/session/alarm.h"
#include "runtime/run/session/command.h"
#include "runtime/run/session/events.h"
#include "runtime/run/session/losses.h"
#include "runtime/run/session/recorder.h"
#include "runtime/run/session/waiter.h"
#include "runtime/run/session/watch.h"
#include "runtime/run/vm/sharing.h"
#include "runtime/run/vm/vm.h"
#include "runtime/views/metrics/exporter.h"
#include "runtime/views/top/top.h"

/*
 * A session that is left on ends the run when its lookout has news, and begins another. It keeps
 * its output, its command, its signals, the flight recorder and the exporter. The rest is made
 * anew.
 */
struct session {
	struct arena *lasting_arena, *arena; /* the second is the run's */
	const struct manifest *manifest;
	struct session_settings settings;
	struct destination results; /* behind output.file, if there is -o */
	unsigned int later_files;   /* that switch_file() has begun */
	struct output output;
	struct globals *globals;
	struct vm *vm;
	struct command command;
	struct waiter waiter;

	struct lookout *lookout; /* NULL unless it picks up what comes late */
	const char *news;	 /* what has come; the run ends as soon as it can */
	bool runs_again;	 /* it has ended for that */
	unsigned int runs;	 /* that have been armed */
	unsigned int tries_left; /* to attach to what has come */

	/* These stay empty for a script with no kernel probe, which so needs no privileges. */
	struct plan *plan;
	struct probes *probes;
	struct collector_settings collecting;
	struct collector *collector;
	struct losses *losses;
	struct events events;
	bool events_lag; /* more are waiting than one batch took */

	struct ring_search *ring_search; /* NULL unless the script describes rings */
	struct rings *rings;		 /* NULL unless some are read */

	struct inquiry *inquiry; /* NULL unless a pipeline has causes */
	struct stream *flights;	 /* NULL unless that or the recorder needs them */
	uint64_t lost_suspects_told;

	/* Each is NULL unless the command line asks for it. */
	struct recorder *recorder;
	struct watch *watch; /* in place of the recorder */
	struct top *top;
	struct exporter *exporter;

	struct alarm *timers; /* one for each trigger */
	struct alarm period, drain, limit, stream, look, ring_look;
	int64_t survey_ns;	/* when one is due apart from the drains */
	int64_t early_drain_ns; /* the last that the probes asked for */
	unsigned int periods;	/* that have ended */
	int64_t start_ns[SPANS];
	int write_error;
};

static inline void flush_output(struct session *session)
{
	if ((fflush(session->output.file) != 0 || ferror(session->output.file)) &&
	    !session->write_error)
		session->write_error = errno ?: EIO;
}

static inline bool has_failed(const struct session *session)
{
	return session->output.error.cause[0];
}

static inline bool script_has_ended(const struct session *session)
{
	return vm_wants_exit(session->vm) || has_failed(session) || session->write_error ||
	       outlets_have_given_up();
}
