/* The latest flights and totals of a run, in bounded memory, until they are saved or grow old. */
#pragma once

#include "runtime/record/sent.h"
#include "runtime/record/writer.h"

struct backlog;

/* The recording must outlive it. */
struct backlog *backlog_new(const struct recording *recording, size_t budget_bytes,
			    lane_reader *read);
void backlog_free(struct backlog *backlog);

/* It is copied, and read only if it is saved. Every flight of its lane must come here. */
void backlog_add_flight(struct backlog *backlog, const struct sent_flight *sent, uint64_t end_ns);

/* Call it as the bank flips: the flights that end from then on are not in the next totals. */
void backlog_cut(struct backlog *backlog, uint64_t now_ns);

/* Ends an increment. Unlike a writer's, the losses and the lost flights are of this one alone. */
void backlog_add_totals(struct backlog *backlog, const struct recorded_totals *totals);

/* Drops the increments that ended by then. */
void backlog_forget(struct backlog *backlog, uint64_t before_ns);

/* What a file would begin with. */
struct reach {
	uint64_t start_ns;
	bool is_cut_short; /* for want of room, some that came after the time asked for are gone */
};

/* Keeps what there is from that time on. Until backlog_end_file(), totals never give way. */
struct reach backlog_begin_file(struct backlog *backlog, uint64_t from_ns);

/* The file will tell of it. */
void backlog_add_loss(struct backlog *backlog, const struct report_loss *loss);

/* Moves a little to the file. Returns false if there was nothing: no increment has ended. */
bool backlog_write_some(struct backlog *backlog, struct writer *writer);

/* The end of the last increment that has been written; or 0. */
uint64_t backlog_written_ns(const struct backlog *backlog);
void backlog_end_file(struct backlog *backlog);
