/*
 * explain_option.h
 *		EXPLAIN (CASEOPT), on servers that let an extension add an option.
 */
#ifndef CASEOPT_EXPLAIN_OPTION_H
#define CASEOPT_EXPLAIN_OPTION_H

extern void explain_option_init(void);

#endif /* CASEOPT_EXPLAIN_OPTION_H */
