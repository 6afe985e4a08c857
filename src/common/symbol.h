/*
 * symbol.h
 *		Recognizing another extension's C functions without linking against it.
 */
#ifndef CASEOPT_SYMBOL_H
#define CASEOPT_SYMBOL_H

/* The palloc'd symbol of a C function whose library's file name has this word, or else NULL. */
extern char *function_symbol(Oid function, const char *library);

#endif /* CASEOPT_SYMBOL_H */
