/* A tree becomes a graph of steps, and each set of steps that a string can reach becomes a state.
 */
#include <stdlib.h>
#include <string.h>

#include "compiler/regex/regex.h"

enum {
	MAX_STATES = 1024,
	MAX_STEPS = MAX_REGEX_SIZE + 1,
	MATCHED = 0, /* the last step */
};

struct step {
	enum regex_kind kind; /* a byte, an anchor, or a choice of `next` and `other` */
	const bool *bytes;
	size_t next, other;
};

struct step_set {
	uint64_t words[(MAX_STEPS + 63) / 64];
};

struct builder {
	struct step steps[MAX_STEPS];
	size_t step_count, first_step;
	struct step_set states[MAX_STATES];
	struct dfa *dfa;
};

/* Where in the string a set of steps is. */
enum {
	AT_BEGIN = 1 << 0,
	AT_END = 1 << 1,
};

static size_t add_step(struct builder *builder, struct step step)
{
	builder->steps[builder->step_count] = step;
	return builder->step_count++;
}

static size_t add_choice(struct builder *builder, size_t next, size_t other)
{
	return add_step(builder, (struct step){ REGEX_EITHER, NULL, next, other });
}

static size_t add_steps(struct builder *builder, const struct regex *regex, size_t next);

static size_t add_repeat(struct builder *builder, const struct regex *regex, size_t next)
{
	size_t first = next;

	if (regex->most == UNBOUNDED) {
		first = add_choice(builder, next, next);
		builder->steps[first].other = add_steps(builder, regex->left, first);
	}
	for (int i = regex->least; i < regex->most; i++)
		first = add_choice(builder, add_steps(builder, regex->left, first), next);
	for (int i = 0; i < regex->least; i++)
		first = add_steps(builder, regex->left, first);
	return first;
}

/* Adds steps that match the expression and lead to `next`, and returns the first. */
static size_t add_steps(struct builder *builder, const struct regex *regex, size_t next)
{
	switch (regex->kind) {
	case REGEX_BYTE:
	case REGEX_BEGIN:
	case REGEX_END:
		return add_step(builder, (struct step){ regex->kind, regex->bytes, .next = next });
	case REGEX_BOTH:
		return add_steps(builder, regex->left, add_steps(builder, regex->right, next));
	case REGEX_EITHER: {
		size_t left = add_steps(builder, regex->left, next);

		return add_choice(builder, left, add_steps(builder, regex->right, next));
	}
	case REGEX_REPEAT:
		return add_repeat(builder, regex, next);
	case REGEX_EMPTY:
		break;
	}
	return next;
}

static bool has(const struct step_set *set, size_t step)
{
	return set->words[step / 64] >> step % 64 & 1;
}

/* Adds the step, and all that follow from it without a byte. */
static void reach(const struct builder *builder, struct step_set *set, size_t index,
		  unsigned int where)
{
	const struct step *step = &builder->steps[index];

	if (has(set, index))
		return;
	set->words[index / 64] |= 1ULL << index % 64;
	if (step->kind == REGEX_EITHER)
		reach(builder, set, step->other, where);
	if (step->kind == REGEX_EITHER || (step->kind == REGEX_BEGIN && where & AT_BEGIN) ||
	    (step->kind == REGEX_END && where & AT_END))
		reach(builder, set, step->next, where);
}

/* Bytes that no step tells apart share a class. Class 0 is the NUL alone. */
static void classify_bytes(struct builder *builder)
{
	struct dfa *dfa = builder->dfa;

	dfa->classes = 1;
	for (int byte = 1; byte < 256; byte++) {
		int like = 1;

		for (size_t i = 0; like < byte && i < builder->step_count; i++) {
			const bool *bytes = builder->steps[i].bytes;

			if (bytes && bytes[like] != bytes[byte]) {
				like++;
				i = 0;
			}
		}
		dfa->class_of[byte] = like < byte ? dfa->class_of[like] : dfa->classes++;
	}
}

static size_t state_at_end(const struct builder *builder, size_t state)
{
	struct step_set set = { 0 };

	for (size_t i = 0; i < builder->step_count; i++)
		if (has(&builder->states[state], i))
			reach(builder, &set, i, state == DFA_START ? AT_BEGIN | AT_END : AT_END);
	return has(&set, MATCHED) ? DFA_YES : DFA_NO;
}

/* Keeps only the steps that wait for a byte or for the end. Returns whether there are any. */
static bool keep_waiting_steps(const struct builder *builder, struct step_set *set)
{
	bool has_any = false;

	for (size_t i = 0; i < builder->step_count; i++) {
		if (builder->steps[i].kind == REGEX_BYTE || builder->steps[i].kind == REGEX_END)
			has_any |= has(set, i);
		else
			set->words[i / 64] &= ~(1ULL << i % 64);
	}
	return has_any;
}

/* Returns MAX_STATES if there is no room for it. */
static size_t state_after(struct builder *builder, size_t state, int byte)
{
	struct step_set set = { 0 };
	size_t found = DFA_START + 1;

	reach(builder, &set, builder->first_step, 0); /* a match may begin anywhere */
	for (size_t i = 0; i < builder->step_count; i++) {
		const struct step *step = &builder->steps[i];

		if (has(&builder->states[state], i) && step->kind == REGEX_BYTE &&
		    step->bytes[byte])
			reach(builder, &set, step->next, 0);
	}
	if (has(&set, MATCHED) || has(&builder->states[state], MATCHED))
		return DFA_YES;
	if (!keep_waiting_steps(builder, &set))
		return DFA_NO;
	while (found < builder->dfa->states &&
	       memcmp(&builder->states[found], &set, sizeof(set)) != 0)
		found++;
	if (found == builder->dfa->states && found < MAX_STATES)
		builder->states[builder->dfa->states++] = set;
	return found;
}

/* Classes are numbered in the order of their first bytes. */
static bool fill_row(struct builder *builder, size_t state)
{
	const struct dfa *dfa = builder->dfa;
	uint16_t *row = dfa->next + state * dfa->classes;
	size_t class = 1;

	row[0] = state_at_end(builder, state);
	for (int byte = 1; byte < 256; byte++) {
		if (dfa->class_of[byte] != class)
			continue;
		row[class] = state_after(builder, state, byte);
		if (row[class ++] == MAX_STATES)
			return false;
	}
	return true;
}

const struct dfa *regex_automaton(struct arena *arena, const struct regex *regex,
				  struct error *error)
{
	struct builder *builder = xcalloc(1, sizeof(*builder));
	struct dfa *dfa = NEW(arena, struct dfa, .states = DFA_START + 1);
	bool fits = true;

	builder->dfa = dfa;
	builder->first_step =
		add_steps(builder, regex, add_step(builder, (struct step){ .kind = REGEX_EMPTY }));
	classify_bytes(builder);
	dfa->next = arena_alloc(arena, MAX_STATES * dfa->classes * sizeof(*dfa->next));
	reach(builder, &builder->states[DFA_START], builder->first_step, AT_BEGIN);
	for (size_t state = DFA_START; fits && state < dfa->states; state++)
		fits = fill_row(builder, state);
	free(builder);
	if (fits)
		return dfa;
	fail(error, "in a kernel probe this regular expression needs more than %d states",
	     MAX_STATES);
	with_help(error,
		  "begin it with ^, use fewer counted repeats, or split it into several tests");
	return NULL;
}
