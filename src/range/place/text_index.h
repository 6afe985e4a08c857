/*
 * text_index.h
 *		Wording a range on text so that the column's index can take it.
 */
#ifndef CASEOPT_TEXT_INDEX_H
#define CASEOPT_TEXT_INDEX_H

#include "nodes/pathnodes.h"

/* Does this operator family, with this btree strategy and collation, compare text by its bytes? */
extern bool compares_bytes(Oid family, int strategy, Oid collation);

/* Returns a condition that is true for the same rows. */
extern Expr *text_range_for_indexes(const RelOptInfo *rel, Expr *range);

#endif /* CASEOPT_TEXT_INDEX_H */
