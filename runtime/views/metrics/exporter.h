/*
 * What a session does under --listen. For each scrape the server's thread asks for a report of the
 * whole run, and the session's thread makes one; the words and the network are the server's work.
 */
#pragma once

#include "runtime/bundle/manifest.h"
#include "runtime/report/report.h"
#include "runtime/views/metrics/address.h"

struct exporter;

/* It takes the port, so call it before anything is attached. */
struct exporter *exporter_new(const struct manifest *manifest, struct address listen,
			      int64_t max_groups, name_list loss_kinds, struct error *error);

/* All that follow, but the last two, do nothing for an exporter of NULL. */
void exporter_free(struct exporter *exporter);

/* After exporter_hand_over(), it begins to ask again. */
bool exporter_start(struct exporter *exporter, struct error *error);
void exporter_announce(struct exporter *exporter); /* only the first time */
void exporter_stop(struct exporter *exporter);

/* What to wake for; or -1. */
int exporter_descriptor(const struct exporter *exporter);

/* If so, answer. The report is in the arena, which becomes the exporter's. */
bool exporter_is_asking(struct exporter *exporter);
void exporter_answer(struct exporter *exporter, struct arena *arena, const struct report *report);

/* The run's last report. It is served until the next run starts, whose counts are added to it. */
void exporter_hand_over(struct exporter *exporter, const struct report *report);
