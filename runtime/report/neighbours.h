/* Who waited behind whom at a target, as plain data and in words. docs/fleet.md defines it. */
#pragma once

#include "runtime/report/report.h"

/* What one host's flights found of another's, or of their own. */
struct report_neighbour {
	const struct report_host *host;
	uint64_t count; /* that found any */
	double ahead;	/* on average over all; of a sample, it is scaled up */
	uint64_t behind_ns;
	uint64_t lost_ns; /* its part of the slowdown, under HARM_SLOWED */
};

enum harm {
	HARM_UNKNOWN, /* there were too few quiet moments to compare with, or flights are missing */
	HARM_NONE,
	HARM_SLOWED,
};

struct report_host {
	const char *name; /* any bytes, not only UTF-8 */
	const char *path; /* of its recording, or NULL */
	report_field_list fields;
	bool is_unknown; /* it stands for flights that could be any host's */
	uint64_t count, stay_ns;
	LIST(struct report_neighbour *) neighbours; /* the most time behind first */

	enum harm harm;
	uint64_t slowed; /* flights */
	uint64_t slowed_ns,
		quiet_ns; /* their typical time, and that of like ones in quiet moments */
};

struct report_resource {
	const char *machine;
	report_field_list fields; /* none if it is the whole of a pipeline */
	const char *flights_word;
	uint64_t sample;
	bool is_partial; /* the recording lacks some flights, so times behind are too short */
	LIST(struct report_host *) hosts; /* the worst off first */
};

/* A stable word for programs. */
const char *harm_name(enum harm harm);

uint64_t lost_to_others_ns(const struct report_host *host);

/* The other host that it lost most to, or else spent most time behind; or NULL. */
const struct report_neighbour *chief_neighbour(const struct report_host *host);

/* What matters of them all, the worst first. At most that many hosts get a sentence of their own.
 */
name_list neighbours_sentences(struct arena *arena, const struct report *report, size_t most);

enum {
	NEIGHBOUR_COLUMNS = 5,
	NEIGHBOUR_NAME_COLUMNS = 2, /* the others are numbers */
};

typedef LIST(const char *const *) neighbour_rows;

const char *neighbours_caption(struct arena *arena, const struct report_resource *resource);

/* A table of all that its hosts found ahead of them. The first row has the headings. */
neighbour_rows neighbours_table(struct arena *arena, const struct report_resource *resource);
