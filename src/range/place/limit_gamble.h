/*
 * limit_gamble.h
 *		Keeping a better estimate from tempting a LIMIT into a long walk.
 */
#ifndef CASEOPT_LIMIT_GAMBLE_H
#define CASEOPT_LIMIT_GAMBLE_H

#include "range/place/rebuild_paths.h"

/* Is there a LIMIT?  Below 1 it is a fraction already, which no estimate changes. */
#define limit_gamble_is_possible(root) ((root)->tuple_fraction >= 1)

/*
 * Raises the startup costs of the table's paths.  "ranges" are the
 * RestrictInfos that were added.
 */
extern void limit_gamble_discourage(PlannerInfo *root, RelOptInfo *rel, const StockPaths *stock,
									List *ranges);

#endif /* CASEOPT_LIMIT_GAMBLE_H */
