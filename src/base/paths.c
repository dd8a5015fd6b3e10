#include "base/paths.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_LINKS = 40 /* as in Linux */
};

char *path_in_folder(const char *folder, const char *name)
{
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

char *path_follow_links(const char *path)
{
    char *target = g_strdup(path);
    for (int hop = 0; hop < MAX_LINKS; hop++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (!link)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = path_in_folder(folder, link);
    }
    return target;
}

static bool is_same_inode(const char *first, const char *second, mode_t type)
{
    struct stat a, b;
    return stat(first, &a) == 0 && (a.st_mode & S_IFMT) == type && stat(second, &b) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool path_is_same_file(const char *first, const char *second)
{
    if (g_file_test(first, G_FILE_TEST_EXISTS))
        return is_same_inode(first, second, S_IFREG);
    g_autofree char *a = path_follow_links(first), *b = path_follow_links(second);
    g_autofree char *a_name = g_path_get_basename(a), *b_name = g_path_get_basename(b);
    g_autofree char *a_folder = g_path_get_dirname(a), *b_folder = g_path_get_dirname(b);
    return g_str_equal(a_name, b_name) && is_same_inode(a_folder, b_folder, S_IFDIR);
}

bool path_is_in_argument(const char *path, const char *argument, const char *folder)
{
    const char *equals = strchr(argument, '=');
    bool is_short_option = argument[0] == '-' && g_ascii_isalpha(argument[1]);
    const char *names[] = {argument, equals ? equals + 1 : "", is_short_option ? argument + 2 : "",
                           argument[0] == '@' ? argument + 1 : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *named = path_in_folder(folder, names[i]);
        if (is_same_inode(named, path, S_IFREG))
            return true;
    }
    return false;
}
