/* Prints what a hermetic run fixes on every architecture, after closing all that it can. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char directory[4096];
    closefrom(3);
    if (!getcwd(directory, sizeof directory) || access(directory, X_OK))
        abort();
    printf("paths %s %s\nuser %d\n", argv[0], directory, getuid());
    printf("addresses %p %p %p\n", (void *)&argc, malloc(1), (void *)stdout);
    for (char **variable = environ; *variable; variable++)
        printf("variable %s\n", *variable);
}
