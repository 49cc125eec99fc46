/* The episodes that probes have told of: times in which something held flights up. */
#pragma once

#include "runtime/base/hash_table.h"
#include "runtime/report/flight.h"

#define LAST_EPISODE_NS (1ULL << 60)

/* As @episode gave it. */
struct episode {
	const char *subject; /* the text of a struct episode_subject */
	const char *evidence;
	uint64_t from_ns, to_ns; /* a 0 keeps the start of the one that is open; or opens one */
};

/* The name of a cause, and then each key on a line of its own. */
struct episode_subject {
	size_t length;
	char text[(1 + MAX_EPISODE_KEYS) * (1 + NTAP_STRING_BYTES) + 1];
};

void subject_begin(struct episode_subject *subject, const char *cause);

/* At most MAX_EPISODE_KEYS. The width is the manifest's: 0 for a number. */
void subject_add(struct episode_subject *subject, int64_t width, union flight_value key);

/* Episodes of one subject that overlap each other. */
struct spell {
	uint64_t from_ns, to_ns;
	uint64_t known_ns;   /* a flight that had ended by then was not held up by it */
	uint64_t longest_ns; /* of the episodes; that one gives the evidence */
	const char *evidence;
};

struct history {
	const char *subject;
	LIST(struct spell) spells; /* in order, and apart */
	struct spell open;	   /* all 0 if none is */
};

/* Zeroed but for its budget, it is empty. */
struct episodes {
	size_t budget_bytes; /* past it, the older half of the time is forgotten */
	size_t bytes;
	struct arena *arena;
	TABLE(struct history *) histories;
	TABLE(const char *) texts;
	struct history any; /* the times of all the others */
	size_t open;
	uint64_t latest_ns, forgotten_before_ns;
};

/* The texts are copied. What the functions below have returned is then stale. */
void episodes_add(struct episodes *episodes, const struct episode *episode);
void episodes_free(struct episodes *episodes);

/* Tells of episodes that would give the spells which end after that time. */
void episodes_retell(const struct episodes *episodes, uint64_t since_ns,
		     void (*hear)(void *context, const struct episode *episode), void *context);

/* A quick way to pass over most flights. */
bool episodes_may_touch(const struct episodes *episodes, uint64_t from_ns, uint64_t to_ns);

/* NULL if it has had none. */
const struct history *episodes_of(const struct episodes *episodes,
				  const struct episode_subject *subject);

/* The place of the first spell that ends after that time. */
size_t history_spell_after(const struct history *history, uint64_t ns);
