/*
 * durations.h
 *		A known time plus or minus an interval that comes from the column.
 */
#ifndef CASEOPT_DURATIONS_H
#define CASEOPT_DURATIONS_H

#include "nodes/primnodes.h"

#include "preimage/preimage.h"

/*
 * Does adding this expression always move a time by the interval's length?
 * Months do not, and in a zone neither do days.
 */
extern bool duration_is_uniform(const Expr *interval, bool zoned);

/* The intervals for which args[0] + sign * interval is wanted, if they are uniform. */
extern PreimageAnswer duration_added_preimage(PreimageRequest *request, int sign);

#endif /* CASEOPT_DURATIONS_H */
