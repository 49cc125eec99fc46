/* The VM's functions for symbols. The values are part of the bundle format: add at the end. */
#pragma once

enum symbol_native {
	SYMBOL_NAME,
	SYMBOL_NATIVE_COUNT,
};
