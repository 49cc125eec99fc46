/* A whole run's report in Prometheus's text format. docs/prometheus.md lists the metrics. */
#pragma once

#include "runtime/base/text.h"
#include "runtime/report/report.h"

#define EXPOSITION_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Each of `loss_kinds` gets a series even while it is 0, or its first rise would go unseen. */
void exposition_write(struct text *page, const struct report *report, name_list loss_kinds);

/* For a profile with that many stages and parts. */
size_t exposition_series_per_group(size_t rows);
