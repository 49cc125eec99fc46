/* What lies beyond a gateway, in words. */
#pragma once

#include "runtime/report/report.h"

/* "Followed 600 I/Os on through X to Y; 3 not." */
const char *onward_summary(struct arena *arena, const struct report_profile *profile);

/* It follows a number of flights: "waited for nqn=X, which was on average 4 ms later than..." */
const char *onward_server_words(struct arena *arena, const struct report_server *server);
