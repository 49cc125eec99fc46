/* Reports and comparisons as text, JSON or CSV. */
#pragma once

#include "runtime/report/report.h"

enum report_format {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_CSV,
};

enum {
	REPORT_SCREEN_LINES = 50
};

struct report_style {
	enum report_format format;
	bool colour;
	bool unicode; /* bars may use block characters */
	bool is_full; /* else a text report takes at most REPORT_SCREEN_LINES */
};

/* Colour only on a terminal and without NO_COLOR; block characters only in a UTF-8 locale. */
struct report_style report_style_for(FILE *out, enum report_format format);

/* CSV gets its header with a whole run or with interval 1. */
void report_print(FILE *out, const struct report *report, struct report_style style);

struct comparison;

void comparison_print(FILE *out, struct arena *arena, const struct comparison *comparison,
		      struct report_style style);
