/*
 * The subcommands that ntap and ntaprun have in common. Each has the command line from its own word
 * on, and reads its own options. One that fails and leaves `error` empty has said why itself.
 */
#pragma once

#include "runtime/base/error.h"

typedef bool subcommand_function(struct arena *arena, int argc, char **argv, struct error *error);

subcommand_function report_command, compare_command, dump_command, version_command;
