#include "runtime/run/profile/inquiry.h"

#include "runtime/report/inquest.h"

enum {
	EPISODE_BYTES = 8 << 20
};

/* One profile's, in a bank or a span. */
struct file {
	struct arena *arena;
	finding_list findings;
};

struct inquiry {
	const struct manifest *manifest;
	struct episodes episodes;
	struct inquest inquest;
	struct file banks[NTAP_MAX_PROFILES][2], spans[NTAP_MAX_PROFILES][SPANS];
};

struct inquiry *inquiry_new(const struct manifest *manifest)
{
	if (!looks_for_causes(manifest))
		return NULL;

	struct inquiry *inquiry = xcalloc(1, sizeof(*inquiry));

	inquiry->manifest = manifest;
	inquiry->episodes.budget_bytes = EPISODE_BYTES;
	return inquiry;
}

static struct arena *arena_of(struct file *file)
{
	file->arena = file->arena ?: arena_new();
	return file->arena;
}

static void clear(struct file *file)
{
	arena_free(file->arena);
	*file = (struct file){ 0 };
}

void inquiry_free(struct inquiry *inquiry)
{
	if (!inquiry)
		return;
	for (size_t i = 0; i < NTAP_MAX_PROFILES; i++) {
		clear(&inquiry->banks[i][0]);
		clear(&inquiry->banks[i][1]);
		for (size_t span = 0; span < SPANS; span++)
			clear(&inquiry->spans[i][span]);
	}
	episodes_free(&inquiry->episodes);
	free(inquiry);
}

void inquiry_hear(struct inquiry *inquiry, const struct episode *episode)
{
	if (inquiry)
		episodes_add(&inquiry->episodes, episode);
}

const struct episodes *inquiry_episodes(const struct inquiry *inquiry)
{
	static const struct episodes none;

	return inquiry ? &inquiry->episodes : &none;
}

/* Every hit reads that cache line, so it is written only for a change. */
void inquiry_alert(const struct inquiry *inquiry, struct ntap_state *state)
{
	if (!inquiry)
		return;

	u64 troubled_ns = __atomic_load_n(&state->troubled_ns, __ATOMIC_RELAXED);
	u32 is_troubled = inquiry->episodes.open > 0;

	/* If a probe gets there first, its time is the later. */
	if (troubled_ns < inquiry->episodes.latest_ns)
		__atomic_compare_exchange_n(&state->troubled_ns, &troubled_ns,
					    inquiry->episodes.latest_ns, false, __ATOMIC_SEQ_CST,
					    __ATOMIC_SEQ_CST);
	if (state->is_troubled != is_troubled)
		__atomic_store_n(&state->is_troubled, is_troubled, __ATOMIC_SEQ_CST);
}

delay_list inquiry_delays(struct inquiry *inquiry, const struct manifest_pipeline *shape,
			  const struct flight *flight)
{
	return inquiry ? inquest_hold(&inquiry->inquest, shape, flight, &inquiry->episodes)
		       : (delay_list){ 0 };
}

static void add_flight(const struct inquiry *inquiry, size_t index, const struct flight *flight,
		       struct blamed_flight *blamed, struct file *file)
{
	const struct manifest_profile *profile = inquiry->manifest->profiles.items[index];
	const struct manifest_pipeline *shape =
		inquiry->manifest->pipelines.items[profile->pipeline];

	blamed->fields = 0;
	EACH (field, profile->by)
		blamed_flight_add_field(blamed, shape->fields.items[field], flight->fields[field]);
	findings_add_flight(arena_of(file), &file->findings, blamed);
}

void inquiry_add_suspect(struct inquiry *inquiry, const struct flight *flight)
{
	if (!inquiry)
		return;

	const struct manifest_pipeline *shape =
		inquiry->manifest->pipelines.items[flight->pipeline];
	delay_list delays = inquiry_delays(inquiry, shape, flight);

	if (!delays.count)
		return;

	struct blamed_flight blamed = { delays, flight_end_ns(shape, flight) - flight->stamps_ns[0],
					.is_failed = flight->flags & FLIGHT_FAILED };

	EACH (profile, inquiry->manifest->profiles)
		if (profile->pipeline == flight->pipeline && flight->profiles >> profile_index & 1)
			add_flight(inquiry, profile_index, flight, &blamed,
				   &inquiry->banks[profile_index]
						  [!!(flight->flags & FLIGHT_IN_BANK_1)]);
}

void inquiry_drain(struct inquiry *inquiry, uint32_t bank)
{
	for (size_t i = 0; inquiry && i < NTAP_MAX_PROFILES; i++) {
		finding_list found = inquiry->banks[i][bank].findings;

		for (size_t span = 0; found.count && span < SPANS; span++)
			findings_add_all(arena_of(&inquiry->spans[i][span]),
					 &inquiry->spans[i][span].findings, found);
		clear(&inquiry->banks[i][bank]);
	}
}

void inquiry_report(struct inquiry *inquiry, enum time_span span, size_t index, struct arena *arena,
		    struct report_profile *profile)
{
	if (!inquiry)
		return;
	findings_add_all(arena, &profile->findings, inquiry->spans[index][span].findings);
	if (span == SPAN_PERIOD)
		clear(&inquiry->spans[index][span]);
}

delay_list inquiry_report_stuck(struct inquiry *inquiry, size_t index, const struct flight *flight,
				struct arena *arena, struct report_profile *profile)
{
	if (!inquiry)
		return (delay_list){ 0 };

	const struct manifest *manifest = inquiry->manifest;
	const struct manifest_pipeline *shape =
		manifest->pipelines.items[manifest->profiles.items[index]->pipeline];
	struct blamed_flight blamed = { inquiry_delays(inquiry, shape, flight),
					.is_waiting = true };
	struct file file = { arena, profile->waits };

	add_flight(inquiry, index, flight, &blamed, &file);
	profile->waits = file.findings;
	return blamed.delays;
}
