/* The SHA-256 of files' contents. Those of large files are kept in the user's cache, as every job
 * would otherwise read takt, QEMU and their like again. */
#ifndef TAKT_TOOLS_SUITE_DIGEST_H
#define TAKT_TOOLS_SUITE_DIGEST_H

/* NULL if it cannot be read to its end. */
char *digest_file(const char *path);

#endif
