/* tokenize(), which keeps the rest of its string from call to call within one hit. */
#pragma once

#include "runtime/bpf/bench.h"
#include "runtime/bpf/scratch.h"

struct ntap_tokens {
	long hit_ns; /* an earlier hit's string is not this one's */
	u64 at;
	u8 string[2 * NTAP_STRING_BYTES];
};

NTAP_MAP(ntap_tokens, BPF_PERCPU_ARRAY, sizeof(u32), sizeof(struct ntap_tokens),
	 NTAP_SCRATCH_LEVELS, 0);

/* A bench is in a scratch area, which one hit owns. Each area has its own state. */
NTAP_INLINE struct ntap_tokens *ntap_tokens_for(const struct ntap_bench *bench)
{
	const void *first = ntap_element(&ntap_scratch, 0);

	if (!first)
		return NULL;

	u64 area = (u64)(ntap_address(bench) - ntap_address(first)) / sizeof(struct ntap_scratch);

	return ntap_element(&ntap_tokens, area % NTAP_SCRATCH_LEVELS);
}

/* Makes `other` a table that says of each byte whether it is a delimiter. */
NTAP_SHARED int ntap_mark_delimiters(struct ntap_bench *bench, long delimiters)
{
	if (!bench)
		return 0;
	ntap_fetch(bench->in, delimiters);
	ntap_clear((u64 *)bench->other, (int)sizeof(bench->other) / 8);
#pragma nounroll
	for (u64 i = 0; i < NTAP_STRING_BYTES; i++) {
		if (!bench->in[i])
			break;
		bench->other[bench->in[i]] = true;
	}
	return 0;
}

/* Passes a run of delimiters, or of other bytes, and returns its length. */
NTAP_SHARED long ntap_pass_run(struct ntap_bench *bench, struct ntap_tokens *tokens,
			       long is_delimiters)
{
	if (!bench || !tokens)
		return 0;

	const u8 *run = tokens->string + ntap_position(tokens->at);

#pragma nounroll
	for (u64 i = 0; i < NTAP_STRING_BYTES; i++) {
		if (!run[i] || bench->other[run[i]] != is_delimiters) {
			tokens->at += i;
			return (long)i;
		}
	}
	return 0;
}

NTAP_SHARED long ntap_next_token(struct ntap_bench *bench, long string, long delimiters,
				 long hit_ns)
{
	struct ntap_tokens *tokens = bench ? ntap_tokens_for(bench) : NULL;

	if (!tokens)
		return 0;
	if (ntap_fetch(bench->in, string) > 0 || tokens->hit_ns != hit_ns) {
		ntap_fetch(tokens->string, string);
		tokens->hit_ns = hit_ns;
		tokens->at = 0;
	}
	ntap_mark_delimiters(bench, delimiters);
	ntap_pass_run(bench, tokens, true);

	long token = ntap_address(tokens->string) + (long)tokens->at;

	ntap_put(bench, token, ntap_pass_run(bench, tokens, false));
	if (tokens->string[ntap_position(tokens->at)])
		tokens->at++; /* the delimiter that ended it */
	return 0;
}

/* As ntap_hit_ns(), but with no branch for the verifier to follow in each turn of a script's loop.
 */
NTAP_SHARED u64 ntap_or_now(u64 now_ns)
{
	return now_ns ?: bpf_ktime_get_ns();
}

NTAP_INLINE long ntap_tokenize(struct ntap_bench *bench, long string, long delimiters,
			       struct ntap_hit *hit)
{
	hit->now_ns = ntap_or_now(hit->now_ns);
	return ntap_next_token(bench, string, delimiters, (long)hit->now_ns);
}
