/*
 * describe_switch.h
 *		Whether this connection's results are described with typmods.
 */
#ifndef CASEOPT_TYPMOD_DESCRIBE_SWITCH_H
#define CASEOPT_TYPMOD_DESCRIBE_SWITCH_H

extern bool describes_typmods(void);

/* Makes the decision, if it is open.  For when a client sends a new statement. */
extern void describe_decide(void);

/* For when this connection creates or drops the extension. */
extern void describe_reopen(void);

#endif /* CASEOPT_TYPMOD_DESCRIBE_SWITCH_H */
