/*
 * index_skip.h
 *		The IndexSkip node, which jumps from one value of a key to the next.
 */
#ifndef CASEOPT_INDEX_SKIP_H
#define CASEOPT_INDEX_SKIP_H

#include "nodes/extensible.h"

#include "range/order/index_walk.h"

extern const CustomScanMethods index_skip_methods;

/*
 * Wraps a path of the walk.  The result has the first row for each value of the
 * first of the SortKeys, and maybe later ones.  The caller sets rows and costs.
 */
extern Path *index_skip_path(const IndexWalk *walk, IndexPath *scan, List *keys, double values);

#endif /* CASEOPT_INDEX_SKIP_H */
