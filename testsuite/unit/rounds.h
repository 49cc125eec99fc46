/*
 * Random tests that can be repeated. Round N draws its numbers from the seed NTAP_SEED + N, and
 * NTAP_ROUNDS replaces each test's own number of rounds.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/arena.h"

/* The arena lasts for one round. */
void play_rounds(int64_t usual_count, void (*play)(struct arena *arena));

/* Returns the script, which is shown if the round fails. */
const char *round_script(const char *script);

/* A cmocka teardown: says how to repeat the round that did not end, if there is one. */
int explain_failed_round(void **state);

#define PROPERTY(name, rounds, play)                                                               \
	static void name(void **state)                                                             \
	{                                                                                          \
		(void)state;                                                                       \
		play_rounds(rounds, play);                                                         \
	}

#define RANDOM_TEST(test) cmocka_unit_test_teardown(test, explain_failed_round)

int64_t random_below(int64_t limit);

static inline bool one_in(int64_t chances)
{
	return random_below(chances) == 0;
}

#define PICK(array) ((array)[random_below(ARRAY_SIZE(array))])
