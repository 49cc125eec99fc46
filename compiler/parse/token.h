/* Tokens, as the scanner makes them and the preprocessor rearranges them. */
#pragma once

#include "compiler/base/source.h"

/* Why some text is no token. It is told only if the text is in a live branch. */
struct flaw {
	const char *cause, *help;
	bool blurs_the_rest; /* what follows may be the inside of a string */
	bool is_embedded_c;
};

struct token {
	int16_t kind; /* one of the grammar's; every word is a T_NAME at first */
	bool follows_space, begins_line;
	uint32_t indent; /* of its line */
	union {
		const char *text;
		int64_t number;
		const struct flaw *flaw; /* of a T_FLAWED */
	};
	struct span span;
};

typedef LIST(struct token) token_list;

/* The last token is YYEOF. The caller frees the items. */
token_list scan_source(struct arena *arena, const struct source *source);

/* What the scanner's rules work on. */
struct scan {
	struct arena *arena;
	struct token token; /* the one being read */
	uint32_t offset, line_start;
};

/* Each of these fills in the token's value, and returns its kind. */
int scan_token(void *scanner);
int scan_word(struct scan *scan, const char *word, size_t length, int kind);
int scan_number(struct scan *scan, const char *digits);
int scan_string(struct scan *scan);
int scan_stray(struct scan *scan, const char *text);
int scan_flaw(struct scan *scan, struct flaw flaw);
