/*
 * spans.h
 *		Sets of finite times or days, on which the date and time rules work.
 *
 * A rule reads its outputs as spans, takes them backwards through each thing
 * that the function does, and answers with what is left.
 */
#ifndef CASEOPT_SPANS_H
#define CASEOPT_SPANS_H

#include "datatype/timestamp.h"

#include "common/calendar.h"
#include "preimage/order.h"

/* No bound.  Arithmetic leaves these as they are, and gives them instead of overflowing. */
#define SPAN_LOW (PG_INT64_MIN + 1)
#define SPAN_HIGH (PG_INT64_MAX - 1)

/* No zone is this far from UTC, not even 'UTC+167'.  Local times overshoot their type by less. */
#define MAX_ZONE_OFFSET (8 * USECS_PER_DAY)

/* The seconds from 1970 to 2000. */
#define UNIX_EPOCH_OFFSET ((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)

/* From first to last inclusive, in microseconds or days since 2000-01-01. */
typedef struct Span
{
	int64 first;
	int64 last;
} Span;

/* The spans may overlap, and be in any order. */
typedef struct Spans
{
	bool exact;
	int count;
	int capacity;
	Span *items;
} Spans;

/*
 * A function that adds an offset which changes now and then, as a change of
 * zone does.  The offset may move a time by any number of months, and beyond
 * that by less than MAX_ZONE_OFFSET.
 */
typedef struct Shift Shift;

struct Shift
{
	/*
	 * Gives the offset at a time, and the last time that is sure to share it.
	 * Returns false if it knows no offset for that stretch.
	 */
	bool (*piece)(const Shift *self, int64 time, int64 *offset, int64 *last);
	const void *arg;
	int64 months;

	/* If not NULL: the shifted time is truncated, and then shifted back by the same offset. */
	const Grid *truncation;
};

extern int64 time_add(int64 time, int64 microseconds);
extern int64 time_add_months(int64 time, int64 months);
extern int64 time_day(int64 time);
extern int64 time_of_day_start(int64 day);

/* The cut before a day, among dates or timestamps. */
extern PreimageCut cut_before_day(const ValueOrder *order, int64 day);

/* The first day of a month, counted as in a Grid. */
extern int64 month_start_day(int64 month);

/* The first boundary at or after a time. */
extern int64 grid_ceiling(const Grid *grid, int64 time);

extern Spans *spans_empty(void);

/* Ignores a span that is empty, or that lies wholly beyond the calendar. */
extern void spans_add(Spans *spans, int64 first, int64 last);

/* The finite outputs of a function that returns infinities unchanged; those go to the answer. */
extern Spans *spans_of_outputs(PreimageRequest *request);

/* Adds the spans, in the unit of the input type, to the answer. */
extern PreimageAnswer spans_answer(PreimageRequest *request, const Spans *spans);

/* Answers with every input but the infinities. */
extern PreimageAnswer spans_answer_finite(PreimageRequest *request);

/* Each returns the times that an operation sends into the spans, which it may overwrite. */
extern Spans *spans_before_adding(Spans *spans, int64 microseconds);
extern Spans *spans_before_truncating(Spans *spans, const Grid *grid);
extern Spans *spans_before_shifting(Spans *spans, const Shift *shift);

/* In place: the times that fall on these days, and the days whose midnight is among these times. */
extern Spans *spans_times_on_days(Spans *days);
extern Spans *spans_days_starting_in(Spans *times);

#endif /* CASEOPT_SPANS_H */
