/*
 * clock_search.h
 *		The preimage of a function that follows the calendar and the clock.
 */
#ifndef CASEOPT_CLOCK_SEARCH_H
#define CASEOPT_CLOCK_SEARCH_H

#include "preimage/spans.h"

/* A function of the fields of a local time, which is monotonic in the years 1 to 9999. */
typedef struct ClockFunction
{
	Datum (*call)(const struct pg_tm *fields, const void *arg);
	const void *arg;
	bool reads_time; /* down to the second; otherwise only the date */
	bool falls;
} ClockFunction;

/* The local times of the years 1 to 9999. */
extern Span four_digit_years(void);

/*
 * Those of them that give these outputs.  If there are none, the span ends just
 * before it starts, at the place where they would be.
 */
extern Span clock_search(PreimageRequest *request, PreimageInterval outputs,
						 const ClockFunction *function);

#endif /* CASEOPT_CLOCK_SEARCH_H */
