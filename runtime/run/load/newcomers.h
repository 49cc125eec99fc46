/*
 * Finds processes that have begun to run a file with marks. Reading a process's mappings takes its
 * lock, so each is read when it is first seen or runs another program, and then ever more rarely,
 * in case it has opened a library.
 */
#pragma once

#include "runtime/base/arena.h"

struct newcomers;

/* The list must outlive it. */
struct newcomers *newcomers_new(name_list providers, name_list symbols);

/* These two do nothing for NULL. */
void newcomers_free(struct newcomers *newcomers);

/* Paths to the marked files of the processes that were due. It may give a file many times. */
name_list newcomers_look(struct newcomers *newcomers, struct arena *arena);
