/*
 * Follows a gateway's flights on, in bounded memory. It joins each onward end with its own servers,
 * in step with the flights that it is asked about, and keeps the latest pairs by their addresses.
 */
#pragma once

#include "runtime/analysis/join.h"

struct relay;

/* Even after a failure it must be closed. */
bool relay_open(struct relay **relay, const struct end *gateway, size_t bytes, struct error *error);

/* Of the gateway's flight. It lasts until the next call, and is NULL if nothing carried that on. */
const struct onward *relay_follow(struct relay *relay, const struct flight *flight);

/* If it `is_finished`, it reads what is left, so that every flight has a fate. It takes NULL too.
 */
void relay_close(struct arena *arena, struct relay *relay, bool is_finished);
