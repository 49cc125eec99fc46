/* A track for each cause, with a slice for each stretch of time in which it held flights up. */
#pragma once

#include "runtime/views/timeline/slices.h"

struct delay_tracks;

struct delay_tracks *delay_tracks_new(struct arena *arena, struct tracks *tracks, struct json *out);

/* Delays that overlap and have the same evidence become one slice, which may be written later. */
void delay_tracks_add(struct delay_tracks *delays, const struct placed_flight *placed);
void delay_tracks_flush(struct delay_tracks *delays);
