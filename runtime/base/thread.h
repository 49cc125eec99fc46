/* Threads that help the main one, and leave all signals to it. */
#pragma once

#include <pthread.h>

#include "runtime/base/error.h"

bool thread_start(pthread_t *thread, void *(*work)(void *), void *context, struct error *error);
