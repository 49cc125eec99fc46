/*
 * A mark's handler is the script's statements, with the flight's business around them. Its
 * *opening* is the statements that set the key, and at the start the identity too.
 */
#pragma once

#include "compiler/translate/c_writer.h"

struct mark_code {
	struct ir_node opening, rest;
};

struct mark_code split_mark(const struct ir_handler *handler);

/* The code that follows is put down to the pipeline's first line. */
void c_back_to_pipeline(struct c_writer *writer);

/* Declares `hash`, and `process` if that is part of the key. */
void c_hash_key(struct c_writer *writer, const struct ir_pipeline *pipeline);

/* Declares those, `berth` and `flight`. */
void c_find_flight(struct c_writer *writer, const struct ir_pipeline *pipeline,
		   const char *on_miss);
void c_store_unknown(struct c_writer *writer, struct c_value stored);

static inline bool sets(const struct c_writer *writer, const struct ir_variable *variable)
{
	return ir_mentions(writer->handler->body.code, variable, ir_writes);
}

static inline bool is_key(const struct ir_variable *variable)
{
	return variable->kind == VARIABLE_KEY;
}

static inline bool is_stored_field(const struct ir_variable *variable)
{
	return variable->kind == VARIABLE_FIELD && variable->is_stored;
}
