/* Calls of the built-in functions for symbols and backtraces. */
#include "compiler/translate/c_writer.h"

struct c_value c_symbol_builtin(struct c_writer *writer, const struct ir_node *node,
				const struct c_value *operands)
{
	(void)writer, (void)node;
	return operands[0];
}
