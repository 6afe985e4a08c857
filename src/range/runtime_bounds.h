/*
 * runtime_bounds.h
 *		Ranges whose bounds are computed when the scan starts.
 */
#ifndef CASEOPT_RUNTIME_BOUNDS_H
#define CASEOPT_RUNTIME_BOUNDS_H

#include "nodes/pathnodes.h"

/*
 * column >= lower_bound(...) AND column <= upper_bound(...), for Comparisons
 * that comparison_boundable() chose, or NULL if the functions cannot be called.
 * The plan then holds the extension.
 */
extern Expr *bounds_test(List *comparisons, const char *column_name, bool lower, bool upper);

/* A copy of a range that prunes when its Append is first read, not when the executor starts. */
extern Expr *bounds_deferred(PlannerInfo *root, Expr *range);

/* A call of one of the two functions, and the comparison of a column with such a call. */
extern bool is_bound_call(const Node *node);
extern bool is_bound_test(const Expr *clause);
extern bool contains_bound_call(Node *node);

#endif /* CASEOPT_RUNTIME_BOUNDS_H */
