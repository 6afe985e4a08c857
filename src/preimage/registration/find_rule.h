/*
 * find_rule.h
 *		The rule for a function, whether it is built in or registered.
 */
#ifndef CASEOPT_FIND_RULE_H
#define CASEOPT_FIND_RULE_H

#include "preimage/rule.h"

/* Fills in *rule, or returns false if the function has none.  Needs a transaction. */
extern bool find_rule(Oid function, PreimageRule *rule);

#endif /* CASEOPT_FIND_RULE_H */
