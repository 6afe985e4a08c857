/*
 * clock.h
 *		Built-in arithmetic on the current time.
 */
#ifndef CASEOPT_CLOCK_H
#define CASEOPT_CLOCK_H

#include "nodes/nodes.h"

/* Is it a constant, or the likes of now() - interval '1 day'?  Those are never NULL. */
extern bool expression_is_clock(Node *node);

/* Is it that, and can it be evaluated?  This serves as a Trust: see may_raise.h. */
extern bool is_working_clock(Node *expr);

#endif /* CASEOPT_CLOCK_H */
