/* Numbers as people type them on a command line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Decimal or 0x hexadecimal, with an optional sign, and K, M or G for powers of 1024. */
bool parse_integer(const char *text, int64_t *value);

/* A positive decimal number of seconds, up to ten years. */
bool parse_seconds(const char *text, int64_t *ns);
