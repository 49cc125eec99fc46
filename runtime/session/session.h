/* Pass 5: runs a bundle from start to end. This is the one way to run a script. */
#pragma once

#include "runtime/bundle/bundle.h"
#include "runtime/options.h"

bool session_run(const struct bundle *bundle, const struct run_options *options,
		 struct error *error);
