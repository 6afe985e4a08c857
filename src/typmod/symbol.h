/*
 * symbol.h
 *		Recognizing another extension's C functions without linking against it.
 */
#ifndef CASEOPT_TYPMOD_SYMBOL_H
#define CASEOPT_TYPMOD_SYMBOL_H

/* The symbol of a C function whose library's file name contains this word, or else NULL. */
extern char *function_symbol(Oid function, const char *library);

#endif /* CASEOPT_TYPMOD_SYMBOL_H */
