/* The printed forms of reports and comparisons. The arena is for scratch. */
#pragma once

#include "runtime/base/json.h"
#include "runtime/views/print/print.h"

void report_print_text(FILE *out, struct arena *arena, const struct report *report,
		       struct report_style style);
void report_print_screen(FILE *out, struct arena *arena, const struct report *report,
			 struct report_style style);
void report_print_json(FILE *out, struct arena *arena, const struct report *report);
void report_print_csv(FILE *out, struct arena *arena, const struct report *report);
void comparison_print_text(FILE *out, struct arena *arena, const struct comparison *comparison,
			   struct report_style style);

void json_put_field(struct json *json, const char *key, const struct report_field *field);
void json_put_neighbours(struct json *json, struct arena *arena, const struct report *report);
void json_put_delays(struct json *json, const char *key, delay_list delays);

/* Its keys, into an object that is open. */
void json_put_finding(struct json *json, struct arena *arena, const struct report_finding *finding);
