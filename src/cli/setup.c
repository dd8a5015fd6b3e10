#include "tools/doctor/setup.h"
#include "cli/arch_operands.h"
#include "cli/cli.h"
#include "trace/qemu/qemu.h"

/* Says which QEMU serves, if one does. */
static bool is_served(const struct arch *arch, struct error *error)
{
    struct qemu *qemu = qemu_find(arch, NULL, error);
    bool has_plugins = qemu && qemu_check_plugins(qemu, arch, error);
    if (has_plugins) {
        struct output output = output_to(stdout);
        output_line(&output, STYLE_PLAIN, "%s: %s (%s) has plugins", arch->name, qemu->path,
                    qemu->version);
    }
    qemu_free(qemu);
    return has_plugins;
}

static bool provide(const GPtrArray *archs, bool is_forced, struct error *error)
{
    /* No QEMU would make up for a missing plugin. */
    g_autofree char *plugin = qemu_find_plugin(error);
    if (!plugin)
        return false;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    for (unsigned i = 0; i < archs->len; i++)
        if (is_forced || !is_served(archs->pdata[i], error))
            g_ptr_array_add(lacking, archs->pdata[i]);
    if (lacking->len && !setup_build(lacking, error))
        return false;
    for (unsigned i = 0; i < lacking->len; i++)
        if (!is_served(lacking->pdata[i], error))
            return false;
    return true;
}

static int setup(int argc, char **argv)
{
    struct error error;
    bool is_forced = false;
    if (!cli_parse(&command_setup, argc, argv, &is_forced, &error))
        return cli_fail(&error);
    g_autoptr(GPtrArray) archs = arch_operands(argv + optind, &error);
    if (!archs)
        return cli_fail(&error);
    if (archs->len == 0)
        g_ptr_array_add(archs, (void *)arch_of_host());
    return provide(archs, is_forced, &error) ? STATUS_OK : cli_fail(&error);
}

static const struct command_option option_table[] = {
    {"force", NULL, .set = option_flag, .help = "build even if there is a QEMU with plugins"},
    {0},
};

const struct command command_setup = {
    .name = "setup",
    .summary = "build a QEMU with plugins, if the system's has none",
    .usage = "takt setup [--force] [ARCH...]",
    .description =
        "For each ARCH (by default this machine's) that has no QEMU with plugins, builds\n"
        "one from the distribution's source package, into ~/.cache/takt/qemu or\n"
        "$XDG_CACHE_HOME/takt/qemu. takt looks there before it looks in PATH.\n"
        "\n"
        "x86-64 programs on an x86-64 machine need no QEMU, but for --tracer qemu.\n"
        "\n"
        "It needs apt, a network and some packages, which it names. It needs no root,\n"
        "and changes nothing outside that folder.\n",
    .options = option_table,
    .run = setup,
};
