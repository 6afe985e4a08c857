/*
 * bounds.h
 *		Ranges whose bounds are computed when the scan starts.
 */
#ifndef CASEOPT_BOUNDS_H
#define CASEOPT_BOUNDS_H

#include "nodes/primnodes.h"

/* column >= lower_bound(...) AND column <= upper_bound(...), or NULL if they cannot be called.
 */
extern Expr *bounds_test(List *comparisons, const char *column_name, bool lower, bool upper);

extern bool is_bound_call(const Node *node);
extern bool is_bound_test(const Expr *clause);
extern bool contains_bound_call(Node *node);

#endif /* CASEOPT_BOUNDS_H */
