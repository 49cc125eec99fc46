libruntime_a_SOURCES += \
	runtime/record/archive.c runtime/record/archive.h \
	runtime/record/backlog.c runtime/record/backlog.h \
	runtime/record/batch.c runtime/record/batch.h \
	runtime/record/batch_reading.c \
	runtime/record/batch_writing.c \
	runtime/record/blocks.c runtime/record/blocks.h \
	runtime/record/bytes.c runtime/record/bytes.h \
	runtime/record/causes.c runtime/record/causes.h \
	runtime/record/column.c runtime/record/column.h \
	runtime/record/description.c runtime/record/description.h \
	runtime/record/foreign.c runtime/record/foreign.h \
	runtime/record/packing.c runtime/record/packing.h \
	runtime/record/reader.c runtime/record/reader.h \
	runtime/record/recording.h \
	runtime/record/scanner.c runtime/record/scanner.h \
	runtime/record/sent.h \
	runtime/record/standing.c runtime/record/standing.h \
	runtime/record/totals.h \
	runtime/record/totals_reading.c \
	runtime/record/totals_writing.c \
	runtime/record/writer.c runtime/record/writer.h
