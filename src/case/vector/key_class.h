/*
 * key_class.h
 *		How a hash table can tell that two keys are equal, for groups and lookups.
 */
#ifndef CASEOPT_KEY_CLASS_H
#define CASEOPT_KEY_CLASS_H

typedef enum KeyClass
{
	KEY_WORD,	 /* the same word: integers of any width, dates, times, enums */
	KEY_BYTES,	 /* the same bytes, whether the type's length is fixed or not */
	KEY_PADDED,	 /* the same but for trailing blanks */
	KEY_NUMERIC, /* the same decimal but for trailing zeros */
	KEY_OTHER	 /* only by the type's hash and equality functions, which serve any class */
} KeyClass;

/* Takes the function of an equality operator. */
extern KeyClass key_class_of(Oid equality, Oid collation);

#endif /* CASEOPT_KEY_CLASS_H */
