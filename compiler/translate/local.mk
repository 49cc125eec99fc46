libcompiler_a_SOURCES += \
	compiler/translate/bytecode.c \
	compiler/translate/c_apart.c \
	compiler/translate/c_bench.c \
	compiler/translate/c_builtins.c \
	compiler/translate/c_calls.c \
	compiler/translate/c_direct_arrays.c \
	compiler/translate/c_entries.c \
	compiler/translate/c_errors.c \
	compiler/translate/c_file.c \
	compiler/translate/c_guards.c \
	compiler/translate/c_lanes.c \
	compiler/translate/c_marks.c compiler/translate/c_marks.h \
	compiler/translate/c_pipelines.c \
	compiler/translate/c_print.c \
	compiler/translate/c_readings.c \
	compiler/translate/c_starts.c \
	compiler/translate/c_statements.c \
	compiler/translate/c_statistics.c \
	compiler/translate/c_strings.h \
	compiler/translate/c_symbols.c \
	compiler/translate/c_tables.c \
	compiler/translate/c_values.c \
	compiler/translate/c_variables.c \
	compiler/translate/c_waits.c \
	compiler/translate/c_walks.c \
	compiler/translate/c_writer.c compiler/translate/c_writer.h \
	compiler/translate/describe.c \
	compiler/translate/translate.c compiler/translate/translate.h \
	compiler/translate/translator.h
