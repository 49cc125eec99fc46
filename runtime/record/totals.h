/* Blocks of totals: each is what the kernel counted since the one before, and how things stood. */
#pragma once

#include "runtime/record/packing.h"
#include "runtime/record/reader.h"
#include "runtime/record/writer.h"

/* The counts that add up from one increment to the next, in the order of the format. */
#define SUMMED_COUNTS(counts)                                                                      \
	{ &(counts).started,	 &(counts).completed, &(counts).filtered,  &(counts).dropped,      \
	  &(counts).missed_mark, &(counts).restarted, &(counts).timed_out, &(counts).aborted,      \
	  &(counts).clamped,	 &(counts).untimed,   &(counts).unsampled }

/* totals_writing.c: false if they are too large for a block. Of `standing`, it takes the losses. */
bool put_totals(struct packer *packer, struct text *out, const struct manifest *manifest,
		const struct packed_report *packed, const struct recorded_totals *standing);

void put_report_fields(struct text *out, const struct manifest_pipeline *shape,
		       report_field_list fields);

/* totals_reading.c */

struct tally;

/* The sum is built in the arena. */
struct tally *tally_new(struct arena *arena, const struct recording *recording);

/* An increment that makes no sense, or is not wholly in the selected time, adds nothing. */
void tally_add(struct tally *tally, struct packer *packer, struct cursor *in,
	       const struct selection *selection);

/* Frees the tally. */
struct recorded_totals tally_finish(struct tally *tally);
