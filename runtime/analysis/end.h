/* An end: the flights of one pipeline in one recording. */
#pragma once

#include "runtime/analysis/spans.h"
#include "runtime/record/reader.h"

struct source {
	const char *path;
	struct reader *reader;
	const struct recording *recording;
	struct recorded_totals totals;
	struct extent extent;
	const struct episodes *episodes;
	bool has_flights;
	const char *damage;  /* NULL if it is whole */
	const char *machine; /* its name, in full if another of the run's machines has it too */
};

/* MACHINE (PATH) */
const char *source_full_name(struct arena *arena, const struct source *source);

/* The sum of the increments that lie wholly in that time, or NULL. */
const struct report *source_totals(struct arena *arena, const struct source *source,
				   uint64_t from_ns, uint64_t to_ns);

/* What the join made of a flight. Where several recordings could be its other end, the last wins.
 */
enum fate {
	FATE_OUTSIDE,
	FATE_NO_PARTNER,
	FATE_LOST,
	FATE_NOT_SAMPLED,
	FATE_AMBIGUOUS,
	FATE_MATCHED,
	FATE_ALONE, /* no join was tried */
	FATES,
};

/* Two ends of the same flights. */
struct link {
	struct end *inner;
	enum fate fate;	      /* FATE_MATCHED if the clocks are aligned; else that of all flights */
	struct offset offset; /* from the outer clock to the inner */
};

typedef LIST(struct end *) end_list;

struct end {
	struct source *source;
	uint32_t pipeline;
	const struct manifest_pipeline *shape;
	bool has_flights;
	uint64_t identity_seeds[NTAP_MAX_FIELDS];
	uint64_t unknown_identity; /* a bit for each of those fields that its first flights all lack
				    */
	uint64_t ignored_identity; /* and for each that its partners, or it, cannot tell */
	number_list kind_fields;   /* those that its first profile groups by */
	uint32_t remote_marks;	   /* a bit for each that ends remote time */
	uint32_t folded_stages; /* and for each that counts as the stage that it was split from */

	LIST(struct link *) links; /* of an outer end */
	bool is_inner;
	uint8_t *fates; /* of an inner end's flights, two to a byte */
	size_t fate_bytes;
	uint64_t flights; /* of an inner end, once it has been joined */

	/* Of an inner end that is a gateway: the ends that carry its flights on. */
	end_list onward;
	bool is_onward;		 /* it is one of those; its fates say which flights served one */
	bool is_sampled_gateway; /* so its flights cannot be followed */
};

struct end *end_new(struct arena *arena, struct source *source, uint32_t pipeline);

/* A reader of its own, of its flights only; with `is_brief`, of no fields but identity and kind. */
struct reader *end_open(const struct end *end, bool is_brief, struct error *error);

/* The same, of the fields that have a bit. */
struct reader *end_open_fields(const struct end *end, uint64_t fields, struct error *error);
uint64_t field_bits(number_list fields);

/* Of some of the recording's totals, the nth profile of the end's pipeline; or NULL. */
const struct report_profile *end_profile_in(const struct end *end, const struct report *totals,
					    size_t nth);

/* Whether the file has every flight that the kernel's histograms have. */
bool end_has_all_flights(const struct end *end);

/* A flight with no stamps, and these fields. */
struct flight end_flight_with(const struct end *end, report_field_list fields);

/* A hash of those fields, which is the same at both ends. */
uint64_t end_identity(const struct end *end, const struct flight *flight);

/* A hash of these fields; 0 if none of them is set. */
uint64_t end_hash_fields(const struct end *end, number_list fields, const struct flight *flight);

/* When the flight ended. */
uint64_t end_landing_ns(const struct end *end, const struct flight *flight);

/* When the stage began that ends with the flight's being sent; before that it was held, or retried.
 */
int64_t end_sending_ns(const struct end *end, const struct flight *flight);

struct span end_span(const struct end *end, const struct flight *flight, bool is_outer);

/* Whether it is of a kind that may wait for other machines, and did not. It seeks no partner. */
bool end_stayed_home(const struct end *end, const struct flight *flight);

/* The span of the reader's next flight that may have a partner, if there is one. */
bool end_next_span(const struct end *end, struct reader *reader, bool is_outer, struct span *span);

/* Why a flight within the other end's time has no partner there, as far as can be told. */
enum fate fate_of_single(const struct end *end, uint32_t flags, const struct end *other);

static inline enum fate end_fate(const struct end *end, uint64_t ordinal)
{
	return ordinal / 2 < end->fate_bytes ? end->fates[ordinal / 2] >> ordinal % 2 * 4 & 0xf : 0;
}

void end_raise_fate(struct end *end, uint64_t ordinal, enum fate fate);
void end_forget_fates(struct end *end);

/* A stable word for programs. */
const char *fate_name(enum fate fate);

/* Counts and times from files need not agree, so a difference stops at 0. */
static inline uint64_t less(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}
