/* The VM's built-in functions. The values are part of the bundle format: add at the end. */
#pragma once

enum native {
	NATIVE_EXIT,
	NATIVE_PID,
	NATIVE_TID,
	NATIVE_UID,
	NATIVE_CPU,
	NATIVE_EXECNAME,
	NATIVE_TARGET,
	NATIVE_MONOTONIC_NS,
	NATIVE_GETTIMEOFDAY_NS,
	NATIVE_STRLEN,
	NATIVE_SUBSTR,
	NATIVE_ISINSTR,
	NATIVE_FILE_EXISTS,
	NATIVE_COUNT,
};
