/*
 * Lines for a terminal. All of the text report passes through here, so whatever it is given, no
 * line is wider than PAGE_COLUMNS, ends in a space or holds a control character.
 */
#pragma once

#include "runtime/views/print/print.h"

enum {
	PAGE_COLUMNS = 100,
	PAGE_INDENT = 2,
	PAGE_GAP = 2,		/* between the columns of a table */
	PAGE_NAME_COLUMNS = 28, /* a longer name in a table gets a line to itself */
};

enum tone {
	TONE_PLAIN,
	TONE_STRONG,
	TONE_FAINT,
	TONE_DATA,
	TONE_HOT, /* the stage with the most time */
	TONE_ALARM,
};

struct page {
	FILE *out; /* NULL only to count the lines */
	struct arena *arena;
	struct report_style style;
	size_t column;	/* where the next character goes */
	size_t written; /* the columns from here to `column` are spaces not yet printed */
	size_t hang;	/* where this line goes on if it is too long */
	size_t lines;	/* that have been ended */
	size_t limit;	/* the number of the last line that this one may go on to; 0 for none */
	bool is_cut;	/* it did not fit in that, so the rest of it is dropped */
};

size_t page_width(const struct page *page, const char *text);

/* The width of a table's column once it also holds this name. */
size_t page_widen(const struct page *page, size_t width, const char *name);

void page_begin_line(struct page *page, size_t indent, size_t hang);
void page_end_line(struct page *page);

/* The line that has begun is cut short, with "...", if it takes more. 0 is no limit. */
void page_limit(struct page *page, size_t lines);

/* Moves to the column, on a new line if it has been passed. */
void page_tab(struct page *page, size_t column);

void page_put(struct page *page, enum tone tone, const char *text);

/* Puts the text so that it ends just before the column. */
void page_put_right(struct page *page, enum tone tone, size_t column, const char *text);

/* Both put a space first. A phrase is kept on one line if it can be; words wrap. */
void page_phrase(struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
void page_words(struct page *page, enum tone tone, const char *text);

/* Words on lines of their own, within a page_limit(). */
void page_paragraph(struct page *page, size_t indent, size_t lines, enum tone tone,
		    const char *text);

/* A rule across the page. Either text may be NULL. */
void page_title(struct page *page, const char *name, const char *rest);
