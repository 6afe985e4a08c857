/*
 * choice_path.h
 *		Leaving it to run time whether a range is worth its index.
 */
#ifndef CASEOPT_CHOICE_PATH_H
#define CASEOPT_CHOICE_PATH_H

#include "range/place/rebuild_paths.h"

/*
 * Once the table has its paths, some of which it replaces.  The hints are those
 * of one range, and "ranges" are the RestrictInfos of all.
 */
extern void choice_wrap_paths(PlannerInfo *root, RelOptInfo *rel, const StockPaths *stock,
							  List *hints, List *ranges);

#endif /* CASEOPT_CHOICE_PATH_H */
