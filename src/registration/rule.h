/*
 * rule.h
 *		A registration as a rule, in the form that the built-in ones have.
 */
#ifndef CASEOPT_REGISTRATION_RULE_H
#define CASEOPT_REGISTRATION_RULE_H

#include "preimage/registry.h"

/* Returns false if the function has no registration in force. */
extern bool registered_rule(Oid function, PreimageRule *rule);

#endif /* CASEOPT_REGISTRATION_RULE_H */
