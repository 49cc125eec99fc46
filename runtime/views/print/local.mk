libruntime_a_SOURCES += \
	runtime/views/print/comparison_print.c \
	runtime/views/print/comparison_text.c \
	runtime/views/print/csv.c \
	runtime/views/print/forms.h \
	runtime/views/print/intervals.c runtime/views/print/intervals.h \
	runtime/views/print/json.c \
	runtime/views/print/json_neighbours.c \
	runtime/views/print/page.c runtime/views/print/page.h \
	runtime/views/print/print.c runtime/views/print/print.h \
	runtime/views/print/table.c runtime/views/print/table.h \
	runtime/views/print/text_accounts.c \
	runtime/views/print/text_chart.c \
	runtime/views/print/text_findings.c \
	runtime/views/print/text_group.c \
	runtime/views/print/text_in_flight.c \
	runtime/views/print/text_neighbours.c \
	runtime/views/print/text_parts.h \
	runtime/views/print/text_report.c \
	runtime/views/print/text_screen.c \
	runtime/views/print/text_tail.c \
	runtime/views/print/text_use.c
