#include "tools/doctor/setup.h"

#include "trace/qemu/qemu.h"

extern const char build_script[];
__asm__(".pushsection .rodata\n"
        "build_script: .incbin \"tools/doctor/build-qemu\"\n"
        ".byte 0\n"
        ".popsection");

bool setup_build(const GPtrArray *archs, struct error *error)
{
    g_autofree char *folder = qemu_cache_folder();
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "/bin/bash", "-c", build_script, "takt", absolute, NULL);
    for (unsigned i = 0; i < archs->len; i++) {
        const struct arch *arch = archs->pdata[i];
        g_strv_builder_add(command, arch->qemu + strlen("qemu-"));
    }
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_autoptr(GError) cause = NULL;
    int status;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, &cause))
        return error_set(error, "cannot start the build of QEMU: %s", cause->message);
    return status == 0 || error_set(error, "QEMU was not built");
}
