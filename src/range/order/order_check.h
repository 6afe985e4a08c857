/*
 * order_check.h
 *		The OrderCheck node, which sorts the rows that an index has out of order.
 */
#ifndef CASEOPT_ORDER_CHECK_H
#define CASEOPT_ORDER_CHECK_H

#include "nodes/extensible.h"

extern const CustomScanMethods order_check_methods;

/* Takes a path that a walk sorts by the SortKeys.  Returns it as it is, if that is certain. */
extern Path *order_check_path(Path *path, List *keys);

#endif /* CASEOPT_ORDER_CHECK_H */
