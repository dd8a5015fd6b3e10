#include "host/calibrate/cache.h"

#include "host/calibrate/calibration.h"
#include "machine/cpu/names.h"
#include "machine/llvm/version.h"
#include "sim/model/counters.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

char *cache_path(const struct machine *host)
{
    struct utsname system = {0};
    uname(&system);
    g_autofree char *key =
        g_strdup_printf("%s %s %d %d %d %s", host->identity, system.release, MODEL_VERSION,
                        CALIBRATOR_VERSION, PARAMETER_TOTAL, llvm_version());
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *name = g_strdup_printf(NATIVE_DESCRIPTION("%.16s"), digest);
    return g_build_filename(g_get_user_cache_dir(), name, NULL);
}

int cache_lock(const char *path, void (*on_wait)(void), struct error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    int lock = g_mkdir_with_parents(folder, 0700) == 0
                   ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                   : -1;
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    if (lock >= 0 && errno == EWOULDBLOCK) {
        on_wait();
        if (flock(lock, LOCK_EX) == 0)
            return lock;
    }
    error_set(error, "cannot keep this machine's description in %s: %s", folder, g_strerror(errno));
    error_advise(error, "set XDG_CACHE_HOME, or use `takt calibrate -o FILE` and --cpu FILE");
    if (lock >= 0)
        close(lock);
    return -1;
}
