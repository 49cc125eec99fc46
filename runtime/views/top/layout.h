/* Lays out top's pages. Each function adds lines to a frame. */
#pragma once

#include "runtime/views/top/entries.h"
#include "runtime/views/top/frame.h"

/* layout.c */

/* Fills the frame's height exactly. `output` is the last lines that were held back. */
void layout_screen(struct frame *frame, struct view *view, const struct snapshot *snapshot,
		   name_list output);
void layout_plain(struct frame *frame, struct view *view, const struct snapshot *snapshot);

/* table.c: there must be an entry. A frame of a bounded height scrolls to the chosen one. */

void layout_table(struct frame *frame, struct view *view, entry_list entries, bool names_pipelines);

/* distribution.c */

void layout_distribution(struct frame *frame, const struct entry *entry);

/* texts.c: these may be longer than the frame is high. */

void layout_alarms(struct frame *frame, name_list alarms);
void layout_warnings(struct frame *frame, name_list warnings);
void layout_messages(struct frame *frame, const struct snapshot *snapshot, name_list output);
void layout_help(struct frame *frame);
