#include "runtime/run/session/intake.h"

#include "runtime/report/units.h"
#include "runtime/run/session/drain.h"

static void hear_episode(void *context, const struct episode *episode)
{
	struct session *session = context;

	inquiry_hear(session->inquiry, episode);
	recorder_add_episode(session->recorder, episode);
	watch_add_episode(session->watch, episode);
	if (session->probes)
		inquiry_alert(session->inquiry, session->probes->object->state);
}

void intake_prepare(struct session *session)
{
	session->inquiry = inquiry_new(session->manifest);
	session->output.hear = hear_episode;
	session->output.context = session;
}

/* Episodes come through another ring, and those from before the flight's end must be known. */
static void examine(struct session *session, const struct flight *flight)
{
	if (!session->events_lag)
		session->events_lag = events_print_some(&session->events);
	inquiry_add_suspect(session->inquiry, flight);
}

static void record(struct session *session, const struct flight *flight)
{
	recorder_add_flight(session->recorder, flight);
	watch_try_flight(session->watch, flight);
}

static void take_flight(void *context, const struct flight *flight)
{
	struct session *session = context;

	if (!(flight->flags & FLIGHT_SUSPECT)) {
		record(session, flight);
		return;
	}
	examine(session, flight);
	if (!(flight->flags & (FLIGHT_SAMPLED | FLIGHT_SLOW)))
		return;

	struct flight recorded = *flight;

	recorded.flags &= ~(FLIGHT_SUSPECT | FLIGHT_IN_BANK_1);
	record(session, &recorded);
}

static bool is_worth_reading(void *context, const struct sent_flight *sent)
{
	struct session *session = context;

	return watch_keep_flight(session->watch, sent) || sent->head->flags & FLIGHT_SUSPECT;
}

bool intake_open(struct session *session, struct error *error)
{
	struct object *object = session->probes->object;

	if (!events_open(&session->events, object, &session->output, error))
		return false;
	if (!session->inquiry && !session->settings.load.is_recording)
		return true;
	session->flights = stream_new(object, session->manifest, take_flight, session, error);
	if (session->flights && session->watch)
		stream_sift(session->flights, is_worth_reading);
	return session->flights != NULL;
}

int intake_descriptor(const struct session *session)
{
	return session->flights ? stream_descriptor(session->flights) : -1;
}

bool intake_read_some(struct session *session)
{
	session->events_lag = events_print_some(&session->events);
	return (session->flights && stream_read_some(session->flights)) || session->events_lag;
}

bool intake_drain(struct session *session, struct error *error)
{
	struct object *object = session->probes->object;
	uint32_t bank;

	watch_cut(session->watch);
	if (!retire_bank(object, &bank, error))
		return false;

	/* Enough for a full ring, and yet it ends however fast they come. */
	for (int left = session->flights ? 16 : 0; left && intake_read_some(session); left--)
		continue;
	drain_bank(object, bank, session->collector, session->globals, session->output.symbols);
	return true;
}

void intake_report_losses(struct session *session, enum time_span span, struct arena *arena,
			  struct report *report)
{
	uint64_t ever = session->inquiry ? stream_lost_suspects(session->flights) : 0;
	uint64_t lost = ever - (span == SPAN_PERIOD ? session->lost_suspects_told : 0);

	if (span == SPAN_PERIOD)
		session->lost_suspects_told = ever;
	if (lost)
		PUSH(arena, report->losses,
		     NEW(arena, struct report_loss, "unexamined_flights", lost,
			 arena_printf(
				 arena,
				 "%s ended faster than ntap could look for their causes, so the "
				 "findings explain too little. Use --sample N.",
				 units_things(arena, lost, "flights"))));
}
