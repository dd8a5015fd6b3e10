#include "trace/source/source.h"

void trace_source_init(struct trace_source *source, struct trace_setting setting)
{
    if (!setting.command || !setting.command[0]) {
        g_strfreev(setting.command);
        setting.command = g_strdupv((char *[]){"[trace]", NULL});
    }
    source->setting = setting;
    source->process_tree = process_tree_new(setting.command);
    source->warnings = g_ptr_array_new_with_free_func(g_free);
}

void trace_source_close(struct trace_source *source)
{
    if (!source)
        return;
    if (source->close)
        source->close(source);
    g_strfreev(source->setting.command);
    g_strfreev(source->setting.guest_features);
    g_strfreev(source->setting.hidden_features);
    g_strfreev(source->setting.hermetic_variables);
    g_free(source->setting.program);
    g_free(source->setting.sysroot);
    g_free(source->setting.guest_cpu);
    process_tree_free(source->process_tree);
    g_clear_pointer(&source->warnings, g_ptr_array_unref);
    g_free(source);
}
