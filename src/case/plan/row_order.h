/*
 * row_order.h
 *		Whether the order in which an aggregation gets its rows can show.
 */
#ifndef CASEOPT_ROW_ORDER_H
#define CASEOPT_ROW_ORDER_H

#include "nodes/primnodes.h"

/* From least to most. */
typedef enum OrderEffect
{
	ORDER_IS_FREE,
	ORDER_DECIDES_ERRORS, /* which comes first, or which settings a stable function sees */
	ORDER_DECIDES_VALUES
} OrderEffect;

/* Could its value depend on that order, if it calls nothing volatile? */
extern bool aggregate_depends_on_order(const Aggref *aggref);

/* Takes a list of Aggrefs. */
extern OrderEffect aggregates_order_effect(List *aggrefs);

/*
 * A group shows the first of its equal keys.  Are any two values of these
 * expressions, which have one type, the same byte for byte if they are equal?
 */
extern bool equal_values_are_same(List *exprs);

#endif /* CASEOPT_ROW_ORDER_H */
