/* SPDX-License-Identifier: MIT */
/* Marks regions of a C or C++ program for takt. There is nothing to link.
 *
 *     TAKT_BEGIN("parse");
 *     tree = parse(text);
 *     TAKT_END();
 *
 * The name is a string literal. TAKT_END() closes the thread's latest open region, so every path
 * out of a region must pass one. A mark is a single no-op, across which the compiler moves no
 * access to memory. Its address is in an ELF note that is never loaded, and that `strip` keeps.
 *
 * With TAKT_NO_REGIONS defined, or without ELF and GNU assembly, the marks are empty. */
#ifndef TAKT_REGIONS_H
#define TAKT_REGIONS_H

#if defined(TAKT_NO_REGIONS) || !defined(__ELF__) || !defined(__GNUC__)

#define TAKT_BEGIN(name) ((void)sizeof("" name))
#define TAKT_END() ((void)0)

#else

#define TAKT_BEGIN(name) TAKT_MARK_(1, name)
#define TAKT_END() TAKT_MARK_(2, "")

#ifdef __s390__
#define TAKT_NO_OP_ "nopr %r0"
#else
#define TAKT_NO_OP_ "nop"
#endif

#if __SIZEOF_POINTER__ == 8
#define TAKT_ADDRESS_ ".8byte"
#else
#define TAKT_ADDRESS_ ".4byte"
#endif

/* The note joins the code's section group ("?"), so that it goes with a discarded copy of an inline
 * function. Its statement has no operands, so that a name may hold % and braces. */
#define TAKT_MARK_(type, name)                                                                     \
    do {                                                                                           \
        __asm__ __volatile__("" ::: "memory");                                                     \
        __asm__ __volatile__("770: " TAKT_NO_OP_ "\n"                                              \
                             ".pushsection .note.takt, \"?\", \"note\"\n"                          \
                             ".balign 4\n"                                                         \
                             ".4byte 5, 772f - 771f, " #type "\n"                                  \
                             ".asciz \"takt\"\n"                                                   \
                             ".balign 4\n"                                                         \
                             "771: " TAKT_ADDRESS_ " 770b\n"                                       \
                             ".ascii " #name "\n"                                                  \
                             ".byte 0\n"                                                           \
                             "772: .balign 4\n"                                                    \
                             ".popsection");                                                       \
        __asm__ __volatile__("" ::: "memory");                                                     \
    } while (0)

#endif
#endif
