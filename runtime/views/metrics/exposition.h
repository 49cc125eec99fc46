/* A whole run's report in Prometheus's text format. docs/prometheus.md lists the metrics. */
#pragma once

#include "runtime/base/text.h"
#include "runtime/report/report.h"

#define EXPOSITION_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct exposition;

/*
 * Each of `loss_kinds` gets a series even while it is 0, or its first rise would go unseen. A
 * profile keeps the series of up to `most_groups` groups.
 */
struct exposition *exposition_new(name_list loss_kinds, size_t most_groups);
void exposition_free(struct exposition *exposition);

/* Each report must be of the same run as the one before, and no earlier. */
void exposition_write(struct exposition *exposition, struct text *page,
		      const struct report *report);

/* The next report is of another run of the script. The counters go on from where they are. */
void exposition_begin_anew(struct exposition *exposition);

/* For a profile with that many stages and parts. */
size_t exposition_series_per_group(size_t rows);
