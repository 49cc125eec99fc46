/* printf formats: checked by the compiler, and applied by the runtime for both back ends. */
#pragma once

#include "runtime/bundle/manifest.h"

enum {
	MAX_FORMAT_WIDTH = 1024
};

struct conversion {
	char letter; /* one of "diuoxXpcs%", or 0 if the conversion is not valid */
	char flags[6];
	int width, precision; /* -1 if absent */
};

/* `text` is just past a '%'. Returns what follows the conversion. */
const char *format_conversion(const char *text, struct conversion *conversion);

/* `arguments` are laid out as the format's widths say. */
void format_apply(const struct manifest_format *format, const uint64_t *arguments,
		  struct text *out);

/* How many words values of these widths take. */
size_t total_words(number_list widths);
